// What serves or calls any endpoint in some snapshots. It starts from their files, since an endpoint
// such as /health has an edge from every repository.
UNWIND $snapshots AS key
MATCH (snapshot:Snapshot {key: key})-[:HAS_PART]->()-[:HOLDS]->(file)
USING INDEX SEEK snapshot:Snapshot(key)
MATCH (file)-[fact:SERVES_ROUTE|SERVES_RPC|SERVES_GRAPHQL|CALLS_ROUTE|CALLS_RPC|CALLS_GRAPHQL]->()
WHERE type(fact) IN $types AND fact.test IS NULL
RETURN key, file.path, type(fact), properties(fact)
