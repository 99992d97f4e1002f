UNWIND $contracts AS row
MERGE (contract:Contract {digest: row.digest})
ON CREATE SET contract += row.properties
WITH contract, row
CALL (contract, row) {
  UNWIND row.endpoints AS key
  MATCH (endpoint:Target {key: key})
  USING INDEX SEEK endpoint:Target(key)
  MERGE (contract)-[:HAS_ENDPOINT]->(endpoint)
}
CALL (contract, row) {
  UNWIND row.parties AS party
  MATCH (component:Target {key: party.key})
  USING INDEX SEEK component:Target(key)
  FOREACH (once IN CASE WHEN party.implements THEN [1] ELSE [] END |
    MERGE (component)-[role:IMPLEMENTS]->(contract) SET role = party.properties)
  FOREACH (once IN CASE WHEN party.implements THEN [] ELSE [1] END |
    MERGE (component)-[role:CONSUMES_CONTRACT]->(contract) SET role = party.properties)
}
