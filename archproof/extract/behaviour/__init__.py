"""Reads what code does. It runs on demand, for the queries and rules that need it.

Each module in `languages` lowers a syntax tree to the few shapes of `shapes`. `flow` walks those
and keeps what must hold at each point, so all languages share one idea of a guard.
"""
