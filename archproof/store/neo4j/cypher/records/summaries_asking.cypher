UNWIND $names AS name
MATCH (listing:SummaryListing {name: name})
USING INDEX SEEK listing:SummaryListing(name)
RETURN collect(DISTINCT listing.repo_id)
