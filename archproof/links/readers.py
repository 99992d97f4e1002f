"""Whether a change to a response hurts a caller, by the fields that the caller reads."""

from collections.abc import Iterable

from archproof.links.index import index_key
from archproof.links.libraries import key_of
from archproof.links.organisation import Organisation
from archproof.links.repositories import LinkedRepository
from archproof.links.shapes import Break
from archproof.links.values import Evidence, Link, Site
from archproof.model.fact_data import ANY_KEY, EndpointData, FieldRead


def with_known_reads(organisation: Organisation, change: Break, link: Link) -> Link:
    """The link with what its caller is known to read, if the change depends on that."""
    call = link.caller
    if change.response_path is None or link.kind not in ("http", "rpc"):
        return link
    repository = organisation.repository(call.repo_id)
    if _is_in_a_used_library(organisation, repository, call):
        fact = call.fact._replace(data=call.fact.data_of(EndpointData)._replace(reads=None))
        return link._replace(caller=call._replace(placed=call.placed._replace(fact=fact)))
    return link._replace(caller=repository.with_reads(call)) if repository.tree else link


def _is_in_a_used_library(organisation: Organisation, home: LinkedRepository, call: Site) -> bool:
    """The reads were followed only to the callers in its own repository."""
    packages = (p for p in home.profile.packages if call.placed.file.startswith(p.root))
    importers = organisation.with_keys([index_key("imports", key_of(p)) for p in packages])
    return any(other.repo_id != home.repo_id for found in importers.values() for other in found)


def lines_hurt(change: Break, consumer: Site) -> list[Evidence]:
    """The consumer's lines that rely on what changed. It is empty if the consumer is spared.

    Where its reads are not known, or do not matter to this change, it is the line of the call.
    """
    repo_id, file, fact = consumer.repo_id, consumer.placed.file, consumer.fact
    reads, changed = fact.data_of(EndpointData).reads, change.response_path
    if reads is not None and change.hurts:
        found = {(r.file or file, r.line): r for r in reversed(reads) if change.hurts(r)}
        return [
            Evidence(repo_id, *place, f"{'May use' if read.escapes else 'Uses'} {change.field}")
            for place, read in found.items()
        ]
    if change.is_wire_safe:
        reads = tuple(read for read in reads or () if len(read.path) >= len(changed or ()))
    if reads is None or changed is None:
        return [Evidence(repo_id, file, fact.line, fact.evidence)]
    lines: dict[tuple[str, int], str] = {}
    # A line that names the field says more than one that only passes its holder on.
    for read in sorted(reads, key=lambda read: len(read.path) < len(changed)):
        if _relies_on(read, changed):
            lines.setdefault((read.file or file, read.line), _wording(read, changed))
    return [Evidence(repo_id, *place, text) for place, text in lines.items()]


def reading_lines(change: Break, consumers: Iterable[Site]) -> list[Evidence]:
    """The lines that are hurt, of those consumers whose reads are known."""
    known = (site for site in consumers if site.fact.data_of(EndpointData).reads is not None)
    lines = (line for site in known for line in lines_hurt(change, site))
    return sorted(set(lines)) if change.response_path is not None or change.hurts else []


def _relies_on(read: FieldRead, changed: tuple[str, ...]) -> bool:
    goes_far_enough = read.escapes or len(read.path) >= len(changed)
    return goes_far_enough and all(map(_may_be_same, read.path, changed))


def _may_be_same(key: str, other: str) -> bool:
    """Decoders and generated stubs respell keys, so `userId` may be the wire's `user_id`."""
    return ANY_KEY in (key, other) or letters(key) == letters(other)


def letters(key: str) -> str:
    return "".join(filter(str.isalnum, key)).casefold()


def _wording(read: FieldRead, changed: tuple[str, ...]) -> str:
    name = ".".join(("response", *read.path))
    if len(read.path) >= len(changed):
        return f"Reads {name}"
    return f"Passes on {name}, so any field of it may be read"
