"""The protocol: a request, a response and a function for each operation, in one registry."""
