"""Source files to facts. Knows nothing about rules, so editing a spec parses no source again."""
