"""The modules that go.mod requires. It names the very versions that are built."""

from collections.abc import Iterator, Sequence

from archproof.languages.go.manifests import read_mod_file
from archproof.languages.manifests import BadManifest
from archproof.languages.requirements import Requirements, line_at
from archproof.model.facts import Fact
from archproof.model.requirements import Requirement


class GoRequirements(Requirements):
    manifest_names = ("go.mod",)

    def read(self, manifest: str) -> Iterator[Requirement]:
        text = self.text(manifest)
        mod_file = read_mod_file(manifest, text)
        if mod_file.problems:
            raise BadManifest(f"is not understood: {mod_file.problems[0]}")
        for module, required in mod_file.requires.items():
            version: str | None = required
            line = line_at(text, f"{module} {required}")
            for replacement in mod_file.replacements:
                if replacement.module == module and replacement.version in (None, required):
                    version, line = replacement.new_version, replacement.line
            yield Requirement(module, version, manifest, line)

    def providers(self, entries: Sequence[Requirement], imported: Fact) -> list[Requirement]:
        path = f"{imported.module or imported.package}/"
        return [entry for entry in entries if path.startswith(f"{entry.name}/")]
