"""A check for a caller who sees only some repositories. It passes only if the full one does."""

from functools import partial

from archproof.engine.checking import Check, CheckOptions, check
from archproof.engine.context import RequestContext
from archproof.engine.extra_rules import CUSTOM_RULES
from archproof.engine.links.linker import sees_everything
from archproof.engine.revisions import Revision
from archproof.model.errors import ArchproofError, Outdated
from archproof.policy.limited import for_limited_caller
from archproof.policy.verdict import Judgement
from archproof.spec.queries import QUERY_FOLDER


def check_for_caller(context: RequestContext, revision: Revision, options: CheckOptions) -> Check:
    seen = check(context, revision, options)
    if sees_everything(context):
        return seen
    folders = (f"{CUSTOM_RULES}/", f"{QUERY_FOLDER}/")
    overlaid_rules = {p for p in revision.overlaid if p in seen.spec.files or p.startswith(folders)}
    judge_in_full = partial(_judge_in_full, context, seen)
    return seen._replace(
        judgement=for_limited_caller(seen.judgement, judge_in_full, overlaid_rules)
    )


def _judge_in_full(context: RequestContext, seen: Check) -> Judgement | None:
    """Returns None on an error. Its cause may name what is hidden, so it is not passed on."""
    context = context.unlimited()

    def unlimited(revision: Revision) -> Revision:
        repository = revision.repository
        return revision._replace(repository=repository._replace(context=context))

    options = seen.options._replace(base=seen.base and unlimited(seen.base), read_all=False)
    try:
        return check(context, unlimited(seen.revision), options).judgement
    except Outdated as error:
        raise Outdated(error.code, "a repository was indexed again meanwhile; retry") from None
    except ArchproofError:
        return None
