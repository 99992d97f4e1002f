// A part is a run of files. Snapshots share the parts in which nothing changed.
UNWIND $parts AS row
CREATE (part:Part {digest: row.digest, repo_id: $repo_id})
WITH part, row
UNWIND row.files AS digest
MATCH (file:File {digest: digest})
USING INDEX SEEK file:File(digest)
CREATE (part)-[holds:HOLDS]->(file)
RETURN count(holds)
