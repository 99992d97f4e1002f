MATCH (snapshot:Snapshot {key: $snapshot})
USING INDEX snapshot:Snapshot(key)
RETURN snapshot.commit
