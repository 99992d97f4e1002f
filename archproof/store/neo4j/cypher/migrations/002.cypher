// The profiles by which repositories find each other.
CREATE CONSTRAINT profile_digest IF NOT EXISTS FOR (n:Profile) REQUIRE n.digest IS UNIQUE;
CREATE INDEX profile_repository IF NOT EXISTS FOR (n:Profile) ON (n.repo_id);
CREATE INDEX profile_blindness IF NOT EXISTS FOR (n:Profile) ON (n.blind);
CREATE INDEX listing_name IF NOT EXISTS FOR (n:Listing) ON (n.name);
CALL db.awaitIndexes(300)
