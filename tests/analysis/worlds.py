"""Random small repositories and rules, and what the rules mean, worked out by brute force.

Nothing here uses archproof, so that tests can hold archproof against it.
"""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

ROLES = ("domain", "application")
LAYERS = ("top", "low")
PACKAGES = ("left-pad", "lodash")
DATABASE = "db"
KAFKA = "new (require('kafkajs').Kafka)({})"
PATH_KINDS = ("reach", "via", "cycle", "chain")
KINDS = (*PATH_KINDS, "flow", "layers", "independent", "only", "package", "public")


class Part(NamedTuple):
    name: str
    folder: str
    role: str | None = None
    layer: str | None = None
    public: tuple = ("index.ts",)
    excluded: tuple = ()  # names of files

    def text(self):
        keys = [f'paths: "{self.folder}/**"']
        keys += [f'public: "{self.folder}/{name}"' for name in self.public]
        keys += [f'exclude: "**/{name}"' for name in self.excluded]
        keys += [f"{key}: {getattr(self, key)}" for key in ("role", "layer") if getattr(self, key)]
        return f"component {self.name} {{ {' '.join(keys)} }}"


class Law(NamedTuple):
    kind: str
    ends: tuple
    runtime_only: bool = False
    ignored: str = ""  # or "calls" or "messages"

    def text(self):
        first, *rest = self.ends or [None]
        written = {
            "flow": lambda: f"deny flow {first} -> {rest[0]}",
            "reach": lambda: f"deny reach {first} -> {rest[0]}",
            "via": lambda: f"require flow {first} -> {rest[0]} via {rest[1]}",
            "layers": lambda: f"layers {' > '.join(self.ends)}",
            "independent": lambda: f"independent {', '.join(self.ends)}",
            "only": lambda: f"only {first} -> {', '.join(rest)}",
            "cycle": lambda: "deny cycle" + (f" among {', '.join(self.ends)}" if first else ""),
            "package": lambda: f'deny package {first} -> "{rest[0]}"',
            "chain": lambda: f"deny import_chain {first} -> {rest[0]}",
            "public": lambda: f"require public {first}",
        }[self.kind]()
        ignored = ["type_only"] * self.runtime_only + [self.ignored] * bool(self.ignored)
        return " ignore ".join([written, *ignored])

    def sees(self, site):
        if site.kind not in ("call", "message"):
            return not (self.runtime_only and site.type_only)
        is_ignored = self.ignored in ("calls", f"{site.kind}s")
        return not is_ignored and self.kind not in ("chain", "package", "public")


class Site(NamedTuple):
    """One line of a file, which depends on a file or a package, or opens the database."""

    file: str
    target: str
    type_only: bool = False
    kind: str = "import"  # or "call", "message", or "reexport": of the one name `passed`

    def text(self, is_barrel=False):
        if self.target == DATABASE:
            return "new (require('pg').Pool)();"
        if self.kind == "call":
            return f"fetch('/to/{self._address()}');"
        if self.kind == "message":
            return f"{KAFKA}.producer().send({{ topic: '{self._address()}', messages: [] }});"
        up = "../" * self.file.count("/") or "./"
        name = self.target if self.target in PACKAGES else up + self.target.removesuffix(".ts")
        if self.kind == "reexport":
            keywords = ("export" if is_barrel else "import") + " type" * self.type_only
            return f"{keywords} {{ passed }} from '{name}';"
        return f"import type {{ T }} from '{name}';" if self.type_only else f"import '{name}';"

    def answer(self):
        """What the target needs for it."""
        return {
            "call": f"require('express')().get('/to/{self._address()}', () => 1);\n",
            "message": f"{KAFKA}.consumer().subscribe({{ topic: '{self._address()}' }});\n",
            "reexport": "export class passed {}\n",
            "import": "",
        }[self.kind]

    def _address(self):
        return "t" + self.target.encode().hex()


