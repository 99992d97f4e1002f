"""Specs from other tools' configurations. Each departure from the original is a `Difference`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from archproof.model.errors import ArchproofError, did_you_mean
from archproof.onboarding.converters import dependency_cruiser, import_linter, tach
from archproof.onboarding.converters.tables import Table, parse
from archproof.onboarding.drafts import Draft
from archproof.onboarding.survey import CodeOverview


class _Tool(NamedTuple):
    files: tuple[str, ...]  # in the order in which the tool itself looks
    settings: Callable[[Table], Table | None]  # its part of a file, if it has one
    convert: Callable[[Table, CodeOverview], Draft]


_TOOLS = {
    "import-linter": _Tool(
        ("setup.cfg", ".importlinter", "pyproject.toml", "importlinter.toml"),
        import_linter.settings_in,
        import_linter.convert,
    ),
    "tach": _Tool(("tach.toml", "pyproject.toml"), tach.settings_in, tach.convert),
    "dependency-cruiser": _Tool(
        tuple(f".dependency-cruiser.{suffix}" for suffix in ("json", "js", "cjs", "mjs")),
        dependency_cruiser.settings_in,
        dependency_cruiser.convert,
    ),
}


def convert(source: str, survey: CodeOverview) -> Draft:
    """`source` is a tool's name, or the path of its configuration."""
    for name, settings in _configurations(source, survey):
        draft = _TOOLS[name].convert(settings, survey)
        if not draft.blocks:
            reasons = "".join(f"\n  {difference}" for difference in draft.differences)
            message = f"{settings.path} has no rule that can be converted{reasons}"
            raise ArchproofError(
                "invalid_file", f"{message}\n`archproof init` drafts from the code"
            )
        header = f"Converted from {name}'s {settings.path} by `archproof init --from`."
        return draft._replace(header=header, differences=list(dict.fromkeys(draft.differences)))
    if source in _TOOLS:
        message = f"found no configuration of {source} in {', '.join(_TOOLS[source].files)}"
        raise ArchproofError("unknown_file", f"{message}. If it is elsewhere, give its path")
    raise ArchproofError("invalid_file", f"'{source}' configures none of {', '.join(_TOOLS)}")


def _configurations(source: str, survey: CodeOverview) -> Iterator[tuple[str, Table]]:
    if source in _TOOLS:
        places = [(source, path) for path in _TOOLS[source].files]
    else:
        path = survey.revision.repository.relative(source)
        if survey.revision.read(path) is None:
            hint = did_you_mean(source, _TOOLS) or f"name a file, or one of {', '.join(_TOOLS)}"
            raise ArchproofError("unknown_file", f"there is no file '{source}' ({hint})")
        places = [(name, path) for name in _TOOLS]
    for name, path in places:
        content = survey.revision.read(path)
        if content is not None and (settings := _TOOLS[name].settings(parse(path, content))):
            yield name, settings
