"""Edits that work on a file's structure, and are refused where they would break it.

An adapter knows one language, and only ever turns text into text. Opening files, judging the
architecture before and after, and writing are the same for all.
"""