class Design(NamedTuple):
    parts: tuple
    laws: tuple

    def text(self):
        blocks = [f"invariant R{n} {{ {law.text()} }}" for n, law in enumerate(self.laws)]
        parts = [part.text() for part in self.parts]
        return "\n".join([f"node {DATABASE} : postgres {{}}", *parts, *blocks]) + "\n"

    @lru_cache(maxsize=4096)  # noqa: B019
    def owner(self, path):
        if path == DATABASE:
            return DATABASE
        name = path.rpartition("/")[2]
        fits = [p for p in self.parts if path.startswith(f"{p.folder}/") and name not in p.excluded]
        return max(fits, key=lambda part: len(part.folder)).name if fits else None

    @lru_cache(maxsize=4096)  # noqa: B019
    def select(self, *ends):
        def names(part):
            return {part.name, f"role {part.role}", f"layer {part.layer}"}

        chosen = {part.name for part in self.parts if names(part) & set(ends)}
        return chosen | ({DATABASE} & set(ends))

    def offences(self, sites, walks=False):
        """Each violation as (block, subject), with the dependencies on its simple paths.

        With `walks`, also those on paths that visit something twice.
        """
        found = {}
        for number, law in enumerate(self.laws):
            counted = list(filter(law.sees, sites))
            judge = self._on_paths if law.kind in PATH_KINDS else self._on_edges
            for subject, edges in judge(law, counted, walks):
                if edges:
                    found.setdefault((f"R{number}", subject), set()).update(edges)
        return found

    def _on_edges(self, law, sites, walks):
        for site in sites:
            a, b = self.owner(site.file), self.owner(site.target)
            if law.kind == "package":
                if a in self.select(law.ends[0]) and law.ends[1] in ("*", site.target):
                    # Opening the database imports its driver.
                    is_package = site.target in (*PACKAGES, DATABASE)
                    yield (a, site.target, site.file), {site[:2]} if is_package else ()
            elif law.kind == "public":
                if a != b and b in self.select(*law.ends):
                    part = next(each for each in self.parts if each.name == b)
                    if site.target not in [f"{part.folder}/{name}" for name in part.public]:
                        yield (a, b, site.file), {site[:2]}
            elif a:
                for origin in self._origins(site, sites):
                    if origin != a and self._is_banned(law, a, origin):
                        yield (a, origin, site.file), {site[:2]}

    def _origins(self, site, sites):
        """The owners of its target, or of the files whose name a file in no component passes on."""
        files = {site.target}
        if site.kind == "reexport":
            passing = [s for s in sites if s.kind == "reexport" and not self.owner(s.file)]
            files |= _beyond([(s.file, s.target, None) for s in passing], files)
        return set(map(self.owner, files)) - {None}

    def _is_banned(self, law, a, b):
        select, ends = self.select, law.ends
        if law.kind == "layers":
            pairs = product(enumerate(ends), repeat=2)
            return any(i > j and a in select(x) and b in select(y) for (i, x), (j, y) in pairs)
        if law.kind == "independent":
            return {a, b} <= select(*ends)
        if law.kind == "only":
            return a in select(ends[0]) and b != DATABASE and b not in select(*ends[1:])
        return a in select(ends[0]) and b in select(ends[1])

    def _on_paths(self, law, sites, walks):
        search = _on_walks if walks else _on_simple_paths
        if law.kind == "chain":
            arcs = [(s.file, s.target, s[:2]) for s in sites if s.file != s.target]
            files = {end for arc in arcs for end in arc[:2]}
            for a, b in product(self.select(law.ends[0]), self.select(law.ends[1])):
                starts, goals = ({f for f in files if self.owner(f) == x} for x in (a, b))
                yield (a, b), search(arcs, starts, goals, set()) if a != b else ()
            return
        # A file in no component stands for itself.
        arcs = [(*(self.owner(end) or end for end in s[:2]), s[:2]) for s in sites]
        arcs = [arc for arc in arcs if arc[0] != arc[1] and arc[1] not in PACKAGES]
        if law.kind == "cycle":
            members = self.select(*law.ends) or {part.name for part in self.parts}
            others = {DATABASE, *(part.name for part in self.parts)} - members
            arcs = [arc for arc in arcs if others.isdisjoint(arc[:2])]
            for name in members:
                tangle = {n for n in _beyond(arcs, {name}) if name in _beyond(arcs, {n})}
                parts, inside = tangle & members, [arc for arc in arcs if {*arc[:2]} <= tangle]
                ways = (search(inside, {a}, parts - {a}, set()) for a in parts if parts != {a})
                yield tuple(sorted(parts)), set().union(*ways)
            return
        via = self.select(*law.ends[2:])
        for a, b in product(self.select(law.ends[0]), self.select(law.ends[1])):
            yield (a, b), search(arcs, {a}, {b}, via)


