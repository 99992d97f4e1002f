"""The `archproof` command."""
