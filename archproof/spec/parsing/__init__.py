"""The text of one file to declarations, rules and the names that they use."""
