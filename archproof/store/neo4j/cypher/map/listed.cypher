UNWIND $ranges AS span
MATCH (listing:MapListing)
USING INDEX SEEK listing:MapListing(name)
WHERE listing.name >= span[0] AND listing.name <= span[1]
RETURN collect(DISTINCT listing.repo_id)
