"""Works out which folder of source each image runs.

A build's context often holds many programs. Its command, its arguments and what its Dockerfile
copies then say which one is meant.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from archproof.deployment.builds import Build, Built
from archproof.deployment.dockerfiles import DOCKERFILE_NAMES, Image, read_image
from archproof.deployment.files import Files
from archproof.deployment.products import product_of_command, products
from archproof.deployment.projects import Project, folder_name
from archproof.deployment.settings.secrets import relaxed
from archproof.model.folders import is_outside, join, parent, upwards

# What lies in these folders packages the code elsewhere.
_PACKAGING = re.compile(
    r"(?i)(?:^|/)(?:src/main/)?\.?(?:docker(?:files?|-\w+)?|containers?|deploy(?:ments?)?|build"
    r"|infra(?:structure)?|ops|ci|compose|k8s|images)(?:/|$)"
)
_FILE_ENDING = re.compile(r"(?:-\d[\w.-]*|-?\*)?\.(?:jar|war|dll|exe|csproj|py|[cm]?[jt]s|go)$")
_HELPER = re.compile(
    r"(?:^|/)(?:tools?|scripts?|hack|examples?|tests?|testdata|docs?|benchmarks?)(?:/|$)"
)
_BESIDE_THE_PROGRAM = re.compile(rf"{_HELPER.pattern}|(?:^|/)(?:\.|e2e/)|\.(?:config|spec)\.")
_HOLDS_SERVICES = re.compile(r"(?:^|/)(?:services|apps|microservices|src)$")
_COMPILED = re.compile(r"(?:\.xml|\.gradle|\.kts|proj|\.mod|Cargo\.toml)$")
_MOST_STRAY_FILES = 2
_ONE_OFF = re.compile(r"(?:\w+[-_])?(?:migrat\w+|seed\w*|gen|generate|cli|\w*ctl|client|tool)")
_CHOSEN_BY_ARGUMENT = re.compile(r"\b(?:cmd|apps|services|packages)/\$")
_GENERIC = re.compile(r"app|main|src|server|service|cmd|bin|build|dist|test|run|start|node|docker")


class _Choice(NamedTuple):
    built: Built
    entry: str | None = None  # the folder below the root in which the program starts


class Sources:
    """The folders of a repository from which an image could be built."""

    def __init__(self, files: Files, projects: Mapping[str, Project]) -> None:
        self._files, self._projects = files, projects
        self._project_around = cache(self._find_project_around)
        self._runnable = {
            root: project.names
            for root, project in projects.items()
            if not (project.is_workspace or project.is_support)
            and (project.is_program or project.main_folders or not project.is_required)
        }

    def resolve(self, builds: Iterable[Build]) -> dict[Build, Built]:
        """A project is split into its entry folders only if images start in two or more of them."""
        choices = {build: self._choose(build) for build in dict.fromkeys(builds)}
        copies = Counter(path for built, _ in choices.values() for path in set(built.copied))
        entries: dict[str | None, set[str | None]] = defaultdict(set)
        for build, (built, entry) in choices.items():
            if entry is None and built.root is not None and not built.image.product:
                # A folder that other images copy too is shared code.
                tops = self._top_folders(built.root)
                entry = _only([top for top in tops if top in built.copied and copies[top] == 1])
                choices[build] = _Choice(built, entry)
            entries[built.root] |= {entry} - {None}
        return {
            build: built._replace(root=entry) if entry and len(entries[built.root]) > 1 else built
            for build, (built, entry) in choices.items()
        }

    def programs_of(self, project: Project) -> list[str]:
        """The folders of a project's programs, such as Go's `cmd/x`, without one-off tools."""
        folders = (
            folder
            for folder in project.main_folders
            if self._project_around(folder) == project.root
            and not _HELPER.search(folder.removeprefix(project.root))
            and not _ONE_OFF.fullmatch(folder.removeprefix(project.root).rpartition("/")[2])
        )
        owners = (self._owner_of_main(folder, project.root) for folder in folders)
        return list(dict.fromkeys(owners))

    def _owner_of_main(self, folder: str, root: str) -> str:
        """In `orders/cmd/server`, the program is all of `orders`."""
        owner = f"/{folder}/".partition("/cmd/")[0].strip("/")
        return owner if len(owner) > len(root) else folder

    def _choose(self, build: Build) -> _Choice:
        path, arguments = build.dockerfile, dict(build.arguments)
        image = (path and read_image(self._files, path, build.target, arguments)) or Image()
        context = self._context_of(path or "", image) if build.context is None else build.context
        copied, earlier = (
            self._existing(context, paths) for paths in (image.copied, image.copied_earlier)
        )
        if image.product and self._is_ready_made(build, image, [*copied, *build.mounts]):
            return _Choice(Built(self._own_folder(path or ""), image, copied))
        if image.product and products()[image.product].kind != "gateway":
            image = image._replace(product=None)
        command = build.run_words or (*image.entrypoint, *image.command)
        run_words = [*command, image.working_dir, *arguments.values(), build.target or ""]
        home = self._home(build, context)
        held = [*build.mounts, *copied]
        root = self._project_picked(build, image, home, run_words, [held, earlier])
        if root is None:
            root = self._fallback(build, home, context, [*held, *earlier])
        if image.product is None and root not in self._files.code_folders:
            image = image._replace(product=product_of_command(command))
        entry = self._entry_picked(build, image, root, run_words)
        paths = (*image.build_words, *image.copied, *image.copied_earlier)
        is_template = not build.name and any(map(_CHOSEN_BY_ARGUMENT.search, paths))
        return _Choice(Built(root, image, copied, is_template), entry)

    def _context_of(self, dockerfile: str, image: Image) -> str:
        """The nearest folder around a Dockerfile that has the most of what it copies."""
        paths = [*image.copied, *image.copied_earlier]
        return max(upwards(parent(dockerfile)), key=lambda at: len(self._existing(at, paths)))

    def _existing(self, context: str, written: Sequence[str]) -> tuple[str, ...]:
        """A pattern stands for its folder, unless that is the whole context."""
        paths = []
        for text in written:
            plain = re.split(r"[*?$]", text)[0]
            if plain == text or parent(plain).strip("./"):
                paths.append(join(context, (text if plain == text else parent(plain)).lstrip("/")))
        return tuple(p for p in paths if p in self._files.paths or p in self._files.folders)

    def _is_ready_made(self, build: Build, image: Image, held: Sequence[str]) -> bool:
        """Whether the image is a well-known product with settings, and runs none of our code."""
        kind, folder = products()[image.product or ""].kind, parent(build.dockerfile or "")
        if kind not in ("gateway", "tool"):
            return True
        is_its_own = _has_plain_name(build.dockerfile or "") and folder in self._runnable
        # A site that was built beforehand is copied in from a folder that is not committed.
        has_site = any(re.search(r"\b(?:dist|build|out)\b", path) for path in image.copied)
        has_project = any(path in self._runnable for path in held if path)
        return not (image.copied_earlier or is_its_own or has_site or has_project)

    def _own_folder(self, dockerfile: str) -> str | None:
        """The folder of a product's Dockerfile, unless other images or projects share it."""
        folder = parent(dockerfile)
        has_project = any(_is_within(root, folder) for root in self._projects)
        is_shared = has_project or (not folder and bool(self._files.code))
        beside = [path for path in self._files.named(DOCKERFILE_NAMES) if parent(path) == folder]
        is_its_own = _has_plain_name(dockerfile) or (
            beside == [dockerfile] and not _PACKAGING.search(folder.rpartition("/")[2])
        )
        return folder if is_its_own and not is_shared else None

    def _home(self, build: Build, context: str) -> str:
        """The folder in which to look for the program."""
        folder = parent(build.dockerfile) if build.dockerfile else context
        around = self._project_around(folder)
        if around and _is_within(around, context):
            return around
        if self._is_source(folder) and _is_within(folder, context):
            return folder
        if self._is_source(context):
            return context
        return (self._project_around(context) or "") if _PACKAGING.search(context) else context

    def _project_picked(
        self,
        build: Build,
        image: Image,
        home: str,
        run_words: Sequence[str],
        copies: Sequence[Sequence[str]],
    ) -> str | None:
        inner = {
            root: names
            for root, names in self._runnable.items()
            if _is_within(root, home) and root != home
        }
        if not inner:
            return None
        if self._has_own_code(home):
            # Its image may also build a project that lies inside it, such as its pages.
            labelled = _named_by(_labels(build, self._files), inner)
            return _named_by(run_words, inner, paths_only=True) or labelled
        holding = (
            _only({root for path in paths for root in upwards(path) if root in inner})
            for paths in copies
        )
        picks = (
            _named_by(run_words, inner),
            next(holding) if build.mounts else None,
            _named_by(_labels(build, self._files), inner),
            _named_by(image.build_words, inner),
            *holding,
            _only(inner) if home or build.context is not None else None,
        )
        return next(filter(None, picks), None)

    def _fallback(self, build: Build, home: str, context: str, held: Sequence[str]) -> str:
        """The folder for an image that picks no project below its home."""
        if self._is_source(home) and (home or self._has_own_code(home) or context == home):
            return home
        elsewhere = {root: names for root, names in self._runnable.items() if root}
        mounted = _only({path for path in build.mounts if self._is_source(path)})
        is_packaging = _PACKAGING.search(context) is not None
        named = _named_by(_labels(build, self._files), elsewhere) if is_packaging else None
        holds_code = any(map(self._is_source, held)) or (is_packaging and "" in self._runnable)
        around = self._project_around(context) if not build.dockerfile else None
        return next(filter(None, (mounted, named, around)), home if holds_code else context)

    def _entry_picked(
        self, build: Build, image: Image, root: str, run_words: Sequence[str]
    ) -> str | None:
        project = self._projects.get(root)
        if project and project.main_folders:
            programs = {f: [folder_name(self._files, f)] for f in self.programs_of(project) if f}
            signs = (run_words, image.build_words, _labels(build, self._files))
            return next(filter(None, (_named_by(words, programs) for words in signs)), None)
        tops = {top: [top.rpartition("/")[2]] for top in self._top_folders(root)}
        mounted = _only([top for top in tops if top in build.mounts])
        return _named_by(run_words, tops) or mounted or _named_by(_labels(build, self._files), tops)

    def _top_folders(self, root: str) -> list[str]:
        """The folders of a project in which a script could start, also below `services`."""
        project = self._projects.get(root)
        if project and (project.main_folders or _COMPILED.search(project.file)):
            return []
        return [
            top
            for folder in self._code_below[root]
            for top in (self._code_below[folder] if _HOLDS_SERVICES.search(folder) else [folder])
            if not _HELPER.search(top)
        ]

    def _find_project_around(self, folder: str) -> str | None:
        return next((root for root in upwards(folder) if root in self._projects), None)

    def _is_source(self, folder: str) -> bool:
        has_code = folder in self._files.code_folders and not _PACKAGING.search(folder)
        return folder in self._projects or folder in self._above_projects or has_code

    def _has_own_code(self, folder: str) -> bool:
        """Whether more than a stray script lies in it, beside the projects that it holds."""
        if folder in self._projects and folder not in self._runnable:
            return False
        around = self._project_around(folder)
        counts = {at: count for at, count in self._code_counts.items() if _is_within(at, folder)}
        own = sum(count for at, count in counts.items() if self._project_around(at) == around)
        return own > _MOST_STRAY_FILES or own * 2 >= max(sum(counts.values()), 1)

    @cached_property
    def _code_counts(self) -> Counter[str]:
        paths = (path for path in self._files.code if not _BESIDE_THE_PROGRAM.search(path))
        return Counter(map(parent, paths))

    @cached_property
    def _above_projects(self) -> set[str]:
        return {folder for root in self._projects for folder in upwards(root)}

    @cached_property
    def _code_below(self) -> dict[str, list[str]]:
        below = defaultdict(list)
        for folder in filter(None, self._files.code_folders):
            below[parent(folder)].append(folder)
        return below


