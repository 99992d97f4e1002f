MATCH (snapshot:Snapshot {key: $snapshot})
USING INDEX SEEK snapshot:Snapshot(key)
MERGE (profile:Profile {digest: $properties.digest})
CREATE (snapshot)-[:HAS_PROFILE]->(profile)
WITH profile WHERE profile.body IS NULL
SET profile += $properties, profile.blind = $properties.unresolved_calls + $properties.unread_files
WITH profile
UNWIND $runs AS names
MERGE (run:Target {key: names.key})
CREATE (profile)-[:HAS_RUN]->(run)
WITH run, names WHERE run.repo_id IS NULL
SET run:ListingRun, run.repo_id = $properties.repo_id
WITH run, names
UNWIND names.rows AS row
MERGE (listing:Target {key: row[0]})
ON CREATE SET listing:Listing, listing.name = row[1], listing.repo_id = $properties.repo_id
CREATE (run)-[:LISTED_AS]->(listing)
