"""From a host's payload to its reply: decode, record, ask the plugins, encode."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count

from recall_core import journal
from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.errors import StoreError
from recall_core.base.events import BeforeTool, Event, Outcome, Prompt, Reply, SessionEnd, SessionStart
from recall_core.base.payload import Payload
from recall_core.base.runtime import HookCall, Response
from recall_core.base.sessions import SessionState, session_key
from recall_core.base.text import one_line, storable
from recall_core.contexts.hook import HookContext
from recall_core.journal import notices
from recall_core.journal.abridge import abridged
from recall_core.store import projects

SEPARATOR = "\n\n"
HOOKS: Mapping[type[Event], str] = {
    SessionStart: "on_session_start",
    Prompt: "on_prompt",
    BeforeTool: "before_tool",
    Outcome: "on_outcome",
}


class Dispatch:
    def __init__(
        self,
        recall: Recall,
        runtime: str,
        wiring: str,
        call_id: str,
        payload: Payload,
        report: Callable[[str], None],
    ) -> None:
        self._recall, self._runtime, self._report = recall, recall.runtime(runtime), report
        self._entry_ids = (f"{call_id}{number:02d}" for number in count())
        self._call = HookCall(
            payload=payload,
            environ=recall.environ,
            session_state=lambda session: SessionState(recall.home, runtime, session),
        )
        decoded = [
            (event, HookContext(recall, self._runtime, event, self._runtime.can_ask(self._call)))
            for event in self._runtime.decode(self._call)
            if not (wiring and self._call.session_state(event.session).is_duplicate(repr(event), wiring))
        ]
        self._contexts = [context for _, context in decoded]
        for context in self._contexts[:1]:
            recall.log.host_called(runtime, context.project.root)
        self._store_problems: list[str] = []
        self._unsaved = ""
        #: How many entries that need a worker now have been put in the journal.
        self.recorded = 0
        self._sent_bytes = 0
        self._events = [(event, context) for event, context in decoded if not self._is_paused(context)]
        self._is_starting = any(
            isinstance(event, SessionStart) and event.reason == "start" for event, _ in decoded
        )

    @property
    def lane(self) -> str:
        """Names the session, for the model jobs that it causes."""
        return session_key(self._runtime.name, self._events[0][0].session)

    def record(self) -> None:
        """Journal what the worker needs. This comes before any plugin, so that none can lose it."""
        for event, context in self._events:
            if self._is_for_worker(event, context):
                self._append(event, context, (), 0, can_wait=False)

    def answer(self) -> Response:
        replies = [*self._replies(), *self._warnings()]
        stop = "\n".join(reply.stop for reply in replies if reply.stop)
        reply = Reply(
            context=SEPARATOR.join(reply.context for reply in replies if reply.context),
            notice=one_line(" ".join([*(reply.notice for reply in replies), *self._waiting_notices()])),
            stop=stop,
            ask="" if stop else "\n".join(reply.ask for reply in replies if reply.ask),
        )
        response = Response() if reply == Reply() else self._runtime.encode(self._call, reply)
        self._sent_bytes = len(reply.context.encode()) + len(reply.stop.encode())
        return response if reply.stop else response.replace(exit_code=0)

    def pass_unanswered(self) -> Response:
        """The host has gone on, but plugins must still hear of the event: it may have been a compaction."""
        list(self._replies())
        return Response()

    def finish(self, *, was_delivered: bool, release_host: Callable[[], None] = lambda: None) -> None:
        """The session's next hook may depend on what comes before `release_host`, and on nothing after."""
        may_hang = bool(self._recall.plugins.outside)  # and a stuck action must not lose the call
        if may_hang:
            self._record_the_rest(was_delivered=was_delivered)
        for context in self._contexts if was_delivered else ():
            for action in context.when_delivered:
                with self._recall.plugins.isolated(action.__module__, "after_delivery"):
                    action()
        release_host()
        if not may_hang:
            self._record_the_rest(was_delivered=was_delivered)
        for context in self._contexts:
            context.close()

    def _record_the_rest(self, *, was_delivered: bool) -> None:
        sent = self._sent_bytes if was_delivered else 0
        for event, context in self._events:
            deliveries = context.deliveries if was_delivered else []
            if isinstance(event, BeforeTool | Outcome):
                self._append(abridged(event), context, deliveries, sent, can_wait=not context.is_urgent)
            elif deliveries or sent:
                self._append(Event.from_dict(event.as_dict()), context, deliveries, sent, can_wait=True)
            sent = 0  # one reply answers all of a payload's events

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
            runtime=self._runtime.name,
            project=context.project,
            settings=context.settings,
            event=event,
            deliveries=deliveries,
            sent_bytes=sent_bytes,
        )
        try:
            journal.append(self._recall.home, entry, next(self._entry_ids), can_wait=can_wait)
            self.recorded += not can_wait
        except OSError as error:  # rules can still be delivered from a full or read-only disk
            self._report(f"Could not write to the journal: {error}")
            if isinstance(event, Prompt) and event.author == "person":
                self._unsaved = (
                    f"Recall cannot learn from this prompt: {error.strerror}. See `recall doctor`."
                )

    def _warnings(self) -> Iterator[Reply]:
        """Once in a session, so that a user is not left believing that their rules are in force."""
        if self._unsaved:
            yield Reply(notice=self._unsaved)
        if self._is_starting:
            for problem in self._recall.problems:
                self._report(problem)
            for problem in [*self._store_problems, *self._recall.problems][:1]:
                yield Reply(notice=f"Recall: {problem}")

    def _is_paused(self, context: HookContext) -> bool:
        try:
            return context.store.is_paused(context.project)
        except StoreError as error:  # the worker looks again before it learns anything
            self._report(str(error))
            self._store_problems.append(str(error))
            return False

    def _is_for_worker(self, event: Event, context: HookContext) -> bool:
        if isinstance(event, Prompt):
            return bool(event.text.strip())  # a machine's too, which a transcript may pass off as typed
        if isinstance(event, SessionEnd):
            return self._recall.plugins.implements("on_session_end")
        return isinstance(event, SessionStart) and _has_moved(context)

    def _replies(self) -> Iterator[Reply]:
        plugins = self._recall.plugins
        for event, context in self._events:
            if hook := HOOKS.get(type(event)):
                able = self._runtime.capabilities
                can_stop = isinstance(event, BeforeTool) and able.stops_tool_calls
                is_heard = able.advises_tool_calls or not isinstance(event, BeforeTool | Outcome)
                for plugin, reply in plugins.ask(hook, Reply, event=event, context=context):
                    if all(isinstance(value, str) for value in reply.as_dict().values()):
                        stop = reply.stop or ("" if context.can_ask else reply.ask)
                        yield reply.replace(
                            context=self._if_it_fits(reply.context if is_heard else ""),
                            stop=storable(stop) if can_stop else "",
                            ask=storable(reply.ask) if can_stop and not stop else "",
                        )
                    else:
                        plugins.fail(plugin, hook, "each field of a Reply must be a str")

    def _if_it_fits(self, part: str) -> str:
        part = storable(part)
        used = self._contexts[0].bytes_used + len(part.encode())
        if part and used > self._runtime.capabilities.context_limit:
            self._report(f"Dropped {len(part):,} characters of context that would pass the host's cap.")
            return ""
        for context in self._contexts if part else ():
            context.bytes_used = used + len(SEPARATOR)
        return part

    def _waiting_notices(self) -> list[str]:
        if not self._events or not self._runtime.shows_notice(self._call):
            return []
        event, context = self._events[0]
        is_new_session = isinstance(event, SessionStart) and event.reason == "start"
        return notices.take(
            self._recall.home,
            self._runtime.name,
            event.session,
            context.project,
            from_any_session=is_new_session,
        )


def _has_moved(context: HookContext) -> bool:
    """Whether the store has yet to learn of the project's new place or remote."""
    try:
        stored = projects.find(context.store, context.project)
        return stored is not None and not projects.is_up_to_date(context.store, stored, context.project)
    except StoreError:
        return False
