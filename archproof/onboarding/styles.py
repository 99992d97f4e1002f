"""Ready-made specs for well-known styles, fitted to the folders that the code has."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from archproof.formats.globs import literal
from archproof.model.folders import join, parent, upwards
from archproof.onboarding.drafts import Block, Draft, Part, any_of, below
from archproof.onboarding.support import product_and_support
from archproof.onboarding.survey import CodeOverview

Rings = Mapping[str, Sequence[str]]  # each component with the usual names of its folders

_DOMAIN = ("domain", "entities", "core")
_APPLICATION = ("application", "usecases", "usecase", "use_cases", "use-cases", "ports")
_HEXAGON: Rings = {
    "Adapters": ("adapters", "adapter", "infrastructure", "infra"),
    "Application": _APPLICATION,
    "Domain": _DOMAIN,
}
_CIRCLES: Rings = {
    "Infrastructure": ("infrastructure", "infra", "frameworks", "persistence"),
    "Presentation": (
        "presentation",
        "interfaces",
        "adapters",
        "controllers",
        "web",
        "webapi",
        "api",
    ),
    "Application": _APPLICATION,
    "Domain": _DOMAIN,
}
_SLICED = ("app", "processes", "pages", "widgets", "features", "entities", "shared")
_MODULE_HOMES = ("modules", "contexts", "domains")
_KERNELS = ("shared", "common", "kernel", "shared_kernel", "sharedkernel", "buildingblocks")
_FRONT_DOORS = (
    "{index,__init__,api,mod}.*",
    "*.{go,java,kt}",
    "{[aA]pi,[pP]ublic,[cC]ontracts}/**",
)
_LISTED = 3  # more folders than this become one glob


def draft_in_style(style: str, survey: CodeOverview) -> Draft:
    product, support = product_and_support(survey)
    parts, blocks = STYLES[style](product)
    header = (
        f"A {style} start by `archproof init --from`. Correct each glob that does not name your"
        " folder. A component that is optional has no file yet."
    )
    blocks = [block._replace(excuses=lambda fact: True) for block in blocks]
    return Draft(header, [*parts, support], blocks)


def _hexagonal(code: Sequence[str]) -> tuple[list[Part], list[Block]]:
    folders = _ring_folders(_HEXAGON, code)
    adapters, *inner = _ring_parts(_HEXAGON, folders, code)
    rules = ["layers Adapters > Application > Domain"]
    if homes := [folder for folder in folders["Adapters"] if len(_children(folder, code)) > 1]:
        # Files that lie directly in the folder are what the adapters share, or wire them up.
        each = Part("Adapter", f"{_glob(homes)}/*", is_family=True)
        adapters, inner = adapters._replace(optional=True), [each, *inner]
        rules = ["layers Adapters, Adapter > Application > Domain", "independent Adapter"]
    because = "The inside declares ports, and knows none of the adapters that plug into them"
    return [adapters, *inner], [Block("Hexagon", rules, because)]


def _clean(code: Sequence[str]) -> tuple[list[Part], list[Block]]:
    parts = _ring_parts(_CIRCLES, _ring_folders(_CIRCLES, code), code)
    rule = "layers Infrastructure, Presentation > Application > Domain"
    return parts, [Block("DependencyRule", [rule], "Dependencies point only inwards")]


def _feature_sliced(code: Sequence[str]) -> tuple[list[Part], list[Block]]:
    folders = sorted(_folders(code))
    homes = Counter(parent(folder) for folder in folders if _name(folder) in _SLICED)
    home = max(homes, key=lambda folder: (homes[folder], -len(folder)), default=_base(code))
    parts = []
    for layer in _SLICED:
        folder, is_sliced = join(home, layer), layer not in ("app", "shared")
        if layer != "processes" or folder in folders:  # the method has retired that layer
            parts.append(
                Part(
                    layer.title(),
                    below(folder, "*" if is_sliced else "**"),
                    is_family=is_sliced,
                    optional=not (_children(folder, code) if is_sliced else folder in folders),
                    public=[below(folder, "*/{index.*,@x/**}")] if is_sliced else (),
                )
            )
    slices = [part.name for part in parts if part.is_family]
    shared_types = f'"**" -> "{below(join(home, "entities"), "*/@x/**")}"'
    return parts, [
        Block("Layers", [f"layers {' > '.join(part.name for part in parts)}"]),
        Block(
            "Slices",
            [f"independent {name}" for name in slices],
            "A slice uses only the layers below it, or what another entity offers it in @x",
            ignored_imports=[shared_types],
            is_optional=True,
        ),
        Block("PublicApi", [f"require public {name}" for name in slices]),
    ]


def _modular_monolith(code: Sequence[str]) -> tuple[list[Part], list[Block]]:
    folders = sorted(_folders(code), key=lambda folder: (folder.count("/"), folder))
    homes = (folder for folder in folders if _name(folder) in _MODULE_HOMES)
    home = next((folder for folder in homes if _children(folder, code)), _base(code))
    near = (folder for folder in folders if parent(folder) in (home, parent(home)))
    kernels = [folder for folder in near if _name(folder) in _KERNELS]
    kernel = f"{_glob(kernels or [join(home, 'shared')])}/**"
    modules = Part(
        "Module",
        below(home, "*"),
        exclude=[kernel]
        if any(parent(folder) == home for folder in kernels or [f"{home}/"])
        else (),
        is_family=True,
        optional=not _children(home, code),
        public=[below(home, f"*/{door}") for door in _FRONT_DOORS],
    )
    rules = ["require public Module", "deny cycle among Module", "deny flow Shared -> Module"]
    because = "A module hides all but its interface, so that it could become a service"
    return [modules, Part("Shared", kernel, optional=not kernels)], [
        Block("Modules", rules, because)
    ]


def _ring_folders(rings: Rings, code: Sequence[str]) -> dict[str, list[str]]:
    """A file belongs to the outermost folder with a ring's name, so `web/core` is no domain."""
    ring_of = {name: ring for ring, names in rings.items() for name in names}
    named = {folder for folder in _folders(code) if _name(folder) in ring_of}
    # `core/{domain,application}` and `apps/api/domain` only hold the rings.
    surest = {names[0] for names in rings.values()}
    holders = {
        above
        for folder in named
        if _name(folder) in surest
        for above in upwards(parent(folder))
        if _name(above) not in surest
    }
    folders: dict[str, list[str]] = defaultdict(list)
    for folder in sorted(named - holders):
        if (named - holders).isdisjoint(upwards(parent(folder))):
            folders[ring_of[_name(folder)]].append(folder)
    return folders


