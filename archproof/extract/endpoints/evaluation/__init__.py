"""The one evaluator of values: an abstract interpreter of `ir`, shared by every framework.

Nothing of the repository is run. The modules here call each other, as the parts of an interpreter
do, and so import each other as modules.
"""
