"""Which file a Rust path means: that of the deepest module which it names."""

from collections.abc import Iterable, Sequence

from archproof.languages.analysis import Project
from archproof.languages.resolver import CodeFiles, Definition, Resolved, Resolver
from archproof.languages.rust.crates import Meaning, crates_called
from archproof.languages.rust.modules import Module, ModuleTrees
from archproof.languages.rust.resolver import ImportResolver


class RustResolver(Resolver):
    def __init__(self, project: Project, sources: CodeFiles) -> None:
        super().__init__(project, sources)
        self._trees = ModuleTrees(project)
        self._imports = ImportResolver(self._trees)
        self._placed: dict[str, Sequence[Module]] = {}

    def imported(self, path: str, module: str, name: str) -> Resolved:
        segments = module.split("::")
        for length in range(len(segments), 0, -1):
            prefix = "::".join(segments[:length])
            for scope in self._modules_of(path):
                if file := _file_among(self._imports.resolve(scope, prefix, imported=True)):
                    return Definition(file, tuple(segments[length:]))
        return ".".join(segments)

    def visible(self, path: str, name: str) -> Resolved:
        if name in ("crate", "super", "self"):
            return self.imported(path, name, "")
        roots = (module.root for module in self._modules_of(path))
        file = _file_among(c for root in roots for c in crates_called(self._trees, root, name))
        return Definition(file) if file else None

    def below(self, path: str, name: str) -> Resolved:
        if name == "super":
            return self.imported(path, name, "")
        modules = self._modules_of(path)
        file = _file_among(c for module in modules for _, c in self._trees.children(module, name))
        return Definition(file) if file else None

    def _modules_of(self, path: str) -> Sequence[Module]:
        if path not in self._placed:
            self._placed[path] = self._trees.place(path).modules
        return self._placed[path]


def _file_among(meanings: Iterable[Meaning]) -> str | None:
    """Returns the first that is a whole file, and so neither an inline module nor an item."""
    modules = (meaning for meaning in meanings if isinstance(meaning, Module))
    return next((m.file for m in modules if m.index == 0 and not m.file.endswith("/")), None)
