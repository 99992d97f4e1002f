"""Which adapter a file gets."""

from archproof.edit.adapter import Adapter
from archproof.languages import BY_SUFFIX, suffix_of
from archproof.model.errors import ArchproofError


def adapter_for(path: str) -> Adapter:
    suffix = suffix_of(path)
    if suffix == ".lisp":
        from archproof.edit.lisp import LispAdapter

        return LispAdapter()
    if suffix == ".ag":
        from archproof.edit.spec.adapter import SpecAdapter

        return SpecAdapter()
    if suffix in BY_SUFFIX:
        from archproof.edit.source.adapter import SourceAdapter

        return SourceAdapter(BY_SUFFIX[suffix])
    known = ", ".join([".ag", ".lisp", *BY_SUFFIX])
    raise ArchproofError("invalid_request", f"'{path}' is in no language that is parsed: {known}")
