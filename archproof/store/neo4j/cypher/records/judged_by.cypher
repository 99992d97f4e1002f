MATCH (repository:Repository {spec_repo: $repo_id})
USING INDEX SEEK repository:Repository(spec_repo)
RETURN collect(properties(repository))
