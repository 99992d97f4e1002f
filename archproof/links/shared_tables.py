"""The tables and columns that a migration takes away from other services on its database."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

from archproof.extract.migrations.paths import series_of
from archproof.extract.orm.tables.columns import ANY_KEY
from archproof.languages.relational import ANY_RELATIONAL
from archproof.links.directory import Service
from archproof.links.earlier_states import EarlierStates
from archproof.links.index import table_key
from archproof.links.losses import Loss, former_site
from archproof.links.organisation import Organisation
from archproof.links.readers import letters
from archproof.links.records import BrokenLink
from archproof.links.services import home_of
from archproof.links.stores.identity import has_no_address
from archproof.links.stores.technologies import may_be_same
from archproof.links.stores.usage import ServiceConnections
from archproof.links.system_map.code import SystemCode
from archproof.links.system_map.stores import store_edges, table_uses
from archproof.links.system_map.values import Edge
from archproof.links.systems import Distance
from archproof.links.values import Link, Site
from archproof.model import ids
from archproof.model.refs import TableRef

_Use = tuple[Service, Site, TableRef, list[Edge]]  # with its edges to where the table could be


def dropped_tables(states: EarlierStates) -> Iterator[Loss]:
    """Yields every removal, even one that nothing is seen to use."""
    organisation, here = states.organisation, states.organisation.here
    users = TableUsers(organisation)
    for old, owed in states.to_compare(lambda record: record.kind == "table"):
        if all(series_of(path) is None for path in old.changed):
            continue
        from archproof.extract.migrations.replay import removals_between  # It loads sqlglot.

        removals, gaps = removals_between(old.files, states.tree.files, old.changed)
        states.gaps += gaps if owed is None else ()
        for file, (_, line, table, column, new_name, _) in removals:
            name, noun = (f"{table}.{column}", "column") if column else (table, "table")
            if owed is not None and name not in owed:
                continue
            what = f"The {noun} {name} is " + (f"renamed to {new_name}" if new_name else "dropped")
            owner = next(iter(here.graph.outline.owners.get(file, ())), None)
            migration = former_site(here.repo_id, owner, file, line, what, old.commit)
            repo_ids = {*organisation.live, *organisation.with_key(table_key(table))}
            links = users.links(migration, table, column, new_name, repo_ids)
            yield Loss(f"removed_{noun}", [name], file, migration.fact, what, links)


def dropped_uses(
    organisation: Organisation, records: Sequence[BrokenLink]
) -> Iterator[tuple[Site, BrokenLink]]:
    """Each line of the repository at hand that still uses what these records name."""
    users, known = TableUsers(organisation), organisation.with_ids({r.provider for r in records})
    for record in (record for record in records if record.provider in known):
        table, _, column = record.endpoint.partition(".")
        migration = former_site(record.provider, None, record.file, record.line, "", record.commit)
        for link in users.links(migration, table, column, None, [organisation.here.repo_id]):
            yield link.consumer, record._replace(doubt=link.doubt)


class TableUsers:
    def __init__(self, organisation: Organisation) -> None:
        self._organisation, self._code = organisation, SystemCode(organisation)
        self._databases, self._uses = cache(self._find_databases), cache(self._find_uses)

    def links(
        self,
        migration: Site,
        table: str,
        column: str | None,
        new_name: str | None,
        repo_ids: Collection[str],
    ) -> list[Link]:
        """The links from the services of these repositories. The migration's own are left out."""
        owners = self._code.services_running(migration)
        own_files = {(s.repo_id, path) for s in owners for path in self._code.files_of(s)}
        uses = [
            use
            for repo_id in sorted(repo_ids)
            for use in self._uses(repo_id)
            if use[2].name.casefold() == table.casefold()
        ]
        profile = self._organisation.repository(migration.repo_id).profile
        home = home_of(migration.placed.file, profile)
        inside = [site.placed.file for _, site, *_ in uses if site.repo_id == migration.repo_id]
        # With no manifest to tell services apart, a top folder with its own queries is one.
        if home not in profile.applications and any(
            path.startswith(home) and series_of(path) is None for path in inside
        ):
            own_files = {(repo_id, path) for repo_id, path in own_files if path.startswith(home)}
        # The owner uses the table too, or else is the image of the database's server.
        servers = {(owner.repo_id, owner.name) for owner in owners}
        databases = [
            edge
            for service, _, _, edges in uses
            for edge in edges
            if service in owners or _server_of(edge) in servers
        ]
        databases = databases or [edge for owner in owners for edge in self._databases(owner)]
        if not databases:  # The schema of a whole repository lies in a folder of its own.
            beside = (
                edges for service, _, _, edges in uses if service.repo_id == migration.repo_id
            )
            databases = [edge for edges in beside for edge in edges]
        links: dict[Site, Link] = {}
        for service, site, used, edges in uses:
            if (site.repo_id, site.placed.file) in own_files:
                continue
            if column and not _may_use(used, column, new_name):
                continue
            link = Link("table", site, migration, "name", site.fact.confidence)
            if _are_one(databases, edges):
                doubt = None if link.confidence == "definite" else "the text may not be run as SQL"
                links[site] = link._replace(doubt=doubt)
            elif self._may_share(migration.repo_id, databases, service, edges):
                doubt = f"it is not sure that {service.name} uses the same database"
                links.setdefault(site, link._replace(confidence="probable", doubt=doubt))
        return list(links.values())

    def _may_share(
        self, repo_id: str, ours: Sequence[Edge], user: Service, theirs: Sequence[Edge]
    ) -> bool:
        pairs = [(one, other) for one in ours for other in theirs]
        # One of the two may name only the server.
        ends = (sorted([f"{one.target.id}/", f"{other.target.id}/"]) for one, other in pairs)
        if any(longer.startswith(shorter) for shorter, longer in ends):
            return True
        if self._organisation.distance(user.repo_id, repo_id) >= Distance.OUTSIDE:
            return False
        return not pairs or any(
            (_has_no_address(one) or _has_no_address(other))
            and may_be_same(one.target.technology or "", other.target.technology or "")
            for one, other in pairs
        )

    def _find_databases(self, service: Service) -> list[Edge]:
        edges = store_edges(service, self._code)
        return [edge for edge in edges if may_be_same(ANY_RELATIONAL, edge.target.technology or "")]

    def _find_uses(self, repo_id: str) -> list[_Use]:
        code, uses = self._code, []
        for service in code.directory.services_in(repo_id):
            edges = self._databases(service) if service.application else []
            for site, table, holders in table_uses(
                service, edges, ServiceConnections(service, code), code
            ):
                if table.technology is None:
                    uses.append(
                        (service, site, table, [e for e in edges if e.target.id in holders])
                    )
        return uses


def _are_one(ours: Sequence[Edge], theirs: Sequence[Edge]) -> bool:
    sides = ours, theirs
    is_sure = all(any(edge.confidence == "definite" for edge in side) for side in sides)
    return is_sure and len({edge.target.id for side in sides for edge in side}) == 1


def _server_of(edge: Edge) -> tuple[str, str]:
    return ids.split(edge.target.id)[1], edge.target.name.partition("/")[0]


def _has_no_address(edge: Edge) -> bool:
    """Such a database is a node of its one user alone."""
    return has_no_address(edge) and edge.target.technology != "sqlite"


def _may_use(table: TableRef, column: str, new_name: str | None) -> bool:
    """A model's field `createdAt` may be the column `created_at`, by a setting of its ORM."""
    if table.columns is None:
        return True
    if ANY_KEY in table.columns and column.endswith(("_id", "Id", "_ID")):
        return True
    others = (name for name in table.columns if name.casefold() != (new_name or "").casefold())
    return letters(column) in map(letters, others)
