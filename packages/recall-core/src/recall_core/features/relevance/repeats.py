"""What an agent has been sent since its context began, so that it is not sent again too soon."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from recall_core.base.events import BeforeTool, Event

if TYPE_CHECKING:
    from recall_core.contexts.hook import HookContext

#: After either of these, a rule may be shown beside a tool call again.
STRETCH_CALLS = 100
STRETCH_SECONDS = 3600


class Repeats:
    """The memories that an agent has been sent, which grow by all that is in each delivered reply."""

    def __init__(self, event: Event, context: HookContext) -> None:
        self._context, self._session = context, context.session
        self._sent_key, self._beside_key, calls_key = (
            f"{name} {event.subagent or ''}" for name in ("sent", "shown beside calls", "calls")
        )
        self._is_call = isinstance(event, BeforeTool)
        self._calls = self._session.increment(calls_key) if self._is_call else 0
        context.after_delivery(self._note)

    def start_afresh(self) -> None:
        self._session.forget(self._sent_key)
        self._session.forget(self._beside_key)

    def sent(self) -> set[str]:
        """Return the ids of the memories sent in any way, this reply included."""
        return {*self._session.get(self._sent_key, ()), *self._in_this_reply()}

    def lately_beside_calls(self) -> set[str]:
        return {*self._recent(), *self._in_this_reply()}

    def _in_this_reply(self) -> list[str]:
        return [memory_id for memory_id, _ in self._context.deliveries]

    def _recent(self) -> dict[str, tuple[int, float]]:
        return {
            memory_id: (calls, at)
            for memory_id, (calls, at) in self._session.get(self._beside_key, {}).items()
            if self._calls - calls < STRETCH_CALLS and abs(time.time() - at) < STRETCH_SECONDS
        }

    def _note(self) -> None:
        if self._context.deliveries:
            self._session.set(self._sent_key, list(self.sent()))
        beside = [memory_id for memory_id, how in self._context.deliveries if how != "briefing"]
        if self._is_call and beside:
            now = dict.fromkeys(beside, (self._calls, time.time()))
            self._session.set(self._beside_key, self._recent() | now)
