"""Pictures of a directed graph. Each format is a pure function of a `Diagram`."""
