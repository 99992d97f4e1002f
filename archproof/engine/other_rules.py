"""Judges a change by the rules that it is not written against: its base's, and its target's.

Only a diff in which config files differ comes here.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from archproof.engine.config_files import (
    CheckConfig,
    MergeTarget,
    changed_config_files,
    earlier_spec,
    spec_files,
)
from archproof.engine.exemptions import load_exemptions
from archproof.engine.extra_rules import extra_rules, queries_in
from archproof.engine.moved_globs import fitted_to
from archproof.engine.revisions import Revision
from archproof.engine.specs import detectable_technologies
from archproof.model.errors import ArchproofError
from archproof.policy.other_rules import OtherRules
from archproof.policy.verdict import Judgement
from archproof.spec.declarations import Spec

JudgeBy = Callable[[CheckConfig], Judgement]


class Change(NamedTuple):
    revision: Revision
    base: Revision
    config_files: Sequence[str]  # those that it edits
    is_trusted: bool  # it may excuse itself


def judge_by_other_rules(
    own: Judgement, change: Change, target: MergeTarget | None, judge_by: JudgeBy
) -> OtherRules:
    spec = own.reader.entities.spec
    by_target = target and _judge_by_target(change, target, spec, judge_by)
    by_base = None if change.config_files else own
    if change.config_files and (by_target or not change.is_trusted):
        by_base = _judge_by_base(change, spec, judge_by)
    return OtherRules(
        by_base, by_target, target.ref if target else None, change.config_files, change.is_trusted
    )


def _judge_by_base(change: Change, spec: Spec, judge_by: JudgeBy) -> Judgement | None:
    """Returns None if the change adopts archproof, or repairs a base that cannot be checked."""
    revision, base = change.revision, change.base
    try:
        base_spec = _spec_in(base, spec)
    except ArchproofError as error:
        if error.code == "git_failed" and not change.is_trusted:
            raise
        base_spec = spec  # the change's waivers and baseline can still be told from the base's
    if base_spec is None or not base_spec.has_subjects:
        return None
    # To repair the base's waivers or queries is no licence to drop the rules of its spec.
    policy_revision = base if _is_usable(base, base_spec) else revision
    if policy_revision is revision and base_spec.digest == spec.digest:
        return None
    config = CheckConfig(
        policy_revision, fitted_to(base_spec, base.source, revision.source, spec), base_spec
    )
    try:
        return judge_by(config)
    except ArchproofError as error:
        if change.is_trusted:
            return None
        message = "the change edits the rules, and those of the base cannot judge it"
        advice = "If a reviewer agrees with the edit, check with --accept-exceptions"
        raise ArchproofError(error.code, f"{message}: {error.message}\n{advice}") from error


def _judge_by_target(
    change: Change, target: MergeTarget, spec: Spec, judge_by: JudgeBy
) -> Judgement | None:
    """Returns None if the target has the base's rules, or none."""
    revision, base = change.revision, change.base
    tip = Revision.of_commit(revision.repository, target.commit)
    base_spec = None
    with suppress(ArchproofError):
        base_spec = _spec_in(base, spec)
    if not changed_config_files(base, tip, base_spec or spec):
        return None
    try:
        if (target_spec := _spec_in(tip, spec)) is None:
            return None
        for_base = fitted_to(target_spec, tip.source, base.source, base_spec)
        return judge_by(
            CheckConfig(tip, fitted_to(for_base, base.source, revision.source, spec), for_base)
        )
    except ArchproofError as error:
        message = f"the rules of {target.ref} have changed, and cannot judge this branch"
        raise ArchproofError(error.code, f"{message}: {error.message}") from error


def _spec_in(commit: Revision, spec: Spec) -> Spec | None:
    return earlier_spec(commit, spec) if spec_files(commit, spec) else spec


def _is_usable(base: Revision, spec: Spec) -> bool:
    try:
        queries_in(base)
        extra_rules(base, spec)
        load_exemptions(base, base)
        detectable_technologies(base)
    except ArchproofError:
        return False
    return True
