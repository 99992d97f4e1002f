"""One `Lowering` for each language."""
