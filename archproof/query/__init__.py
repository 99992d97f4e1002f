"""A small typed Lisp for questions and rules about an architecture.

Text is read, expanded to core, given a type and effects, and only then run. Every stage spends
from a budget of counts, so that a program stops at the same point on every machine.
"""
