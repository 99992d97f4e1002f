"""The whole review as one HTML file."""

from archproof.api.pages import views
from archproof.api.pages.addresses import InOneFile
from archproof.api.pages.rendering import render
from archproof.engine.context import RequestContext
from archproof.engine.retrying import retried_if_outdated
from archproof.model.errors import ArchproofError
from archproof.operations.review import ReviewRequest, org_review


@retried_if_outdated
def report(context: RequestContext, repo_ids: list[str] | None = None) -> str:
    review = org_review(ReviewRequest(repo_ids=repo_ids, details=True), context)
    if not review.repositories:
        message = "there is nothing to review: run this beside a spec, or `archproof index` first"
        raise ArchproofError("unknown_repository", message)
    names = sorted({name for repository in review.repositories for name in repository.contracts})
    contracts = [contract for name in names for contract in _contract(context, name)]
    return render("report", InOneFile(), review=review, contracts=contracts)


def _contract(context: RequestContext, name: str) -> list[object]:
    try:
        return [views.contract(context, {"id": name})["contract"]]
    except ArchproofError as error:
        if error.code != "unknown_contract":
            raise
        return []  # a folder's spec is reviewed as it is on disk, and this is not indexed yet
