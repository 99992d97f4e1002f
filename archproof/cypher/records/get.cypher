MATCH (record:Record {uid: $uid})
USING INDEX record:Record(uid)
RETURN properties(record)
