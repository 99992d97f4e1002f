"""Java and Kotlin, by the packages and names that the survey found."""

from collections.abc import Sequence

from archproof.extract.endpoints.linking import Link, Linker, Place, nearest


class _Jvm(Linker):
    def imported(self, path: str, module: str, name: str) -> Link:
        segments = [*module.split("."), *filter(None, [name])]
        for length in range(len(segments) - 1, 0, -1):
            if place := self._in(path, [".".join(segments[:length])], segments[length]):
                return Place(place.path, tuple(segments[length:]))
        first_type = next((i for i, each in enumerate(segments) if each[:1].isupper()), -1)
        return ".".join(segments[first_type:])

    def visible(self, path: str, uses: Sequence[str], name: str) -> Link:
        return self._in(path, [self.index.surveys[path].package], name) or self._in(
            path, uses, name
        )

    def qualified(self, path: str, package: str, name: str) -> Link:
        return self._in(path, [package], name)

    def _in(self, path: str, packages: Sequence[str], name: str) -> Place | None:
        files = [f for f in self.index.declaring(name) if self.index.surveys[f].package in packages]
        own = [file for file in files if f"/{name}." in f"/{file}"]
        return next((Place(file, (name,)) for file in nearest(path, own or files)), None)


LINKER = _Jvm
