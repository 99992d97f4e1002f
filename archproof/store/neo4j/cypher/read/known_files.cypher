UNWIND $digests AS digest
MATCH (file:File {digest: digest})
USING INDEX SEEK file:File(digest)
RETURN collect(digest)
