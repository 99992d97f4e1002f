// Held until the transaction ends. Neo4j is read-committed, so a read that decides a write needs it.
MERGE (lock:Lock {name: $name})
SET lock.holder = randomUUID()
