// A row without properties only deletes its edge.
UNWIND $edges AS row
MATCH (source:MapNode {key: row.key[0]}), (target:MapNode {key: row.key[1]})
USING INDEX SEEK source:MapNode(key)
USING INDEX SEEK target:MapNode(key)
CALL (source, target, row) {
  MATCH (source)-[old {kind: row.key[2]}]->(target)
  DELETE old
}
WITH source, target, row WHERE row.properties IS NOT NULL
CREATE (source)-[edge:$(row.type)]->(target)
SET edge = row.properties
