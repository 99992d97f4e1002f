"""Reading the JSON files that govern resolution, whatever is in them."""

import json
import re
from typing import Any

from archproof.languages.manifests import Manifest, ManifestFile, PublishedCode, TextFiles, text_at
from archproof.model.folders import join

JsonObject = dict[str, Any]

_WORKSPACE_FILES = ("pnpm-workspace.yaml", "lerna.json", "nx.json")
# Nx and Nest build several applications from one package.json.
_SHARED_BUILDS = ("nx.json", "nest-cli.json")
_APPLICATION = re.compile(r"(apps/[^/]+)(?<!-e2e)/(?:project\.json|src/main\.ts)")
# A site may serve no route that code declares, so only its script shows that it is run.
_STARTS_A_SITE = re.compile(
    r"\b(?:(?:next|nuxt|astro|remix|react-scripts|craco) (?:start|dev)|(?:ng|vue-cli-service) serve"
    r"|vite(?: dev| serve)?(?= --|$))"
)
_ONLY_COMMENTS = re.compile(r"(?:\s|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)


def load(project: TextFiles, path: str) -> tuple[JsonObject, tuple[str, ...]]:
    """Returns the object in a file, and any problem. Comments and trailing commas are allowed."""
    text = project.text(path)
    if text is None:
        return {}, (f"{path} cannot be read",)
    text = text.removeprefix("\ufeff")
    try:
        value = json.loads(text, strict=False)
    except RecursionError:
        return {}, (f"{path} is nested too deeply",)
    except ValueError:
        if _ONLY_COMMENTS.fullmatch(text):
            return {}, ()
        import pyjson5

        try:
            value = pyjson5.decode(text + "\n")
        except (pyjson5.Json5Exception, ValueError) as error:
            return {}, (f"{path} is not valid JSON{_place(text, error)}",)
    return (value, ()) if isinstance(value, dict) else ({}, (f"{path} is not a JSON object",))


def describe(file: ManifestFile) -> Manifest:
    fields, _ = load(file.files, file.path)
    name, is_private = text_at(fields, "name"), fields.get("private") is True
    offers = [PublishedCode(name, name, file.folder, is_private)] if name else []
    scripts = (text_at(fields, "scripts", script) or "" for script in ("start", "dev", "serve"))
    is_workspace = "workspaces" in fields or any(
        join(file.folder, listing) in file.files.paths for listing in _WORKSPACE_FILES
    )
    has_applications = any(join(file.folder, name) in file.files.paths for name in _SHARED_BUILDS)
    applications = map(_APPLICATION.fullmatch, file.files_below if has_applications else ())
    return Manifest(
        offers,
        list(mapping(fields.get("dependencies"))),
        is_program=not is_workspace and any(map(_STARTS_A_SITE.search, scripts)),
        names=[name.rpartition("/")[2]] if name else [],
        is_workspace=is_workspace,
        main_folders=sorted({join(file.folder, app[1]) for app in applications if app}),
    )


def _place(text: str, error: Exception) -> str:
    message = str(error.args[0]) if error.args else ""
    match = re.search(r"near (\d+)", message)
    if match is None:
        return ""
    line = text.count("\n", 0, max(int(match[1]) - 1, 0)) + 1
    return f" ({message.replace(match[0], f'near line {line}')})"


def strings(value: object) -> list[str]:
    """Returns a string, or the strings in a list."""
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]


def mapping(value: object) -> JsonObject:
    return value if isinstance(value, dict) else {}
