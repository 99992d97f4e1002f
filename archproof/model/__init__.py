"""Plain typed values that every other package shares. They use the standard library alone."""
