MERGE (state:MapState {name: 'map'})
SET state.version = $version
RETURN COLLECT { MATCH (repository:Repository) RETURN repository.repo_id }
