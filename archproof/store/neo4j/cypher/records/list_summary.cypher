// Makes the look-ups under which a repository's summary is found these, and no others.
CALL () {
  MATCH (old:SummaryListing {repo_id: $repo_id})
  USING INDEX SEEK old:SummaryListing(repo_id)
  DELETE old
}
UNWIND $names AS name
CREATE (:SummaryListing {repo_id: $repo_id, name: name})
