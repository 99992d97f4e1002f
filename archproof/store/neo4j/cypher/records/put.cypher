MERGE (record:Record {uid: $properties.uid})
ON CREATE SET record:$($label)
SET record = $properties
WITH record
MATCH (repository:Record {uid: $repository})
USING INDEX SEEK repository:Record(uid)
WHERE repository <> record
MERGE (record)-[:ABOUT]->(repository)
