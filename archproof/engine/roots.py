"""Finds a project's root folder."""

import os
from pathlib import Path

from archproof.source.git import checkout_of

SPEC_FILE = "architecture.ag"
SPEC_FILES = (SPEC_FILE, "architecture.o")  # aglc's artifact serves where there is no source


def has_spec(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in SPEC_FILES)


def project_root(start: Path) -> Path:
    """Returns the nearest folder with a spec inside the checkout, else its top, else `start`."""
    top = checkout_of(start)
    for folder in (start, *start.parents):
        if has_spec(folder) or folder == top:
            return folder
    return start
