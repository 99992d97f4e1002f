"""The part of a request that chooses the repositories of a map."""

from pydantic import Field

from archproof.engine.context import RequestContext
from archproof.engine.repositories import current_repository, locate
from archproof.engine.revisions import Revision, revision_at
from archproof.operations.wire.base import Request
from archproof.operations.wire.targets import Name


class SystemRequest(Request):
    roots: list[Name] = Field(
        default_factory=list,
        max_length=5000,
        description="Folders, each of them one repository. The default is the current checkout"
        " or, outside one, all that is indexed.",
    )
    indexed: bool = Field(False, description="Map all that is indexed, even inside a checkout.")

    def revisions(self, context: RequestContext) -> list[Revision]:
        """None stands for all that is indexed."""
        repositories = [locate(context, root=root) for root in dict.fromkeys(self.roots)]
        if not (repositories or self.indexed):
            here = current_repository(context)
            if here and (here.checkout.git or not context.visible_registrations()):
                repositories = [locate(context)]
        return list(map(revision_at, repositories))
