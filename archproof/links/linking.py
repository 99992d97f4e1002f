"""Chooses, among the endpoints that fit a call, those that it is meant for.

The caller's own system is searched first, as if nothing else were indexed. A repository outside it
can only add a link, by an exact name that nothing in the system has.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from archproof.links import hosts, services, topics
from archproof.links.directory import Service
from archproof.links.hosts import CalledName
from archproof.links.operational import is_operational
from archproof.links.resolution import HostResolver
from archproof.links.roles import contract_between, is_implemented_nearby
from archproof.links.routes import Fit, fit, without_format
from archproof.links.services import NameMatch, Relation, Spelling
from archproof.links.systems import Distance
from archproof.links.values import ANSWERED_BY, Basis, Link, Profile, Site
from archproof.model.fact_data import EndpointData
from archproof.model.facts import Confidence


class _AllRoutesNeededError(Exception):
    """No name has decided where a call goes, so a route of any repository could."""


class _Candidate(NamedTuple):
    site: Site
    fit: Fit
    distance: Distance
    contract: str | None
    doubt: str | None = None


def fit_of(call: Site, served: Site) -> Fit | None:
    if ANSWERED_BY.get(call.fact.kind) != served.fact.kind:
        return None
    client, server = (site.fact.data_of(EndpointData).framework for site in (call, served))
    if server == "websocket" and client not in (None, server):
        return None  # It may take any path, but answers no plain request.
    if call.fact.kind == "publishes_topic" and not topics.delivers(call, served):
        return None
    address, route = call.address, served.fact.data_of(EndpointData)
    found = fit(address, served.address, route.ignores_case)
    if found is None and route.takes_format:
        bare = address._replace(name=without_format(address.name))
        return fit(bare, served.address, route.ignores_case)
    return found


def link(call: Site, offered: Iterable[Site], resolver: HostResolver) -> list[Link]:
    """Links one call: by a contract, the deployment, the name of its host, or else its path."""
    return _Linker(call, resolver).links(offered)


def link_by_name(call: Site, offered: Iterable[Site], resolver: HostResolver) -> list[Link] | None:
    """What `link` gives, or None if the routes of the `named_providers` do not decide that."""
    try:
        return _Linker(call, resolver, sees_all=False).links(offered)
    except _AllRoutesNeededError:
        return None


def deployed_targets(call: Site, resolver: HostResolver) -> list[Service]:
    """The services to which a deployment or a setting leads the call."""
    targets = (
        resolved.service
        for caller in resolver.directory.services_of(call.repo_id, call.placed.file)
        for destination in resolver.destinations(call, caller)
        for resolved in destination.answered_by
        if resolved.is_exact and (resolved.evidence or destination.evidence)
    )
    return list(dict.fromkeys(targets))


def link_into(
    target: Service, call: Site, offered: Iterable[Site], resolver: HostResolver
) -> list[Link]:
    """Links a call that is known to arrive at this service."""
    return _Linker(call, resolver).links_into(target, offered)


class _Linker:
    def __init__(self, call: Site, resolver: HostResolver, sees_all: bool = True) -> None:
        self._call, self._resolver, self._sees_all = call, resolver, sees_all
        self._repositories = resolver.directory.repositories
        self._profile = self._repositories.profile(call.repo_id)
        is_topic = call.address.kind == "topic"  # its setting holds the topic, and no host
        self._names = [] if is_topic else hosts.called_names(call.fact, self._profile.names)

    def links(self, offered: Iterable[Site]) -> list[Link]:
        candidates = self._best_of_each_party(offered)
        inside = [candidate for candidate in candidates if candidate.distance < Distance.OUTSIDE]
        outside = [candidate for candidate in candidates if candidate.distance == Distance.OUTSIDE]
        if self._call.address.kind == "topic":  # every subscriber gets the message
            if any(s.distance == Distance.OTHER_SYSTEM for s in inside) and self._has_own_broker():
                inside = _on_our_broker(inside)
            subscribers = [*inside, *filter(self._shares_only_contract, outside)]
            return [self._link_to(s, "contract" if s.contract else "name") for s in subscribers]
        links = self._within_system(inside)
        if all(link.basis not in ("contract", "host") and link.doubt for link in links):
            links += self._beyond_system(outside)
        return links

    def links_into(self, target: Service, offered: Iterable[Site]) -> list[Link]:
        own = (site for site in offered if site.repo_id == target.repo_id)
        links = self._into(target, self._best_of_each_party(own))
        return [link._replace(basis="contract") if link.contract else link for link in links]

    def _has_own_broker(self) -> bool:
        """Without one in the publisher's deployment, two systems most likely share a broker."""
        call, directory = self._call, self._resolver.directory
        publishers = directory.services_of(call.repo_id, call.placed.file)
        return any(
            other.kind == "broker" and deployment in other.deployments
            for publisher in publishers
            for deployment in publisher.deployments
            for other in directory.services_in(deployment[0])
        )

    def _best_of_each_party(self, offered: Iterable[Site]) -> list[_Candidate]:
        """One service hands a request to one handler: the one that fits most closely."""
        call, repositories = self._call, self._repositories
        best: dict[object, tuple[Site, Fit]] = {}
        for site in sorted(offered, key=lambda site: site.order):
            closeness = fit_of(call, site)
            if closeness is None:
                continue
            # One component may hold several services, and the host may name any of them.
            project = services.project_of(site.placed.file, repositories.profile(site.repo_id))
            party = site if site.fact.protocol == "topic" else (site.party, project)
            if party not in best or closeness > best[party][1]:
                best[party] = site, closeness
        return [
            _Candidate(
                site,
                closeness,
                self._resolver.directory.distance(call.repo_id, site.repo_id),
                contract_between(call, site, repositories),
            )
            for site, closeness in best.values()
        ]

    def _within_system(self, candidates: list[_Candidate]) -> list[Link]:
        if declared := [candidate for candidate in candidates if candidate.contract]:
            return self._by_contract(self._named(declared) or _nearest(declared))
        deployed = deployed_targets(self._call, self._resolver)
        mocks = [target for target in deployed if target.is_mock]
        to_mocks = [link for mock in mocks for link in self._into(mock, candidates)]
        mocked = {link.callee for link in to_mocks}
        real = [target for target in deployed if target not in mocks]
        return to_mocks + self._to_providers(real, [c for c in candidates if c.site not in mocked])

    def _by_contract(self, declared: list[_Candidate]) -> list[Link]:
        """A component that consumes a contract may also call someone else's API of that shape."""
        call = self._call
        is_strange = hosts.is_outside(call.fact, self._profile.names)
        if is_strange and not (self._named(declared) or deployed_targets(call, self._resolver)):
            doubt = f"only the contract fits, and {self._target()} may be someone else's"
            declared = [candidate._replace(doubt=doubt) for candidate in declared]
        return self._chosen(declared, "contract")

    def _to_providers(self, deployed: list[Service], candidates: list[_Candidate]) -> list[Link]:
        if links := [link for target in deployed for link in self._into(target, candidates)]:
            if self._keeps_undeployed_default():
                links += self._chosen(self._named(candidates, self._sees_all), "host")
            return list(dict.fromkeys(links))
        if named := self._named(candidates, self._sees_all):
            return self._chosen(named, "host")
        if deployed and not any(
            target.application or target.kind == "gateway" for target in deployed
        ):
            if all(image.product for image in deployed):
                return []  # It goes to a well-known product.
            candidates = [c for c in candidates if any(self._may_be(c, t) for t in deployed)]
        if not (self._sees_all or (is_operational(self._call.address) and self._target())):
            raise _AllRoutesNeededError
        if self._call.address.kind != "http":
            return self._by_address(candidates, "name")
        ours = (candidate for candidate in candidates if candidate.distance < Distance.OTHER_SYSTEM)
        possible = filter(None, map(self._judged_by_path, ours))
        fitting = list(possible)
        own = list(filter(self._is_own_server, fitting))
        return self._by_address(_most_specific(own or fitting), "path")

    def _is_own_server(self, candidate: _Candidate) -> bool:
        """A page sends a request without a host to its own server, however well others fit."""
        call, served, closeness = self._call, candidate.site, candidate.fit
        if not hosts.is_relative(call.fact) or served.party != call.party:
            return False
        projects = {services.project_of(end.placed.file, self._profile) for end in (call, served)}
        # A catch-all may be a proxy, or may serve the page itself.
        return len(projects) == 1 and closeness.is_whole and not closeness.is_vague

    def _keeps_undeployed_default(self) -> bool:
        """Whether some way to run the caller leaves its code's host, which no workload has."""
        call, resolver = self._call, self._resolver
        return hosts.host_of(call.fact) is not None and any(
            not (destination.evidence or any(r.evidence for r in destination.answered_by))
            for caller in resolver.directory.services_of(call.repo_id, call.placed.file)
            for destination in resolver.destinations(call, caller)
        )

    def _may_be(self, candidate: _Candidate, image: Service) -> bool:
        """An image may be built from any source that its deployment does not run as another."""
        site = candidate.site
        runners = self._resolver.directory.services_at(site.repo_id, site.placed.file)
        is_another = any(runner.deployments & image.deployments for runner in runners)
        return not (image.product or is_another)

    def _into(self, target: Service, candidates: list[_Candidate]) -> list[Link]:
        """Links to the target's own routes, or else to those of code that it may share."""
        directory = self._resolver.directory
        for services_by_file in (directory.services_at, directory.services_of):
            if inside := [
                candidate
                for candidate in candidates
                if target in services_by_file(candidate.site.repo_id, candidate.site.placed.file)
            ]:
                # One image may hold several programs, of which the host may name one.
                return self._chosen(self._named(inside) or inside, "host")
        return []

    def _named(self, candidates: list[_Candidate], are_all: bool = True) -> list[_Candidate]:
        """The candidates that fit best the first of the call's names that fits any."""
        for called in self._names:
            if called.is_generic and not are_all:
                raise _AllRoutesNeededError
            exact_distance = self._distance_to_name(called.name)
            if matches := self._matches(called, candidates, exact_distance):
                best = min(match for match, _ in matches)
                named = [candidate for match, candidate in matches if match == best]
                if best.spelling < Spelling.INNER:
                    return named
                if named := list(
                    filter(None, (self._named_by_part(candidate, called) for candidate in named))
                ):
                    return named
            if called.is_host and exact_distance < Distance.OUTSIDE:
                break
        return []

    def _matches(
        self, called: CalledName, candidates: list[_Candidate], exact_distance: Distance
    ) -> list[tuple[NameMatch, _Candidate]]:
        """`exact_distance` says how far the nearest service with exactly this name is."""
        # A setting such as API_URL is too common a name to lead past a nearer provider.
        is_weak = called.is_generic and not called.is_host
        matches = []
        for candidate in _nearest(candidates) if is_weak else candidates:
            profile = self._repositories.profile(candidate.site.repo_id)
            match = services.name_match(
                called, self._call, candidate.site, profile, candidate.distance
            )
            if candidate.distance == Distance.OTHER_SYSTEM and (
                called.is_generic
                or (
                    match
                    and match.spelling != Spelling.EXACT
                    and not self._may_mean(called, profile)
                )
            ):
                continue
            # If `orders-api` exists, it is not another spelling of `orders-service`.
            if match and (match.spelling == Spelling.EXACT or candidate.distance < exact_distance):
                matches.append((match, candidate))
        whole_services = (match for match, _ in matches if match.spelling < Spelling.INNER)
        if all(match.distance > Distance.DECLARED for match in whole_services):
            return matches
        # A project in some other repository does not displace what the spec declares.
        return [
            (match, candidate)
            for match, candidate in matches
            if candidate.distance <= Distance.DECLARED or self._is_repository(candidate, called)
        ]

    def _may_mean(self, called: CalledName, apart: Profile) -> bool:
        """Whether it loosely names a whole repository, and nothing in the caller's own system."""
        distance, loose = self._resolver.directory.distance, hosts.loose_name(called.name)
        whole = (hosts.loose_name(service.name) for service in apart.services if not service.folder)
        return loose in whole and all(
            distance(self._call.repo_id, repo_id) >= Distance.OTHER_SYSTEM
            for repo_id in self._repositories.with_service(loose)
        )

    def _is_repository(self, candidate: _Candidate, called: CalledName) -> bool:
        profile = self._repositories.profile(candidate.site.repo_id)
        return services.is_repository_name(called.name, profile)

    def _named_by_part(self, candidate: _Candidate, called: CalledName) -> _Candidate | None:
        """A package `billing` in the caller's application may be a client of that service."""
        if self._relation(candidate) != Relation.SAME:
            return candidate
        if not services.is_in_application(candidate.site, self._profile) or called.is_generic:
            return candidate
        if is_operational(self._call.address):
            return None
        return candidate._replace(doubt=f"{called.written} names only a part of this service")

    def _distance_to_name(self, name: str) -> Distance:
        """How far the nearest program or repository with exactly this name is."""
        distances = [Distance.OUTSIDE]
        for repo_id in self._repositories.with_service(hosts.loose_name(name)):
            profile = self._repositories.profile(repo_id)
            distance = self._resolver.directory.distance(self._call.repo_id, repo_id)
            folders = {service.folder for service in profile.services if service.name == name}
            if folders.intersection(["", *profile.applications]):
                distances.append(distance)
        return min(distances)

    def _has_in_system(self, repo_ids: Iterable[str]) -> bool:
        caller = self._call.repo_id
        return any(self._repositories.distance(caller, r) < Distance.OUTSIDE for r in repo_ids)

    def _target(self) -> str | None:
        """The host or the setting by which the call names a service."""
        settings = (name.written for name in self._names if not name.is_generic)
        return hosts.host_of(self._call.fact) or next(settings, None)

    def _judged_by_path(self, candidate: _Candidate) -> _Candidate | None:
        """The candidate with any doubt about it, or None if the call's host rules it out."""
        call, host = self._call, hosts.host_of(self._call.fact)
        doubt = None
        if target := self._target():
            relation = self._relation(candidate)
            is_common = is_operational(call.address)
            if is_common and candidate.distance != Distance.SAME_REPOSITORY:
                return None
            is_taken = host and self._has_in_system(
                self._repositories.with_service(hosts.loose_name(host.partition(".")[0]))
            )
            if host and self._is_another_host(host, candidate):
                return None
            if is_common and (is_taken or relation != Relation.SEPARATE):
                return None
            if hosts.is_outside(call.fact, self._profile.names):
                doubt = f"{target} may be someone else's"
            elif is_taken:
                doubt = f"{target} is the name of another service"
            elif is_common or relation != Relation.SEPARATE:
                doubt = f"{target} may name another service"
        if candidate.fit.is_vague:
            doubt = doubt or f"{candidate.site.address.name} is a common one"
        return candidate._replace(doubt=doubt and f"only the path fits, and {doubt}")

    def _is_another_host(self, host: str, candidate: _Candidate) -> bool:
        """Whether the candidate is the caller's own route, which this host does not lead to."""
        relation = self._relation(candidate)
        # A host such as `backend` or `www` may be a name of any service, also of the caller.
        if relation == Relation.SEPARATE or any(n.is_host and n.is_generic for n in self._names):
            return False
        # One package may hold a browser's code too, which calls its server by a public host.
        return relation == Relation.SAME or (
            hosts.is_private(host)
            and services.is_one_package(self._call, candidate.site, self._profile)
        )

    def _by_address(self, candidates: list[_Candidate], basis: Basis) -> list[Link]:
        """The nearest providers, for a call that names none."""
        nearest = _nearest(candidates)
        links = self._chosen(nearest, basis)
        is_here = bool(nearest) and nearest[0].distance == Distance.SAME_REPOSITORY
        if is_here and not hosts.is_relative(self._call.fact):
            # A gateway serves the very paths that it calls, so its own routes hide no provider.
            doubt = f"{nearest[0].site.label}, in the caller's own repository, fits too"
            others = _nearest([candidate for candidate in candidates if candidate not in nearest])
            links += self._chosen([other._replace(doubt=doubt) for other in others], basis)
        return links

    def _beyond_system(self, candidates: list[_Candidate]) -> list[Link]:
        """Only a contract's name, or that of a whole repository, means the same in two systems."""
        if declared := list(filter(self._shares_only_contract, candidates)):
            return self._by_contract(self._nearest_to_check(declared))
        host = next((name for name in self._names if name.is_host and not name.is_generic), None)
        if not host or self._has_in_system(
            self._repositories.with_service(hosts.loose_name(host.name))
        ):
            return []
        named = [candidate for candidate in candidates if self._is_repository(candidate, host)]
        return self._chosen(self._nearest_to_check(named), "host")

    def _nearest_to_check(self, candidates: list[_Candidate]) -> list[_Candidate]:
        """Prefers the checked repository, so that a namesake makes no link to it uncertain."""
        checked = self._repositories.checked
        return [
            candidate for candidate in candidates if candidate.site.repo_id == checked
        ] or candidates

    def _shares_only_contract(self, candidate: _Candidate) -> bool:
        """Whether a contract joins the ends, and the consumer's system does not implement it."""
        contract, ends = candidate.contract, (self._call, candidate.site)
        return bool(contract and not is_implemented_nearby(contract, *ends, self._repositories))

    def _relation(self, candidate: _Candidate) -> Relation:
        return services.relation(self._call, candidate.site, self._profile)

    def _chosen(self, candidates: Sequence[_Candidate], basis: Basis) -> list[Link]:
        """One link for each party. If there are several, none of them is certain."""
        parties: dict[object, _Candidate] = {}
        for candidate in sorted(candidates, key=lambda candidate: candidate.fit, reverse=True):
            site = candidate.site
            project = services.project_of(
                site.placed.file, self._repositories.profile(site.repo_id)
            )
            parties.setdefault((site.label, project), candidate)
        chosen = sorted(parties.values(), key=lambda candidate: candidate.site.order)
        # A route whose file is in two components is still one provider.
        files = {candidate.site.file for candidate in chosen}
        labels = tuple(dict.fromkeys(candidate.site.label for candidate in chosen))
        if len(files) < 2 or len(labels) < 2:
            return [self._link_to(candidate, basis) for candidate in chosen]
        doubt = f"{len(labels)} providers fit: {', '.join(labels)}"
        return [
            self._link_to(candidate._replace(doubt=doubt), basis, labels) for candidate in chosen
        ]

    def _link_to(self, candidate: _Candidate, basis: Basis, rivals: tuple[str, ...] = ()) -> Link:
        call, served, doubt = self._call, candidate.site, candidate.doubt
        # A base URL without a value may hide a prefix, but not if its setting leads to a provider
        # that serves the very path.
        is_confirmed = basis in ("host", "contract") and candidate.fit.is_whole
        is_confirmed &= (
            call.fact.data_of(EndpointData).setting is not None and not candidate.fit.is_vague
        )
        for end in (served,) if is_confirmed else (call, served):
            if end.fact.confidence != "definite":
                doubt = doubt or f"{end.where} could not be read with certainty"
        confidence: Confidence = "probable" if doubt else "definite"
        kind = call.address.kind
        return Link(kind, call, served, basis, confidence, candidate.contract, doubt, rivals)


def _nearest(candidates: list[_Candidate]) -> list[_Candidate]:
    least = min((candidate.distance for candidate in candidates), default=None)
    return [candidate for candidate in candidates if candidate.distance == least]


def _on_our_broker(subscribers: list[_Candidate]) -> list[_Candidate]:
    """Another system is not on this one's broker, unless nobody here takes the message."""
    ours = [s for s in subscribers if s.distance < Distance.OTHER_SYSTEM or s.contract]
    doubt = "the subscriber is deployed with another system"
    return ours or [subscriber._replace(doubt=doubt) for subscriber in subscribers]


def _most_specific(candidates: list[_Candidate]) -> list[_Candidate]:
    """Drops the routes that fit nearly any path, unless there is no other."""
    sharp = [candidate for candidate in candidates if not candidate.fit.is_vague]
    whole = [candidate for candidate in sharp if candidate.fit.is_whole]
    # A vague route of another repository would link every site to every other.
    return (
        whole
        or sharp
        or [candidate for candidate in candidates if candidate.distance == Distance.SAME_REPOSITORY]
    )
