"""What --strict and --require-ast mean. No other module reads these options."""

from typing import NamedTuple

from archproof.model.violations import Coverage


class Strictness(NamedTuple):
    strict: bool = False
    require_ast: bool = False
    read_all: bool = False

    @property
    def counts_probable_facts(self) -> bool:
        return self.strict

    @property
    def evaluates_whole_program(self) -> bool:
        """Whether calls are sought with all of a large repository in view, from the start."""
        return self.strict

    @property
    def reads_unneeded_files(self) -> bool:
        """Whether the files that no rule needs are read too, so that their gaps are listed."""
        return self.strict or self.read_all

    def objections(self, coverage: Coverage) -> list[str]:
        """Returns the limits of a check that these options do not tolerate."""
        reasons = coverage.incomplete_reasons if self.strict else []
        for placed in coverage.recovered if self.require_ast else ():
            place = f"{placed.file}:{placed.fact.line}"
            reasons.append(f"{place}: read from tokens, since the grammar fails here")
        return reasons
