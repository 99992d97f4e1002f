"""Facts projected onto a spec: computed on demand, or kept in a store."""
