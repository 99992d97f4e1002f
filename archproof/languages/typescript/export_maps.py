"""The `exports` and `imports` fields of package.json."""

from collections.abc import Container

from archproof.languages.typescript.paths import best_match


class _Everything:
    def __contains__(self, condition: object) -> bool:
        return True


EVERY_CONDITION: Container[str] = _Everything()


def mapped_targets(field: object, key: str, conditions: Container[str]) -> list[str]:
    """Returns the targets for a key such as ".", "./x" or "#x", best first.

    A null target ends them.
    """
    has_keys = isinstance(field, dict) and any(key.startswith((".", "#")) for key in field)
    entries = field if isinstance(field, dict) and has_keys else {".": field}
    # A key that ends in "/" is the older way to write a pattern.
    patterns = {entry + "*" * entry.endswith("/"): entry for entry in entries}
    match = best_match(patterns, key)
    if match is None:
        return []
    written, rest = patterns[match[0]], match[1]
    targets: list[str] = []
    pending = [entries[written]]
    while pending and (value := pending.pop()) is not None:
        if isinstance(value, str):
            targets.append(value + rest if written.endswith("/") else value.replace("*", rest))
        elif isinstance(value, list):
            pending += [target for target in reversed(value) if target is not None]
        elif isinstance(value, dict):
            pending += [
                target
                for condition, target in reversed(value.items())
                if (condition == "default" or condition.partition("@")[0] in conditions)
                and (target is not None or conditions is not EVERY_CONDITION)
            ]
    return targets
