MATCH (repository:Repository)
USING INDEX repository:Repository(snapshot)
WHERE repository.snapshot > ''
MATCH (snapshot:Snapshot {key: repository.snapshot})-[:DECLARES]->(contract)
USING INDEX snapshot:Snapshot(key)
RETURN repository.repo_id, contract.name
