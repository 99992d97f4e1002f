"""The cheapest set of dependencies to cut, so that a check passes."""
