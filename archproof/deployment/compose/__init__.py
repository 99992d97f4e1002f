"""Compose files, read by the Compose specification."""
