"""Architecture drift: the nodes and edges that appear on the map, or go."""
