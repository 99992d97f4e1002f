UNWIND $uids AS uid
MATCH (record:Record {uid: uid})
USING INDEX SEEK record:Record(uid)
RETURN collect(properties(record))
