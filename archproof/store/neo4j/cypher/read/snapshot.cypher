MATCH (snapshot:Snapshot {key: $snapshot})
USING INDEX SEEK snapshot:Snapshot(key)
RETURN snapshot.commit
