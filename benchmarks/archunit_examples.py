"""Holds the specs in archunit_specs/ against what ArchUnit says of its own examples.

It takes the module `example-junit5` of TNG/ArchUnit-Examples, and the folder of Surefire reports
that its tests leave. For each rule, it compares the source files of the classes that each tool
flags. Nothing is built, and the examples are not written to.
"""

import re
import shutil
import sys
import tempfile
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from archproof.engine.checking import CheckOptions, check
from archproof.engine.context import RequestContext
from archproof.engine.repositories import repository_at
from archproof.engine.revisions import revision_at

SPECS = Path(__file__).resolve().parent / "archunit_specs"
PACKAGE = "com.tngtech.archunit.example"
# The first class on a line of a violation is the one that offends.
_OFFENDER = re.compile(rf"{re.escape(PACKAGE)}\.((?:[a-z_0-9]+\.)*(?:[A-Z]\w*|package-info))")
_BLOCK = re.compile(r"((?:^// = .*\n)+)invariant (\w+)", re.MULTILINE)


def offenders(lines: list[str]) -> set[str]:
    found = (_OFFENDER.search(line) for line in lines if not line.startswith("layer '"))
    return {f"{match[1].replace('.', '/')}.java" for match in found if match}


def frozen(module: Path) -> dict[str, set[str]]:
    """ArchUnit's store of the violations that it accepts, by the sentence of each rule."""
    store = module / "src/test/resources/frozen"
    lines = (store / "stored.rules").read_text().replace("\\", "").splitlines()
    rules = (line.rsplit("=", 1) for line in lines if not line.startswith("#"))
    return {rule: offenders((store / name).read_text().splitlines()) for rule, name in rules}


def flagged_by_archunit(module: Path, reports: Path) -> dict[str, set[str]]:
    accepted, flagged = frozen(module), {}
    for report in sorted(reports.glob("TEST-*.xml")):
        for case in ElementTree.parse(report).iter("testcase"):
            failure = case.find("failure")
            message = "" if failure is None else failure.get("message", "")
            head, details = [*re.split(r"was violated \(\d+ times\):", message, maxsplit=1), ""][:2]
            before = (files for rule, files in accepted.items() if f"Rule '{rule}'" in head)
            # The libraries of rules run some of them again, under a longer name.
            name = case.get("name", "").rpartition(" > ")[2]
            flagged[name] = offenders(details.splitlines()).union(*before)
    return flagged


def flagged_by_us(module: Path) -> Iterator[tuple[str, set[str]]]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "example"
        shutil.copytree(module / "src/main/java" / PACKAGE.replace(".", "/"), root)
        for spec in sorted(SPECS.glob("*.ag")):
            shutil.copy(spec, root / "architecture.ag")
            context = RequestContext.local(root)
            revision = revision_at(repository_at(context, root))
            judgement = check(context, revision, CheckOptions()).judgement
            if unjudged := judgement.verdict.coverage.unjudged:
                sys.exit(f"{spec.name}: {unjudged[0]}")
            by_block = defaultdict(set)
            for finding in judgement.raw_findings:
                by_block[finding.rule.block] |= {hop.fact.file for hop in finding.offending()}
            for comments, block in _BLOCK.findall(spec.read_text()):
                yield from ((name, by_block[block]) for name in re.findall(r"\w+", comments))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path)
    parser.add_argument("reports", type=Path)
    arguments = parser.parse_args()
    theirs = flagged_by_archunit(arguments.module, arguments.reports)
    if not theirs:
        sys.exit(f"{arguments.reports} holds no Surefire report")
    ours = dict(flagged_by_us(arguments.module))
    for name, expected in sorted(theirs.items()):
        if name not in ours:
            print(f"not stated: {name}")
        elif ours[name] != expected:
            print(f"differs: {name}")
            print(
                *(f"  only ArchUnit: {p}\n" for p in sorted(expected - ours[name])), sep="", end=""
            )
            print(
                *(f"  only archproof: {p}\n" for p in sorted(ours[name] - expected)), sep="", end=""
            )
    agreed = sum(ours.get(name) == expected for name, expected in theirs.items())
    print(f"{len(theirs)} rules, {len(ours.keys() & theirs.keys())} stated, {agreed} agree")


if __name__ == "__main__":
    main()
