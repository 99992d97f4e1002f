"""The judge of each rule kind.

A judge of edges yields a `Finding` for each violation that a search suggests, and `Absence` claims
that together cover the rest of its rule; the solver has to confirm both. Any other judge puts each
fact to the solver itself.
"""

from collections.abc import Callable
from importlib import import_module

from archproof.model.violations import RuleNote
from archproof.policy.evidence import View
from archproof.policy.findings import Outcome, Unchecked
from archproof.spec.rules import Rule

Judge = Callable[[Rule, View], Outcome]


def on_the_graph(module: str, function: str = "judge") -> Judge:
    """Its module loads when a rule needs it, since a spec uses few of them."""

    def judge(rule: Rule, view: View) -> Outcome:
        yield from getattr(import_module(f"{__name__}.{module}"), function)(rule, view)

    return judge


def needs_source(module: str, function: str = "judge") -> Judge:
    """A judge that needs the tree itself."""

    def judge(rule: Rule, view: View) -> Outcome:
        if view.evidence.inputs is None:
            yield Unchecked(RuleNote(rule.id, "it needs the repository's files, not just a graph"))
        else:
            yield from on_the_graph(module, function)(rule, view)

    return judge


_BY_JUDGE: dict[Judge, str] = {
    on_the_graph("flows"): "DenyFlow Layers Independent Only",
    on_the_graph(
        "paths"
    ): "DenyReach RequireFlowVia DenyDataFlow RequireDataFlowVia DenyClassification"
    " DenyJurisdiction RequireAuth DenyFlowWhenData",
    on_the_graph("cycles"): "DenyCycle",
    on_the_graph("chains"): "DenyImportChain",
    on_the_graph("packages"): "DenyPackage",
    on_the_graph("interfaces"): "RequirePublic",
    needs_source("conduct", "judge_link"): "DenyUnauthenticatedFlow DenyUnencryptedFlow"
    " RequireDependencyViaInterface",
    needs_source("conduct", "judge_operation"): "RequireOperationIn RequireOperationOnDataIn",
    needs_source("injection"): "DenyInject DenyInjectReach DenyLifetime DenyLifetimeReach",
    needs_source("injection", "judge_resolve"): "DenyResolve",
    needs_source("machines"): "StateMachine",
    needs_source("values"): "RequireValue RequireBefore EnsureAfter",
    needs_source("events"): "RequirePrecededBy",
    needs_source("roles"): "Permission",
    needs_source("workflows"): "ActionRule PermissionRule",
    needs_source("workflow_order"): "BeforeRule",
    needs_source("changes"): "RequireTouched",
}
JUDGES = {kind: judge for judge, kinds in _BY_JUDGE.items() for kind in kinds.split()}
# These are decided when the spec is compiled, and say nothing about code.
DECIDED_BY_COMPILER = frozenset({"RequireContractImplementedBy"})
