"""Z3's C library, from the z3-solver package, given SMT-LIB text.

That package's Python module is never imported. It looks for the library in the working directory
first, which would let a checked repository run code, and importing it takes longer than most checks
spend in the solver.
"""

import ctypes
import os
import weakref
from contextlib import suppress
from functools import cache
from importlib.util import find_spec

from archproof.model.errors import ArchproofError

_POINTER = ctypes.c_void_p
_SIGNATURES = {
    "Z3_mk_config": (_POINTER,),
    "Z3_del_config": (None, _POINTER),
    "Z3_mk_context_rc": (_POINTER, _POINTER),
    "Z3_del_context": (None, _POINTER),
    "Z3_set_error_handler": (None, _POINTER, _POINTER),
    "Z3_get_error_code": (ctypes.c_int, _POINTER),
    "Z3_eval_smtlib2_string": (ctypes.c_char_p, _POINTER, ctypes.c_char_p),
    "Z3_get_full_version": (ctypes.c_char_p,),
}
_prepared: list["Context"] = []


@cache
def _library() -> ctypes.CDLL:
    package = find_spec("z3")
    try:
        if package is None or package.origin is None:
            raise OSError("the package is not installed")
        folder = os.path.join(os.path.dirname(package.origin), "lib")
        # The versioned name, where there is one, is what Z3's own module would load.
        name = max((n for n in os.listdir(folder) if n.startswith("libz3.")), key=len, default="z3")
        library = ctypes.CDLL(os.path.join(folder, name))
    except OSError as error:
        message = f"cannot load Z3 from the package z3-solver: {error}. Install archproof again"
        raise ArchproofError("internal_error", message) from error
    for function, (result, *arguments) in _SIGNATURES.items():
        getattr(library, function).restype = result
        getattr(library, function).argtypes = arguments
    return library


class Context:
    """It serves one thread at a time, and remembers all that it was told."""

    def __init__(self) -> None:
        library = _library()
        configuration = library.Z3_mk_config()
        self._pointer = library.Z3_mk_context_rc(configuration)
        library.Z3_del_config(configuration)
        library.Z3_set_error_handler(self._pointer, None)  # the default one ends the process
        weakref.finalize(self, library.Z3_del_context, self._pointer).atexit = False
        self.has_failed = False

    def run(self, script: str) -> str:
        """Returns what Z3 prints. If that holds `(error`, the context is in an unknown state."""
        library = _library()
        output: bytes = library.Z3_eval_smtlib2_string(self._pointer, script.encode()) or b""
        text = output.decode("utf-8", "replace")
        if code := library.Z3_get_error_code(self._pointer):
            self.has_failed = True
            return text if "(error" in text else f'(error "code {code}: {text}")'
        return text


def new_context() -> Context:
    try:
        return _prepared.pop()
    except IndexError:
        return Context()


def prepare() -> None:
    """Makes a context ahead of its use. Other threads run meanwhile."""
    if not _prepared:
        with suppress(ArchproofError):  # whoever needs one will meet the error
            _prepared.append(Context())


def version() -> str:
    return str(_library().Z3_get_full_version().decode().removeprefix("Z3 "))
