"""Which file a Java or Kotlin name means."""

from archproof.languages.analysis import Project
from archproof.languages.jvm.analyser import JvmAnalyser
from archproof.languages.names.index import Entry
from archproof.languages.names.outline import ROOT, Import
from archproof.languages.names.symbols import NameResolver
from archproof.languages.resolver import CodeFiles, Definition, Resolved


class JvmResolver(NameResolver):
    def __init__(self, project: Project, sources: CodeFiles) -> None:
        super().__init__(project, sources, JvmAnalyser(project))

    def imported(self, path: str, module: str, name: str) -> Resolved:
        segments = [*module.split("."), *filter(None, [name])]
        statement = Import(ROOT + ".".join(segments), name, 0)
        for lookup, scope in self.scopes_of(path):
            steps = lookup.resolve_import(scope, statement)[0].steps
            if steps and (entry := self.chosen(path, steps[0])):
                file, names = self.definition_of(entry)
                return Definition(file, (*names, *segments[entry.full_name.count(".") + 1 :]))
        # An outside type goes by its simple name.
        first_type = next((at for at, part in enumerate(segments) if part[:1].isupper()), -1)
        return ".".join(segments[first_type:])

    def definition_of(self, entry: Entry) -> Definition:
        # The one partial type here is the class in which Java sees a Kotlin file's functions.
        is_whole_file = entry.declared.kind == "partial"
        return Definition(entry.outline.path) if is_whole_file else super().definition_of(entry)
