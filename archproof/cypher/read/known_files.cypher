UNWIND $digests AS digest
MATCH (file:File {digest: digest})
USING INDEX file:File(digest)
RETURN collect(digest)