def _ring_parts(rings: Rings, folders: Mapping[str, list[str]], code: Sequence[str]) -> list[Part]:
    present = [folder for ring in rings for folder in folders[ring]]
    home = parent(present[0]) if present else _base(code)
    return [
        Part(
            ring, f"{_glob(folders[ring] or [join(home, names[0])])}/**", optional=not folders[ring]
        )
        for ring, names in rings.items()
    ]


def _glob(folders: Sequence[str]) -> str:
    """Many folders that differ in one name get a wildcard, which also takes later ones."""
    trails = [folder.split("/") for folder in folders]
    if len(folders) > _LISTED and len(set(map(len, trails))) == 1:
        *above, last = (dict.fromkeys(names) for names in zip(*trails, strict=True))
        steps = [literal(next(iter(names))) if len(names) == 1 else "*" for names in above]
        if steps.count("*") == 1:
            return "/".join([*steps, any_of(map(literal, last))])
    return any_of(map(literal, folders))


def _name(folder: str) -> str:
    """.NET names a project's folder like `Shop.Domain`."""
    return re.split(r"[/.]", folder)[-1].lower()


def _folders(code: Iterable[str]) -> set[str]:
    return {folder for path in code for folder in upwards(parent(path)) if folder}


def _children(folder: str, code: Sequence[str]) -> set[str]:
    return {child for child in _folders(code) if parent(child) == folder}


def _base(code: Sequence[str]) -> str:
    """The deepest folder that holds most of the code."""
    counts = Counter(folder for path in code for folder in upwards(parent(path)))
    return max((f for f in counts if counts[f] > 0.8 * len(code)), key=len, default="src")


STYLES: Mapping[str, Callable[[Sequence[str]], tuple[list[Part], list[Block]]]] = {
    "hexagonal": _hexagonal,
    "clean": _clean,
    "feature-sliced": _feature_sliced,
    "modular-monolith": _modular_monolith,
}
