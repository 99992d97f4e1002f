MATCH (record:Record {uid: $uid})
USING INDEX SEEK record:Record(uid)
DETACH DELETE record
