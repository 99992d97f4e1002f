MERGE (state:MapState {name: 'map'})
SET state.generation = coalesce(state.generation, 0) + 1
WITH state
UNWIND $done AS repo_id
MATCH (mark:MapMark {repo_id: repo_id})
DELETE mark
