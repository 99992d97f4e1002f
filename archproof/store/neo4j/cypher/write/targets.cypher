// What facts lead to: a Path, Package, Technology, TableName, Component, Infrastructure or Address.
UNWIND $targets AS row
MERGE (target:Target {key: row.key})
ON CREATE SET target:$(row.label), target.name = row.name, target.repo_id = row.repo_id
