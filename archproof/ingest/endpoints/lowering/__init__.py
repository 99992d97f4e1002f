"""From tree-sitter's trees to `ir`. Each module has `lower(suffix, bytes)`."""
