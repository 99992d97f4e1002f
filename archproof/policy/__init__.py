"""Verdicts: a pure function of a spec, a graph, and what is already known or excused."""
