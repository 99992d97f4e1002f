UNWIND $edges AS row
MATCH (source:MapNode {key: row.key[0]}), (target:MapNode {key: row.key[1]})
USING INDEX SEEK source:MapNode(key)
USING INDEX SEEK target:MapNode(key)
CREATE (source)-[edge:$(row.type)]->(target)
SET edge = row.properties
