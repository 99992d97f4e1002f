"""Source code, through tree-sitter."""
