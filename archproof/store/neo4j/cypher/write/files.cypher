// A file and all its facts appear together, and never change.
UNWIND $files AS row
CREATE (file:File)
SET file = row.properties
WITH file, row
UNWIND row.edges AS edge
MATCH (target:Target {key: edge[1]})
USING INDEX SEEK target:Target(key)
CREATE (file)-[fact:$(edge[0])]->(target)
SET fact = edge[2]
RETURN count(fact)
