MERGE (format:Format {name: 'archproof'})
SET format.version = $version