def _has_plain_name(dockerfile: str) -> bool:
    return dockerfile.rpartition("/")[2].lower() in ("dockerfile", "containerfile")


def _labels(build: Build, files: Files) -> list[str]:
    """What an image is called: by its service, and by the name and the folder of its Dockerfile."""
    folder, _, name = (build.dockerfile or "").rpartition("/")
    label = re.sub(r"(?i)[._-]?(?:docker|container)file[._-]?", "", name)
    return [build.name, label, folder_name(files, folder) if folder else ""]


def _named_by(
    words: Sequence[str], candidates: Mapping[str, Sequence[str]], paths_only: bool = False
) -> str | None:
    """The one folder that these words mention, by its path or else by one of its names."""
    parts = [part for word in words for part in re.split(r"[\s=:,;]+", word.replace("\\", "/"))]
    paths = [f"/{part}/" for part in parts] + [f"/{p.replace('.', '/')}/" for p in parts]
    text = " ".join(paths)
    by_path = {root for root in candidates if f"/{root}/" in text}
    by_path -= {above for root in by_path for above in upwards(parent(root))}
    # `/app` is where most images keep their program, whatever its folder is called here.
    by_path -= {"app", "src"} - {re.split(r"[/.]", part)[0] for part in parts}
    if by_path or paths_only:
        return _only(by_path)
    segments = {_FILE_ENDING.sub("", segment) for part in parts for segment in part.split("/")}
    spelled = {relaxed(segment) for segment in segments if not _GENERIC.fullmatch(segment)} - {""}
    return _only({r for r, names in candidates.items() if spelled & set(map(relaxed, names))})


def _only(folders: Collection[str]) -> str | None:
    return next(iter(folders)) if len(folders) == 1 else None


def _is_within(path: str, folder: str) -> bool:
    return not is_outside(path) and (not folder or path == folder or path.startswith(f"{folder}/"))
