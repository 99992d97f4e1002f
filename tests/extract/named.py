"""Short views of one file's facts, for the languages that name declarations."""

from pathlib import PurePath

from tests.support import analyse, ask, commit


def edges(files, path):
    """The stems of the files that it depends on. A probable one ends in "?"."""
    found = [fact for fact in analyse(files)[path].facts if fact.target_file]
    return {
        PurePath(fact.target_file).stem + "?" * (fact.confidence != "definite") for fact in found
    }


def targets(files, path):
    return {f.target_file: f.confidence for f in analyse(files)[path].facts if f.target_file}


def technologies(files, path):
    return {f.technology: f.confidence for f in analyse(files)[path].facts if f.technology}


def gaps(files, path):
    return [gap.kind for gap in analyse(files)[path].gaps]


def denied(root, files, glob):
    """The files that `deny package` blocks."""
    spec = f'component All {{ paths: "**" }}\ninvariant Pure {{ deny package All -> "{glob}" }}\n'
    commit(root, {**files, "architecture.ag": spec})
    return {each["detected"]["file"] for each in ask(root, "check_repo")["violations"]}
