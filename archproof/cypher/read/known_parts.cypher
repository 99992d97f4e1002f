UNWIND $digests AS digest
MATCH (part:Part {digest: digest})
USING INDEX part:Part(digest)
RETURN collect(digest)
