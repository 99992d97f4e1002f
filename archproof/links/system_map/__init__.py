"""The map of a system: its services, what they use, and the lines that show it."""
