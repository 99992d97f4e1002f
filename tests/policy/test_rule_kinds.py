"""A kind of rule that is only half added fails here."""

import re
from pathlib import Path
from typing import get_args

import pytest

from archproof.model.graph import Outline
from archproof.policy.rules import load_judge
from archproof.policy.rules.flows import bans
from archproof.policy.rules.paths import path_ban
from archproof.spec.compiler import compile_spec
from archproof.spec.entities import Entities
from archproof.spec.rules import KINDS, DenyCycle, ImplicitRule, RuleBody

WHOLE_LANGUAGE = Path(__file__).parents[1] / "spec/whole_language.ag"
SPEC = compile_spec("architecture.ag", lambda _: WHOLE_LANGUAGE.read_bytes())
# Users' waivers and baselines hold these names.
RELEASED_NAMES = """ActionRule BeforeRule DenyClassification DenyCycle DenyDataFlow DenyFlow
DenyFlowWhenData DenyImportChain DenyInject DenyInjectReach DenyJurisdiction DenyLifetime
DenyLifetimeReach DenyPackage DenyReach DenyResolve DenyUnauthenticatedFlow DenyUnencryptedFlow
EnsureAfter Independent Layers Only Permission PermissionRule RequireAuth RequireBefore
RequireContractImplementedBy RequireDataFlowVia RequireDependencyViaInterface RequireFlowVia
RequireOperationIn RequireOperationOnDataIn RequirePrecededBy RequirePublic RequireTouched
RequireValue StateMachine"""


def test_every_body_states_its_kind_and_can_be_written():
    assert set(KINDS) == set(get_args(RuleBody)) - {ImplicitRule}
    assert set(KINDS) == {type(rule.body) for rule in SPEC.rules}


def test_names_are_distinct_and_keep_their_released_spelling():
    names = [kind.name for kind in KINDS.values()]
    assert len(names) == len(set(names))
    assert set(RELEASED_NAMES.split()) <= set(names)


@pytest.mark.parametrize("rule", SPEC.rules, ids=lambda rule: rule.kind)
def test_a_kind_has_a_judge_that_agrees_with_what_it_reads(rule):
    traits = rule.traits
    assert traits.reads == "spec" if traits.judge is None else callable(load_judge(traits.judge))
    entities = Entities(SPEC, Outline({name: name for name in SPEC.components}, {}, set(), [], {}))
    assert bool(list(bans(rule, entities))) == (traits.reads == "flows")
    is_on_paths = path_ban(rule, entities) is not None or isinstance(rule.body, DenyCycle)
    assert is_on_paths == (traits.reads == "paths")


def test_a_sentence_names_every_field_of_its_body():
    sentences = {body: kind.sentence for body, kind in KINDS.items() if kind.sentence}
    assert sentences
    for body, sentence in sentences.items():
        assert set(re.findall(r"\{(\w+)\}", sentence)) == set(body._fields)
