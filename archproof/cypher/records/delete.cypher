MATCH (record:Record {uid: $uid})
USING INDEX record:Record(uid)
DETACH DELETE record
