MATCH (snapshot:Snapshot {key: $snapshot})
USING INDEX SEEK snapshot:Snapshot(key)
SET snapshot.used_at = datetime.realtime()
RETURN snapshot.files, snapshot.facts
