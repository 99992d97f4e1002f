"""Why the map's silence about something may not prove that it is absent."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from archproof.deployment.catalog import CATALOG_FILE
from archproof.links.catalog.entities import Entity
from archproof.links.catalog.uses import service_at
from archproof.links.directory import Service
from archproof.links.system_map.code import REQUEST_KINDS, SystemCode
from archproof.links.system_map.values import MapGap, Node, SystemMap
from archproof.model.facts import FactKind, Gap
from archproof.model.folders import parent, upwards
from archproof.model.links import is_unanswered


class Doubts:
    """Each method gives the first reason, or None if there is none."""

    def __init__(self, mapped: SystemMap, code: SystemCode) -> None:
        self._code, self._stale = code, code.organisation.stale_reasons()
        self.unread_catalogs: list[MapGap] = []
        self._gaps, self._unresolved = defaultdict(list), defaultdict(list)
        for repo_id, gap in mapped.gaps:
            if re.fullmatch(CATALOG_FILE, gap.file.rpartition("/")[2]):
                self.unread_catalogs.append(MapGap(repo_id, gap))
            elif not is_unanswered(gap):
                self._gaps[repo_id].append(gap)
        for call in mapped.unresolved:
            self._unresolved[call.repo_id].append(call)

    def about_code(self, node: Node, kinds: Collection[FactKind]) -> str | None:
        """Why the service may have facts of these kinds that the map does not show."""
        service = service_at(node, self._code)
        if service is None or service.application is None:
            return f"the source of {node.name} was not mapped"
        return next(self._in_code(service, kinds), None)

    def _in_code(self, service: Service, kinds: Collection[FactKind]) -> Iterator[str]:
        home = service.repo_id
        for repo_id in sorted({home, *(run.repo_id for run in service.workloads)}):
            if repo_id in self._stale:
                yield f"'{repo_id}' {self._stale[repo_id]}"
            for gap in self._gaps[repo_id]:
                is_own = repo_id == home and self._may_run(service, gap.file)
                if gap.kind == "unread_deployment" or (is_own and gap.could_hide(kinds)):
                    yield _reason(gap)
        for call in self._unresolved[home] if set(kinds).intersection(REQUEST_KINDS) else ():
            if self._may_run(service, call.file):
                yield f"the call at {call.file}:{call.line} leads to no known service"
        if not self._code.files_of(service):
            yield f"{service.name} has no code that is read"

    def _may_run(self, service: Service, path: str) -> bool:
        return service in self._code.directory.services_of(service.repo_id, path)

    def about_service_of(self, component: Entity) -> str | None:
        """Why an entry may have a service that the map does not show."""
        if self._code.organisation.is_limited:
            return "this token sees only some repositories"
        for repo_id, reason in self._stale.items():
            return f"'{repo_id}' {reason}"
        for gap in self._gaps[component.repo_id]:
            is_beside = parent(component.entry.file) in upwards(parent(gap.file))
            is_in_no_service = not self._code.directory.services_at(component.repo_id, gap.file)
            if gap.kind == "unread_deployment" or (is_beside and is_in_no_service):
                return _reason(gap)
        return None

    def about_entries(self) -> str | None:
        """Why the catalog may have an entry that was not read."""
        if self._code.organisation.is_limited:
            return "this token sees only some repositories"
        return next((_reason(gap) for _, gap in self.unread_catalogs), None)


def _reason(gap: Gap) -> str:
    return f"{gap.place}: {gap.message}"
