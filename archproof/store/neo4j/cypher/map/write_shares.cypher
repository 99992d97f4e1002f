UNWIND $shares AS row
CALL (row) {
  UNWIND row.unlisted AS key
  MATCH (listing:MapListing {key: key})
  USING INDEX SEEK listing:MapListing(key)
  DELETE listing
}
CALL (row) {
  UNWIND row.listed AS listed
  MERGE (listing:MapListing {key: listed[1]})
  SET listing.name = listed[0], listing.repo_id = row.repo_id
}
MERGE (share:MapShare {repo_id: row.repo_id})
SET share += coalesce(row.texts, {}), share.generation = $generation
WITH share, row WHERE row.texts IS NULL
DELETE share
