"""What a held guard does in place of a stop: it tells the agent and the user, once in a session."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from recall_core.base.events import Reply
from recall_core.base.text import shorten
from recall_core.contexts.hook import HookContext
from recall_core.features.guards.lookup import Breach
from recall_core.features.guards.messages import MAX_PART_LENGTH, MAX_QUOTED, MAX_RULE_LENGTH
from recall_core.memories.frame import as_text, framed


def warn(breaches: Sequence[Breach], context: HookContext) -> Reply | None:
    """Return a warning about those of the rules that the session has not been warned of."""
    by_rule = {each.memory.id: each for each in breaches}
    fresh = [each for each in by_rule.values() if not context.session.get(_key(each))][:MAX_QUOTED]
    if not fresh:
        return None
    for each in fresh:
        context.after_delivery(partial(context.session.set, _key(each), True))
    context.note_delivery([each.memory for each in fresh], "warned")
    first, part = fresh[0].memory, as_text(shorten(fresh[0].part, MAX_PART_LENGTH)).replace("`", "'")
    rules = framed(*(f'- "{as_text(shorten(each.memory.text, MAX_RULE_LENGTH))}"' for each in fresh))
    text = shorten(first.text, MAX_PART_LENGTH)
    return Reply(
        context=f"Recall let `{part}` through, but it may go against the user's rule:\n{rules}",
        notice=f'Recall: `{part}` may go against rule {first.short_id}, "{text}". '
        f"Its guard only warns until you decide in `recall review` (arm it: recall keep {first.short_id}).",
    )


def _key(breach: Breach) -> str:
    return f"warned of {breach.memory.id}"
