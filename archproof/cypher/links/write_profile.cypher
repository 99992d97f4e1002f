MATCH (snapshot:Snapshot {key: $snapshot})
USING INDEX SEEK snapshot:Snapshot(key)
MERGE (profile:Profile {digest: $properties.digest})
CREATE (snapshot)-[:HAS_PROFILE]->(profile)
WITH profile WHERE profile.body IS NULL
SET profile += $properties, profile.blind = $properties.unresolved_calls + $properties.unread_files
WITH profile
UNWIND $keys AS row
MERGE (listing:Target {key: row[0]})
ON CREATE SET listing:Listing, listing.name = row[1], listing.repo_id = $properties.repo_id
CREATE (profile)-[:LISTED_AS]->(listing)
