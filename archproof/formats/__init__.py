"""Readers of file formats that are no programming language."""
