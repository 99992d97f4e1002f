"""What the IR does not say: how each language binds names, and what its common libraries do."""

from collections.abc import Sequence
from typing import NamedTuple


class Dialect(NamedTuple):
    implicit_this: bool = False  # a bare name may be a field
    has_accessors: bool = False  # `getX()` and `setX(v)` stand for the property `x`
    keys_are_members: bool = False  # `a["b"]` is `a.b`
    blocks_hide_names: bool = False  # a block's variable may hide one around it
    has_bare_labels: bool = False  # the `paid` of `case paid:` is a constant
    has_scope_functions: bool = False  # `a.apply { … }` runs its lambda at once
    annotations_register: bool = True  # an annotation such as `@Service` registers a service
    errors_spread: bool = False  # in recovering from an error, its grammar loses distant code
    assertions: Sequence[str] = ()  # functions that return only if their first argument is true
    never_return: Sequence[str] = ()


_GUAVA_AND_SPRING = ("checkState", "checkArgument", "isTrue", "state")

# By the name of the language. The behaviour of the others is not read.
DIALECTS = {
    "TypeScript/JavaScript": Dialect(
        keys_are_members=True,
        blocks_hide_names=True,
        assertions=("assert", "assert.ok", "invariant"),
    ),
    "Python": Dialect(
        keys_are_members=True,
        errors_spread=True,
        never_return=("sys.exit", "abort", "flask.abort", "assert_never"),
    ),
    "C#": Dialect(implicit_this=True, annotations_register=False),
    "Java": Dialect(
        implicit_this=True,
        has_accessors=True,
        has_bare_labels=True,
        assertions=[
            holder + name
            for holder in ("", "Preconditions.", "Assert.")
            for name in _GUAVA_AND_SPRING
        ],
    ),
    "Kotlin": Dialect(
        implicit_this=True,
        has_accessors=True,
        blocks_hide_names=True,
        has_scope_functions=True,
        errors_spread=True,
        assertions=("require", "check"),
        never_return=("error", "TODO"),
    ),
}
