import os
import sys

# `python -m` searches the working directory first, and that is the repository under check.
if not sys.flags.safe_path and sys.path[0] == os.getcwd():
    del sys.path[0]

from archproof.cli.main import run

run()
