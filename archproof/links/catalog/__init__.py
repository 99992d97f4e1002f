"""Compares what a Backstage catalog declares with the map."""
