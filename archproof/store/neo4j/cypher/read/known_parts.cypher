UNWIND $digests AS digest
MATCH (part:Part {digest: digest})
USING INDEX SEEK part:Part(digest)
RETURN collect(digest)
