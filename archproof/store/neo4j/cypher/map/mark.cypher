OPTIONAL MATCH (state:MapState {name: 'map'})
UNWIND $repo_ids AS repo_id
MERGE (mark:MapMark {repo_id: repo_id})
ON CREATE SET mark.changes = 1, mark.generation = coalesce(state.generation, 0)
ON MATCH SET mark.changes = mark.changes + 1
