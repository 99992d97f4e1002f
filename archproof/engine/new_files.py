"""What the name of a new file says about whether it could override the files that were there."""

import posixpath
import re
from collections.abc import Set

from archproof.languages import BY_SUFFIX, lists_dependencies, suffix_of, suffixes_of
from archproof.model.folders import join, parent
from archproof.source import Listing

# Most checks meet no new file, so these are compiled only when they are used.
_HIDDEN = r"(?:^|/)\.(?!env|htaccess|k8s|kube|helm|deploy|docker|openshift)"
_CONFIGURING_NAME = (
    r"(?i)application|bootstrap|settings|compose|values|\.env|conf|default|(?:docker|container)file"
    r"|ocelot|gateway|route|proxy|nginx|caddy|traefik|kong|envoy|htaccess|openapi|swagger|kustomiz"
    r"|\.(?:ya?ml|properties|props|xml|proto|graphqls?|gql|te?mpl|template|tpl|inc|vhost)$"
)
_OF_ITS_FOLDER = ("__init__", "index", "mod")  # Such a file is imported by the folder's name.
_IMPORTED_BY_PATH = ("typescript", "rust", "go")


def is_of_a_tool(path: str) -> bool:
    """Linters, editors and CI keep their settings in hidden files, which no service runs with."""
    return re.search(_HIDDEN, path) is not None


def may_be_configuration(path: str) -> bool:
    """Whether a file that is no code may hold settings, routes, a schema or a project's bounds."""
    folder, name = posixpath.split(path)
    # At the top, a file of these formats with a name of its own is a tool's, or its output.
    is_data = folder != "" and name.endswith((".json", ".toml"))
    return is_data or lists_dependencies(path) or re.search(_CONFIGURING_NAME, name) is not None


def may_shadow(path: str, listing: Listing, added: Set[str]) -> bool:
    """Whether a name that meant an older file may now mean this one. `added` are all new files."""
    if (language := BY_SUFFIX.get(suffix_of(path))) is None:
        return False
    if not all(other in added for other in same_module(path, listing)):
        return True
    files = (
        p for suffix in suffixes_of(language.family) for p in listing.by_suffix.get(suffix, ())
    )
    older, module = (p for p in files if p not in added), _module_of(path)
    if module == parent(path):  # A folder's own file changes how those in it are named and loaded.
        return any(p.startswith(f"{module}/") for p in older)
    is_in_package = join(parent(path), "__init__.py") in listing.files
    if is_in_package or language.family.name in _IMPORTED_BY_PATH:
        return False
    name = posixpath.basename(module)
    return any(name in p and posixpath.basename(_module_of(p)) == name for p in older)


def same_module(path: str, listing: Listing) -> list[str]:
    """The other files that the same import can mean, such as `a.js` or `a/index.ts` for `a.ts`."""
    module = _module_of(path)
    stems = module, *(join(module, name) for name in _OF_ITS_FOLDER)
    suffixes = suffixes_of(BY_SUFFIX[suffix_of(path)].family)
    paths = (stem + suffix for stem in stems for suffix in suffixes)
    return [other for other in paths if other in listing.files and other != path]


def _module_of(path: str) -> str:
    stem = path.removesuffix(suffix_of(path))
    return parent(path) if posixpath.basename(stem) in _OF_ITS_FOLDER else stem
