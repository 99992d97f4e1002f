"""The map of all indexed repositories, kept in the store and relinked one commit at a time."""
