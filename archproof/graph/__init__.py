"""Facts projected onto a spec, computed on demand."""
