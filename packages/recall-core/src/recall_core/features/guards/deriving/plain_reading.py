"""The guards that a rule's own words give, with no model."""

from __future__ import annotations

from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.features.guards.plain import compile_rule
from recall_core.memories.scopes import gist


def plain_guards(rule: Memory) -> list[Guard]:
    """Return them before any proof."""
    # The scope is applied to the rule as a whole. But "in dist/, edit nothing" needs its words to compile.
    guards = compile_rule(said := gist(rule))
    return guards if guards or said == rule.text else compile_rule(rule.text)
