"""The rule kinds that are enforced. A verdict names every other rule as unchecked.

A judge yields a `Finding` for each violation that a search suggests, and `Absence` claims that
together cover the rest of its rule. The solver has to confirm both.
"""

from collections.abc import Callable

from archproof.policy.evidence import View
from archproof.policy.findings import Outcome
from archproof.policy.rules import chains, cycles, flows, interfaces, packages, paths
from archproof.spec.rules import Rule

JUDGES: dict[str, Callable[[Rule, View], Outcome]] = {
    "DenyFlow": flows.judge,
    "Layers": flows.judge,
    "Independent": flows.judge,
    "Only": flows.judge,
    "DenyReach": paths.judge,
    "RequireFlowVia": paths.judge,
    "DenyCycle": cycles.judge,
    "DenyImportChain": chains.judge,
    "DenyPackage": packages.judge,
    "RequirePublic": interfaces.judge,
}
# These are decided when the spec is compiled, and say nothing about code.
DECIDED_BY_COMPILER = frozenset({"RequireContractImplementedBy"})
