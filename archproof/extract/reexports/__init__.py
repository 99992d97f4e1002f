"""Follows a name through files in no component, such as a barrel, to the file that it comes from.

A language describes its files by the tables of `languages.exports`. `follower` searches those
tables, and `dependencies` turns the answers into facts.
"""
