"""Scoped name lookup, for the languages whose files name declarations and not other files.

A language's `Walker` reduces a file to an outline: its scopes, declarations and references. The
`Index` holds the outlines of other files, a `Lookup` says what a reference means in its scope, and
a `Survey` turns those meanings into facts.
"""
