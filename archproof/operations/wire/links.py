"""What the answers that span repositories have in common."""

from pydantic import Field

from archproof.links.organisation import Organisation
from archproof.links.values import Link, Site
from archproof.model.fact_data import EndpointData
from archproof.model.facts import Confidence
from archproof.operations.wire.base import Output, absent
from archproof.operations.wire.verdicts import Pinned


class Place(Output):
    """A line that serves or uses an endpoint or a library."""

    repo_id: str
    component_id: str | None = Field(description="By that repository's own spec.")
    commit: str | None = absent("The indexed commit. Absent for files on disk.")
    file: str | None = absent()
    line: int | None = absent()
    evidence: str | None = absent()
    confidence: Confidence | None = absent("Of the link.")
    basis: str | None = absent("What chose the provider: `contract`, `host`, `path` or `name`.")
    doubt: str | None = absent("Why the link is only probable.")
    candidates: list[str] | None = absent("All the providers that fit, if there are several.")
    via: list[str] | None = absent("The line of each gateway's route that the call passes.")


def place_fields(
    organisation: Organisation, site: Site, link: Link | None = None
) -> dict[str, object]:
    commit = site.fact.data_of(EndpointData).commit or organisation.repository(site.repo_id).commit
    return {
        "repo_id": site.repo_id,
        "component_id": site.placed.subject,
        "commit": commit,
        "file": site.placed.file,
        "line": site.fact.line,
        "evidence": site.fact.evidence,
        "confidence": link.confidence if link else None,
        "basis": link.basis if link else None,
        "doubt": link.doubt if link else None,
        "candidates": list(link.candidates) if link and link.candidates else None,
        "via": link.gateway_lines if link and link.via else None,
    }


class Unseen(Output):
    """What could hide a consumer, in all the repositories that the caller may see."""

    unresolved_calls: int = Field(description="Calls whose URL or topic is known only at run time.")
    unread_files: int = Field(description="Code files that were skipped, or read only in part.")
    repositories: list[str] = Field(description="Those that have any, up to 20.")

    @classmethod
    def of(cls, organisation: Organisation) -> "Unseen":
        by_repository = organisation.unresolved_counts()
        return cls(
            unresolved_calls=sum(counts.unresolved_calls for counts in by_repository),
            unread_files=sum(counts.unread_files for counts in by_repository),
            repositories=[counts.repo_id for counts in by_repository[:20]],
        )


def snapshots_of(organisation: Organisation) -> dict[str, Pinned]:
    organisation.confirm()
    pins = sorted(organisation.pins.items())
    return {name: Pinned(commit=snapshot.commit, snapshot=snapshot.key) for name, snapshot in pins}
