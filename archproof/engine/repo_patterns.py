"""Which repositories a central spec selects by a pattern, such as `github.com/acme/*`.

Whoever writes a pattern must not come to judge other people's code. So a pattern is valid only in a
repository of its own host and owner, and selects only repositories on that host.
"""

from archproof.engine.identity import location_of_entry
from archproof.engine.services import Services
from archproof.model.errors import ArchproofError
from archproof.model.remotes import fits_pattern, location_of, owner_pattern
from archproof.spec.declarations import Spec
from archproof.store.records import Registration


def patterns_of(services: Services, central: Registration, spec: Spec) -> list[str]:
    """Returns the paths of the spec's patterns. Raises if one is not the repository's to write."""
    paths = []
    for repo in spec.repo_patterns:
        wanted, home = location_of(repo.url), location_of_entry(services, central)
        owner = wanted.path.partition("/")[0]
        is_own = (
            home
            and fits_pattern(home.path, owner_pattern(owner))
            and wanted.host in ("", home.host)
        )
        if not is_own:
            origin = f"is {'/'.join(filter(None, home))}" if home else "is not set"
            message = f"{repo.span.file}:{repo.span.line}: only a repository of '{owner}' on the"
            message += f" same host may select {repo.url}, and the origin of this one {origin}"
            raise ArchproofError("invalid_spec", message, repo.span)
        paths.append(wanted.path)
    return paths


def selects(services: Services, central: Registration, entry: Registration) -> bool:
    if not any(fits_pattern(entry.origin_path or "", path) for path in central.declares):
        return False
    home, place = (location_of_entry(services, registration) for registration in (central, entry))
    return bool(home and place and home.host == place.host)
