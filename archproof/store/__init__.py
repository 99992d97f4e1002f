"""Records, snapshots and links, kept in SQLite or in Neo4j."""
