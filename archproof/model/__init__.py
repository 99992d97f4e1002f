"""Plain typed values that every other package shares. Imports nothing else of archproof."""
