// Each statement can be run twice, since a schema change cannot share a transaction with the
// write that records it.
CREATE CONSTRAINT lock_name IF NOT EXISTS FOR (n:Lock) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT format_name IF NOT EXISTS FOR (n:Format) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT record_uid IF NOT EXISTS FOR (n:Record) REQUIRE n.uid IS UNIQUE;
CREATE CONSTRAINT snapshot_key IF NOT EXISTS FOR (n:Snapshot) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT part_digest IF NOT EXISTS FOR (n:Part) REQUIRE n.digest IS UNIQUE;
CREATE CONSTRAINT file_digest IF NOT EXISTS FOR (n:File) REQUIRE n.digest IS UNIQUE;
CREATE CONSTRAINT contract_digest IF NOT EXISTS FOR (n:Contract) REQUIRE n.digest IS UNIQUE;
CREATE CONSTRAINT target_key IF NOT EXISTS FOR (n:Target) REQUIRE n.key IS UNIQUE;
CREATE INDEX record_by_repository IF NOT EXISTS FOR (n:Record) ON (n.by_repository);
CREATE INDEX record_by_tag IF NOT EXISTS FOR (n:Record) ON (n.by_tag);
CREATE INDEX repository_snapshot IF NOT EXISTS FOR (n:Repository) ON (n.snapshot);
CREATE INDEX snapshot_repository IF NOT EXISTS FOR (n:Snapshot) ON (n.repo_id);
CREATE INDEX part_repository IF NOT EXISTS FOR (n:Part) ON (n.repo_id);
CREATE INDEX file_repository IF NOT EXISTS FOR (n:File) ON (n.repo_id);
CREATE INDEX contract_repository IF NOT EXISTS FOR (n:Contract) ON (n.repo_id);
CREATE INDEX target_repository IF NOT EXISTS FOR (n:Target) ON (n.repo_id);
CREATE INDEX contract_name IF NOT EXISTS FOR (n:Contract) ON (n.name);
CREATE INDEX endpoint_name IF NOT EXISTS FOR (n:Endpoint) ON (n.name);
CALL db.awaitIndexes(300)
