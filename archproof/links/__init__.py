"""Who calls whom across processes and repositories. Pure: nothing here reads a store or a disk."""
