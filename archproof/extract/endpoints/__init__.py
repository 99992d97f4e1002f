"""Routes, rpcs, GraphQL operations and topics: who serves each, and who calls it."""
