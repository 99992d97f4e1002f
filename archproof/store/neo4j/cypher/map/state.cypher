OPTIONAL MATCH (state:MapState {name: 'map'})
RETURN coalesce(state.generation, 0), state.version,
  COLLECT { MATCH (mark:MapMark) RETURN [mark.repo_id, mark.changes, mark.generation] }
