"""The judges. Each kind of rule names its own, in spec/rules.py.

A judge of edges yields a `Finding` for each violation that a search suggests, and `Absence` claims
that together cover the rest of its rule; the solver has to confirm both. Any other judge puts each
fact to the solver itself.
"""

from collections.abc import Callable
from importlib import import_module
from typing import cast

from archproof.policy.findings import Outcome
from archproof.policy.reader import View
from archproof.spec.rules import Rule

Judge = Callable[[Rule, View], Outcome]


def load_judge(name: str) -> Judge:
    """Loads "module" or "module.function" on first use, since a spec needs few of the judges."""
    module, _, function = name.partition(".")
    return cast(Judge, getattr(import_module(f"{__name__}.{module}"), function or "judge"))
