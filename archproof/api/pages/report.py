"""The whole review as one HTML file."""

from archproof.api.pages import views
from archproof.api.pages.addresses import InOneFile
from archproof.api.pages.rendering import render
from archproof.engine.host import Host
from archproof.model.errors import ArchproofError
from archproof.operations.review import ReviewRequest, org_review


def report(host: Host, repo_ids: list[str] | None = None) -> str:
    review = org_review(ReviewRequest(repo_ids=repo_ids, details=True), host)
    if not review.repositories:
        message = "there is nothing to review: run this beside a spec, or `archproof index` first"
        raise ArchproofError("unknown_repository", message)
    names = sorted({name for each in review.repositories for name in each.contracts})
    contracts = [views.contract(host, {"id": name})["contract"] for name in names]
    return render("report", InOneFile(), review=review, contracts=contracts)
