"""Architecture drift between two revisions, and the history that indexing keeps of it."""
