"""Writing one hook call's events to the journal, from which the worker learns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count

from recall_core import journal
from recall_core.base import clock, turns
from recall_core.base.errors import StoreError
from recall_core.base.events import BeforeTool, Event, Outcome, Prompt, SessionEnd, SessionStart
from recall_core.base.home import Home
from recall_core.contexts.hook import HookContext
from recall_core.journal.abridge import abridged
from recall_core.store import projects


class Recorder:
    """The journal entries of one call. They are named after its id, so a repeated call adds none."""

    def __init__(self, home: Home, runtime: str, call_id: str, report: Callable[[str], None]) -> None:
        self._home, self._runtime, self._report = home, runtime, report
        self._entry_ids = (f"{call_id}{number:02d}" for number in count())
        #: How many of the entries written so far need a worker at once.
        self.urgent_entries = 0
        #: What to tell the user if their prompt could not be written.
        self.warning = ""

    def record(self, event: Event, context: HookContext) -> None:
        """Journal the event if the worker needs it at once, and note it in the session's state."""
        if _needs_worker(event, context):
            self._append(event, context, (), 0, can_wait=False)
        if isinstance(event, Prompt):
            turns.note_prompt(context.session, event)
            if may_be_decision(event) and not self.warning:
                from recall_core.hook import decision

                decision.note_journalled(event, context)
        elif isinstance(event, SessionEnd):
            turns.note_end(context.session, event)

    def record_after_reply(self, events: Sequence[tuple[Event, HookContext]], sent_bytes: int) -> None:
        """Journal each tool call, and what the reply delivered."""
        for event, context in events:
            if isinstance(event, BeforeTool | Outcome):
                can_wait = not context.is_urgent
                self._append(abridged(event), context, context.deliveries, sent_bytes, can_wait=can_wait)
            elif isinstance(event, SessionStart) and context.is_urgent:
                self._append(event, context, context.deliveries, sent_bytes, can_wait=False)
            elif context.deliveries or sent_bytes:
                # `record` has dealt with the event itself, so a bare `Event` carries the deliveries.
                bare_event = Event.from_dict(event.as_dict())
                self._append(bare_event, context, context.deliveries, sent_bytes, can_wait=True)
            sent_bytes = 0  # One reply answers all the events, so its size is counted once.

    def _append(
        self,
        event: Event,
        context: HookContext,
        deliveries: Sequence[Sequence[str]],
        sent_bytes: int,
        *,
        can_wait: bool,
    ) -> None:
        entry = journal.Entry(
            at=clock.now(),
            runtime=self._runtime,
            project=context.project,
            settings=context.settings,
            event=event,
            deliveries=deliveries,
            sent_bytes=sent_bytes,
            details={} if type(event) is Event else context.details,  # No plugin hears of a bare one.
        )
        try:
            journal.append(self._home, entry, next(self._entry_ids), can_wait=can_wait)
        except OSError as error:  # Rules can still be delivered from a full or read-only disk.
            self._report(f"Could not write to the journal: {error}")
            if isinstance(event, Prompt) and event.author == "person":
                self.warning = f"Recall cannot learn from this prompt: {error.strerror}. See `recall doctor`."
            return
        if not can_wait:
            self.urgent_entries += 1


def may_be_decision(prompt: Prompt) -> bool:
    """True if the prompt starts with "recall". Other prompts need not import `decision`."""
    return prompt.text.lstrip("` \t\r\n\xa0")[:6].lower() == "recall"


def _needs_worker(event: Event, context: HookContext) -> bool:
    if isinstance(event, Prompt):
        # A machine's prompt is recorded too, since the transcript may show it as typed by the user.
        return bool(event.text.strip())
    if isinstance(event, SessionEnd):
        return bool(context.details) or context.plugins.implements("on_session_end")
    return isinstance(event, SessionStart) and _project_has_moved(context)


def _project_has_moved(context: HookContext) -> bool:
    """True if the store knows the project, but not its present folder or remote."""
    try:
        stored = projects.find(context.store, context.project)
        return stored is not None and not projects.is_up_to_date(context.store, stored, context.project)
    except StoreError:
        return False
