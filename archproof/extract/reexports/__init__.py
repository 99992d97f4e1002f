"""Follows a name through files in no component, such as a barrel, to the file that it comes from.

`tables` is what a language says about its files, `follower` searches those tables, and
`dependencies` turns the answers into facts.
"""
