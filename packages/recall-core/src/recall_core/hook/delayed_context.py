"""Context that a host would drop at one call, kept for the same agent's next call that takes it."""

from __future__ import annotations

from functools import partial

from recall_core.base.events import Event
from recall_core.contexts.hook import HookContext

# Each text is one line of a log, to which parallel hooks can add.
_LINE_BREAK = "\x1e"


def keep(text: str, event: Event, context: HookContext) -> None:
    def write() -> None:
        from recall_core.redaction import redact  # Few calls keep anything.

        context.session.append(_key(event), [redact(text).replace("\n", _LINE_BREAK)])

    context.after_delivery(write)


def take(event: Event, context: HookContext) -> list[str]:
    """Return, once, what has been kept for this agent."""
    if lines := context.session.lines(_key(event)):
        context.after_delivery(partial(context.session.forget, _key(event)))
    return [line.replace(_LINE_BREAK, "\n") for line in dict.fromkeys(lines)]


def _key(event: Event) -> str:
    return f"delayed context {event.subagent or ''}"
