"""What must hold at one point of a function."""

from collections.abc import Sequence
from typing import NamedTuple

from archproof.model.behaviour import ALWAYS, NEVER, Guard, Path, combined, comparisons_in, keeping

# Past these, conditions are forgotten: a generated function must not take quadratic time.
_MAX_COMPARISONS = 64
_MAX_CONDITIONS = 200


class Alias(NamedTuple):
    """A local variable that stands for a path, or for a condition."""

    name: str
    path: Path | None
    when_true: Guard = ALWAYS
    when_false: Guard = ALWAYS
    constant: tuple[str, str] | None = None  # the `Enum.Member` that it was given


class Knowledge(NamedTuple):
    conditions: tuple[Guard, ...] = ()
    aliases: tuple[Alias, ...] = ()
    reachable: bool = True

    def assuming(self, guard: Guard) -> "Knowledge":
        parts = guard[1:] if guard[0] == "and" else (guard,)
        new = [part for part in parts if part not in self.conditions and part != NEVER]
        if not new:
            return self
        return self._replace(conditions=(*self.conditions, *new)[-_MAX_CONDITIONS:])

    def after_write(self, written: Path, variable: str | None = None) -> "Knowledge":
        """`variable` is given if the write rebinds a local, and changes no object."""

        def stands(alias: Alias) -> bool:
            compared = (*comparisons_in(alias.when_true), *comparisons_in(alias.when_false))
            paths = [alias.path or (), *(comparison[1] for comparison in compared)]
            return alias.name != variable and all(_survives(p, written, variable) for p in paths)

        kept = (after_write(condition, written, variable) for condition in self.conditions)
        conditions = tuple(guard for guard in kept if guard != ALWAYS)
        return Knowledge(conditions, tuple(filter(stands, self.aliases)), self.reachable)

    def alias(self, name: str) -> Alias | None:
        return next((alias for alias in self.aliases if alias.name == name), None)

    def about(self, holder: Path) -> Guard:
        if not holder or not self.conditions:
            return ALWAYS
        return keeping(("and", *self.conditions), lambda path: path[: len(holder)] == holder)


UNREACHABLE = Knowledge(reachable=False)


def after_write(guard: Guard, written: Path, variable: str | None) -> Guard:
    return keeping(guard, lambda path: _survives(path, written, variable))


def _survives(path: Path, written: Path, variable: str | None) -> bool:
    return path[: len(written)] != written and f"[{variable}]" not in path


def joined(ways: Sequence[Knowledge]) -> Knowledge:
    """Returns what holds where several ways meet."""
    ways = [way for way in ways if way.reachable]
    if len(ways) < 2:
        return ways[0] if ways else UNREACHABLE
    shared = tuple(c for c in ways[0].conditions if all(c in way.conditions for way in ways))
    aliases = tuple(a for a in ways[0].aliases if all(a in way.aliases for way in ways))
    own = (combined("and", (c for c in way.conditions if c not in shared)) for way in ways)
    either = combined("or", own)
    is_small = len(list(comparisons_in(either))) <= _MAX_COMPARISONS
    return Knowledge(shared, aliases).assuming(either if is_small else ALWAYS)
