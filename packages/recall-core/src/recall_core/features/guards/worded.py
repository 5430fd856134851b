"""The guards that a rule's own words give, with no model."""

from __future__ import annotations

from collections.abc import Iterable

from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.features.guards.plain import compile_rule
from recall_core.features.guards.proving.proof import fault_of
from recall_core.memories.scopes import gist
from recall_core.redaction import PLACEHOLDER


def compiled(rule: Memory) -> list[Guard]:
    """Return the guards of a rule's plain form, not yet proved."""
    # The scope is applied to the rule as a whole. But "in dist/, edit nothing" needs its words to compile.
    guards = compile_rule(said := gist(rule))
    return list(guards if guards or said == rule.text else compile_rule(rule.text))


def sound(guards: Iterable[Guard], rule: Memory) -> list[Guard]:
    """Return those of the guards that pass their proof."""
    proved = (guard for guard in guards if not fault_of(guard, rule.text))
    # No call has the words that stand for a credential, so such a guard would only seem to enforce the rule.
    return [guard for guard in proved if PLACEHOLDER not in str(guard.as_data())]
