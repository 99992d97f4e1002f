UNWIND $nodes AS row
MERGE (node:MapNode {key: row.key})
ON CREATE SET node:$(row.label)
SET node += row.properties
