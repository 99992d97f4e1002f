UNWIND $snapshots AS key
MATCH (snapshot:Snapshot {key: key})-[:HAS_PROFILE]->(profile)
USING INDEX SEEK snapshot:Snapshot(key)
RETURN key, profile.body
