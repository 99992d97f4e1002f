"""Scoped name lookup, for the languages whose files name declarations and not other files.

A language's `Walker` reduces a file to an outline: its scopes, declarations and references. The
`SymbolTable` holds the outlines of other files, and a `Lookup` says what a reference means in its
scope. A `ResolvedFile` turns those meanings into import facts, and a `NameResolver` gives them to
the passes that follow values.
"""
