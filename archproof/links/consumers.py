"""Which services run a consumer's line, and who owns them."""

from archproof.links.organisation import Organisation
from archproof.links.system_map.code import SystemCode
from archproof.links.values import Site
from archproof.model.refs import family_of


class Consumers:
    def __init__(self, organisation: Organisation) -> None:
        self._code = SystemCode(organisation, frozenset({"imports"}))

    def fields(self, site: Site) -> dict[str, list[str]]:
        """The owners are the catalog's or those in CODEOWNERS, or else its component's."""
        services = self._code.services_running(site)
        owners = [name for s in services for name in self._code.directory.details(s).owners]
        tree = self._code.organisation.repository(site.repo_id).tree
        component = tree and tree.spec.components.get(family_of(site.placed.subject or ""))
        if not owners and component and component.owner:
            owners.append(component.owner)
        return {"services": [s.name for s in services], "owners": list(dict.fromkeys(owners))}