def _beyond(arcs, starts, stops=()):
    found = set()
    for _ in arcs:
        found |= {b for a, b, _ in arcs if a in starts or (a in found and a not in stops)}
    return found


def _on_simple_paths(arcs, starts, goals, blocked):
    found = set()

    def extend(node, seen, edges):
        for a, b, edge in set(arcs):
            if a == node and b in goals:
                found.update([*edges, edge])
            elif a == node and b not in seen | blocked:
                extend(b, seen | {b}, [*edges, edge])

    for start in starts:
        extend(start, starts, [])
    return found


def _on_walks(arcs, starts, goals, blocked):
    before = starts | (_beyond(arcs, starts, blocked) - blocked)
    after = goals | (_beyond([(b, a, e) for a, b, e in arcs], goals, blocked) - blocked)
    return {edge for a, b, edge in arcs if a in before and b in after}


def random_design(random, parts=4, laws=3, kinds=KINDS):
    made = tuple(
        Part(name, name.lower(), random.choice([*ROLES, None]), random.choice([*LAYERS, None]))
        for name in "ABCDEFG"[:parts]
    )
    if random.random() < 0.3:
        made = (*made[:-1], made[-1]._replace(folder="a/inner"))
    return Design(made, tuple(random_law(random, made, kinds) for _ in range(laws)))


def random_law(random, parts, kinds=KINDS):
    names = [part.name for part in parts]
    groups = {
        f"{key} {value}" for p in parts for key in ("role", "layer") if (value := getattr(p, key))
    }
    kind = random.choice(kinds)
    first, second, third = (
        random.choice(sorted(groups)) if groups and random.random() < 0.25 else name
        for name in random.sample(names, 3)
    )
    far = DATABASE if random.random() < 0.15 else second
    several = tuple(random.sample(names, random.randint(2, 3)))
    tiers = tuple(f"layer {name}" for name in LAYERS)
    ends = {
        "flow": (first, far),
        "reach": (first, far),
        "via": (first, far, third),
        "layers": tiers if groups >= set(tiers) and random.random() < 0.3 else several,
        "independent": (first, second) if first != second else several,
        "only": (first, second, third)[: random.randint(2, 3)],
        "cycle": random.choice([(), several]),
        "package": (first, random.choice([*PACKAGES, "*"])),
        "chain": (first, second),
        "public": (first,),
    }[kind]
    return Law(kind, ends, random.random() < 0.2)


def files_of(design):
    folders = [*(part.folder for part in design.parts), "loose"]
    return [f"{folder}/{name}" for folder in folders for name in ("index.ts", "core.ts")]


def random_sites(random, files, count):
    sites = []
    for _ in range(count):
        file, target = random.sample(files, 2)
        target = random.choice([*PACKAGES, DATABASE]) if random.random() < 0.15 else target
        sites.append(Site(file, target, target != DATABASE and random.random() < 0.2))
    return sites


def repository(design, sites):
    """The files, with one site on each line."""
    texts = dict.fromkeys(files_of(design), "")
    barrels = {site.target for site in sites if site.kind == "reexport"}
    for site in sites:
        texts[site.file] = f"{texts.get(site.file, '')}{site.text(site.file in barrels)}\n"
    passing = {site.file for site in sites if site.kind == "reexport"}
    for site in sites:
        if site.target not in (*PACKAGES, DATABASE):
            is_answered = site.kind == "reexport" and site.target in passing
            texts[site.target] = texts.get(site.target, "") + site.answer() * (not is_answered)
    return {"architecture.ag": design.text(), **texts}
