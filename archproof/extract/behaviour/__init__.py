"""Reads what code does. It runs on demand, for the queries and rules that need it.

`walker` goes through the IR of a file and keeps what must hold at each point, so all languages
share one idea of a guard. What differs between them is data, in `dialects`.
"""
