"""Finds all the repositories of an organisation, and indexes those that need it."""
