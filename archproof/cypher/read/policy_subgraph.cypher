// The facts of the files that a rule has reached, of the kinds that it needs, with the flows that
// they give. Checks and trace_violation ask for one frontier at a time, and Z3 decides on the result.
UNWIND $files AS digest
MATCH (file:File {digest: digest})
USING INDEX SEEK file:File(digest)
RETURN collect([file.path, file.status, file.gaps, [
  (file)-[fact]->() WHERE fact.kind IN $kinds | [type(fact), properties(fact)]
]])
