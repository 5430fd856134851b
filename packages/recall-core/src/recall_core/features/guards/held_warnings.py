"""What a held guard does in place of a stop: it tells the agent and the user, once in a session."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from recall_core.base.events import Reply
from recall_core.contexts.hook import HookContext
from recall_core.features.guards import messages
from recall_core.features.guards.lookup import Breach


def warn(breaches: Sequence[Breach], context: HookContext) -> Reply | None:
    """Return a warning about those of the rules that the session has not been warned of."""
    by_rule = {each.memory.id: each for each in breaches}
    fresh = [each for each in by_rule.values() if not context.session.get(_key(each))][: messages.MAX_QUOTED]
    if not fresh:
        return None
    for each in fresh:
        context.after_delivery(partial(context.session.set, _key(each), True))
    context.note_delivery([each.memory for each in fresh], "warned")
    return messages.held_warning(fresh)


def _key(breach: Breach) -> str:
    return f"warned of {breach.memory.id}"
