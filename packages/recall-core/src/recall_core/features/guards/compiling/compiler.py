"""Having a model write the guards of one batch of rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.features.guards.proving.proof import proven

if TYPE_CHECKING:
    from recall_core.llm.model import Model

RULES_PER_CALL = 6


def compile_rules(model: Model, project: Project, rules: Sequence[Memory]) -> dict[str, Any]:
    """Return, by a rule's id, the answer to store, or None for no guard. A missing rule still waits."""
    from recall_core.features.guards.compiling.question import WRITE_GUARDS  # loads pydantic
    from recall_core.llm.questions import numbered

    if (answer := model.ask(WRITE_GUARDS, numbered(rules))) is None:
        return {}
    written = {each.number: proven(each) for each in answer.guarded}
    return {rule.id: written.get(number) for number, rule in enumerate(rules, 1)}
