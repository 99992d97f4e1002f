MATCH (record:Record {uid: $uid})
USING INDEX SEEK record:Record(uid)
RETURN properties(record)
