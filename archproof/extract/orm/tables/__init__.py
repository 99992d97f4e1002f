"""The tables and collections that each file reads and writes.

`statements` finds the SQL in a file, which `texts` puts together and `sql` parses. `queries` finds
the calls through an ORM or a driver, `subjects` says which model each is about, and `naming` gives
a model its table by the rules of its ORM.
"""
