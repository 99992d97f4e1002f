MATCH (format:Format {name: 'archproof'})
RETURN format.version
