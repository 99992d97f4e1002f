"""Facts about what a line does, as opposed to what it depends on."""

from archproof.model import ids
from archproof.model.fact_data import StatementData
from archproof.model.facts import Fact
from archproof.model.graph import Edge, PlacedFact, edge_end


class Statement(PlacedFact):
    """A fact that is no dependency. Its `target` says what it does, in words that hold no line."""

    __slots__ = ()

    @property
    def edge(self) -> Edge:
        # A second offence of the same kind in a waived file is new if it is in another function.
        function = self.fact.data_of(StatementData).function
        where = f" in {function}" if function else ""
        return self.file, edge_end("entity", f"{self.target}{where}")


def statement(
    repo_id: str,
    subject: str | None,
    target: str,
    file: str,
    fact: Fact,
    extractor: str = "archproof",
    number: int | str = 1,
) -> Statement:
    """`number` tells apart the statements of one file that share a subject and a target."""
    identifier = f"{ids.join('fact', repo_id, subject or '-', target, file)}:{number}"
    return Statement(identifier, fact.kind, subject, target, file, extractor, False, fact)
