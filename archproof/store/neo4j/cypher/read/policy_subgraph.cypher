// The facts of the files that a rule has reached, of the kinds that it needs, with the flows that
// they give. Checks and trace_violation ask for one frontier at a time, and Z3 decides on the result.
UNWIND $files AS digest
MATCH (file:File {digest: digest})
USING INDEX SEEK file:File(digest)
WITH collect([file.path, file.status, file.gaps, [
  (file)-[fact]->() WHERE fact.kind IN $kinds | [type(fact), properties(fact)]
]]) AS found
// Pruning takes a snapshot before its files. So if it is still there, nothing above was missed.
MATCH (whole:Snapshot {key: $snapshot})
USING INDEX SEEK whole:Snapshot(key)
RETURN found
