MATCH (repository:Repository)
USING INDEX SEEK repository:Repository(snapshot)
WHERE repository.snapshot > ''
MATCH (snapshot:Snapshot {key: repository.snapshot})-[:DECLARES]->(contract)
USING INDEX SEEK snapshot:Snapshot(key)
RETURN repository.repo_id, contract.name
