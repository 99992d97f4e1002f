"""Joins extraction, the graph and policy for one repository.

It is apart from `operations` so that `archproof check` starts without importing pydantic.
"""
