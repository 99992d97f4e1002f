UNWIND $roots AS root
MATCH (repository:Repository {root: root})
USING INDEX SEEK repository:Repository(root)
RETURN collect(properties(repository))
