"""Queries that run through an ORM's session, a template or a repository.

The file that runs a query seldom opens its connection, and often imports no driver. So `origins`
traces what a call is made on back to a library, the `[[query]]` rows of the driver tables say which
calls are queries, and `connections` says which database the repository connects to.
"""
