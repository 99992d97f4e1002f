// The stored map. Its version is unknown at first, so the first reader or writer links everything.
// The label Endpoint and the type CONSUMES pass to it from the snapshots.
CREATE INDEX address_name IF NOT EXISTS FOR (n:Address) ON (n.name);
MATCH (address:Endpoint:Target)
CALL (address) {
  SET address:Address
  REMOVE address:Endpoint
} IN TRANSACTIONS;
// The lock keeps two processes that migrate at once from copying one edge twice.
MERGE (lock:Lock {name: 'migration'})
SET lock.holder = randomUUID()
WITH lock
MATCH (component)-[old:CONSUMES]->(contract:Contract)
MERGE (component)-[role:CONSUMES_CONTRACT]->(contract)
SET role = properties(old)
DELETE old;
DROP INDEX endpoint_name IF EXISTS;
CREATE CONSTRAINT map_state_name IF NOT EXISTS FOR (n:MapState) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT map_share_repository IF NOT EXISTS FOR (n:MapShare) REQUIRE n.repo_id IS UNIQUE;
CREATE CONSTRAINT map_mark_repository IF NOT EXISTS FOR (n:MapMark) REQUIRE n.repo_id IS UNIQUE;
CREATE CONSTRAINT map_node_key IF NOT EXISTS FOR (n:MapNode) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT map_listing_key IF NOT EXISTS FOR (n:MapListing) REQUIRE n.key IS UNIQUE;
CREATE INDEX map_listing_name IF NOT EXISTS FOR (n:MapListing) ON (n.name);
CREATE INDEX map_share_generation IF NOT EXISTS FOR (n:MapShare) ON (n.generation);
CREATE INDEX map_node_repository IF NOT EXISTS FOR (n:MapNode) ON (n.repo_id);
CREATE INDEX service_name IF NOT EXISTS FOR (n:Service) ON (n.name);
CREATE INDEX summary_listing_name IF NOT EXISTS FOR (n:SummaryListing) ON (n.name);
CREATE INDEX summary_listing_repository IF NOT EXISTS FOR (n:SummaryListing) ON (n.repo_id);
CREATE INDEX repository_root IF NOT EXISTS FOR (n:Repository) ON (n.root);
CREATE INDEX repository_spec IF NOT EXISTS FOR (n:Repository) ON (n.spec_repo);
// These snapshots lack the keys by which /health and its like are found, so every search reads them.
MATCH (profile:Profile)
MERGE (listing:Target {key: 'unlisted ' + profile.repo_id})
SET listing:Listing, listing.name = 'unlisted', listing.repo_id = profile.repo_id
MERGE (run:Target {key: 'unlisted run ' + profile.repo_id})
SET run:ListingRun, run.repo_id = profile.repo_id
MERGE (profile)-[:HAS_RUN]->(run)
MERGE (run)-[:LISTED_AS]->(listing);
CALL db.awaitIndexes(300)
