"""Joins revisions, git and the store to the pure code in `archproof.links`."""
