"""What becomes of the plugins' answers at the end of a turn: the agent is sent back, or the user is told."""

from __future__ import annotations

from functools import partial
from typing import TypeGuard

from recall_core.base.events import Event, Reply, SessionEnd
from recall_core.base.runtime import HookCall
from recall_core.base.text import one_line, storable
from recall_core.base.turns import SEND_BACK_OPENING
from recall_core.contexts.hook import HookContext
from recall_core.journal import notices

HOOK = "before_turn_end"
MAX_SEND_BACKS = 2

_RESTATE = "Only your last message is shown, so end by giving your whole answer again."
_LEFT_OVER_KEY = "left over from the last turn"


def is_reviewed(event: Event) -> TypeGuard[SessionEnd]:
    """True if the main agent has finished its turn by itself, with nothing still running."""
    return (
        isinstance(event, SessionEnd)
        and event.reason == "turn"
        and not (event.subagent or event.is_cut_short or event.has_background_work)
    )


class TurnEnd:
    """The end of one turn, which plugins may object to."""

    def __init__(self, event: SessionEnd, context: HookContext, call: HookCall) -> None:
        self.event, self.context, self._call = event, context, call
        self.answers: list[Reply] = []
        self.is_sent_back = False

    def settle(self) -> Reply:
        """Return the one reply for the host. What the host cannot pass on is kept for later."""
        reason = storable("\n".join(answer.stop for answer in self.answers if answer.stop))
        if reason and self._claim_send_back():
            self.is_sent_back = True
            notice = " ".join(answer.notice for answer in self.answers)
            return Reply(stop=self._send_back(reason), notice=self._if_shown(notice))
        lines = (answer.notice or answer.stop.strip().partition("\n")[0] for answer in self.answers)
        notice = one_line(storable(" ".join(lines)))
        if reason or notice:
            self.context.after_delivery(partial(self._keep, reason, notice))
        return Reply(notice=self._if_shown(notice))

    def _claim_send_back(self) -> bool:
        """Count a send-back and return True, if the host allows one and the turn has one left."""
        if not self.context.runtime.can_continue(self._call):
            return False
        # The count is 0 if it cannot be written, and the agent could then be sent back for ever.
        return 0 < self.context.session.increment(f"sent back in {self.context.turn}") <= MAX_SEND_BACKS

    def _send_back(self, reason: str) -> str:
        runtime = self.context.runtime
        closing = _RESTATE if runtime.prints_only_last_answer(self._call) else ""
        room = runtime.capabilities.context_limit - len(f"{SEND_BACK_OPENING}\n\n{closing}")
        return f"{SEND_BACK_OPENING}\n{_clipped(reason, room)}\n{closing}".rstrip()

    def _if_shown(self, notice: str) -> str:
        return notice if self.context.runtime.shows_notice(self._call) else ""

    def _keep(self, reason: str, notice: str) -> None:
        """Keep the reason for the agent's next prompt, and the notice too if the user has not seen it."""
        from recall_core.redaction import redact  # Most turns leave nothing over.

        context, runtime = self.context, self.context.runtime
        parts = [f"Your last turn ended with this left undone:\n{reason}"] if reason else []
        if runtime.prints_only_last_answer(self._call):
            # The session may never have another prompt, so the project's next one shows it.
            notices.post(context.home, runtime.name, self.event.session, context.project, redact(notice))
        elif not runtime.shows_notice(self._call):
            parts.insert(0, f"Tell the user, who cannot see this: {notice}")
        if parts:
            # The rest of the room is for the rules that go with that prompt.
            room = runtime.capabilities.context_limit // 2
            context.session.set(_LEFT_OVER_KEY, _clipped(redact("\n".join(parts)), room))


def left_over(context: HookContext) -> str:
    """Return, once, what the agent could not be told when its last turn ended."""
    text = str(context.session.get(_LEFT_OVER_KEY, ""))
    if text:
        context.after_delivery(partial(context.session.forget, _LEFT_OVER_KEY))
    return text


def _clipped(text: str, max_bytes: int) -> str:
    return text.encode()[:max_bytes].decode(errors="ignore")
