"""The steps from a host's payload to its reply: decode, record, ask the plugins, encode."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from recall_core.app import Recall
from recall_core.base import clock, turns
from recall_core.base.errors import StoreError
from recall_core.base.events import BeforeTool, Event, Outcome, Prompt, Reply, SessionEnd, SessionStart
from recall_core.base.payload import Payload
from recall_core.base.runtime import HookCall, Response
from recall_core.base.sessions import SessionState, session_key
from recall_core.base.text import one_line, storable
from recall_core.contexts.hook import HookContext
from recall_core.hook import alerts, delayed_context, turn_end
from recall_core.hook.recorder import Recorder, may_be_decision
from recall_core.journal import MAX_TEXT_BYTES, notices
from recall_core.store.faults import UnreachableStoreError

SEPARATOR = "\n\n"
#: Well over what the journal keeps, since that cuts with more care: at a sentence, and after redaction.
MAX_PROMPT_LENGTH = 4 * MAX_TEXT_BYTES
#: The plugin hook that answers each kind of event.
HOOKS: Mapping[type[Event], str] = {
    SessionStart: "on_session_start",
    Prompt: "on_prompt",
    BeforeTool: "before_tool",
    Outcome: "on_outcome",
}


class Dispatch:
    """The events of one payload.

    Creating it decodes them. Then call `record`, `decide`, `consult`, `answer` and `finish`, in that order.
    """

    def __init__(
        self,
        recall: Recall,
        runtime: str,
        wiring: str,
        call_id: str,
        payload: Payload,
        report: Callable[[str], None],
        process_id: int | None = None,
    ) -> None:
        """`wiring` names the config file that ran the hook, if there are several. `report` logs an error."""
        if not _has_adapter(recall, runtime):
            recall = _up_to_date(recall)  # The adapter may be new.
        self._runtime, self._report = recall.runtime(runtime), report
        if sender := self._runtime.true_sender(payload, recall.environ):
            # To the sender, the other host's file is one more wiring, beside any of its own.
            wiring, runtime = f"{runtime} {wiring}", sender.name
            recall = recall if _has_adapter(recall, runtime) else _up_to_date(recall)
            self._runtime = recall.runtime(runtime) if _has_adapter(recall, runtime) else sender
        #: The name of the host that made the call.
        self.host = runtime
        self._call = HookCall(
            payload=payload,
            environ=recall.environ,
            session_state=lambda session: SessionState(recall.home, runtime, session),
            process_id=process_id,
        )
        self._recorder = Recorder(recall.home, self._runtime.name, call_id, report)
        self._sent_bytes = 0
        self._notices: list[str] = []
        self._replies: list[Reply] = []
        self._asked: set[tuple[int, str]] = set()
        self._turn_end: turn_end.TurnEnd | None = None
        self._offered: list[str] = []

        events = list(self._decode(wiring))
        #: A tool call waits to be allowed. Only that is too urgent to wait for changed settings to be read.
        self.is_deciding = bool(events) and all(isinstance(event, BeforeTool) for event in events)
        #: The handle in use, which may be newer than the one that was given.
        self.recall = recall if self.is_deciding else _up_to_date(recall)
        can_ask = bool(events) and self._runtime.can_ask(self._call)
        self._contexts = [HookContext(self.recall, self._runtime, event, can_ask) for event in events]
        for context in self._contexts:
            context.shows_notice = self._runtime.shows_notice(self._call)
        self._decoded = decoded = list(zip(events, self._contexts, strict=True))
        self._events = [(event, context) for event, context in decoded if not _is_paused(context)]
        #: The warning about a leaked variable, if one has turned Recall off. Only that is then sent.
        self.leak = alerts.leak_in(self.recall.environ)
        self._first = next(iter(self._events or decoded), None)
        self._is_paused = not self._events
        if self.leak:
            self._events = []
        session = session_key(runtime, events[0].session if events else "")
        self._alerts = alerts.Alerts(self.recall, session, is_opening=any(map(_opens_session, events)))

    @property
    def session_key(self) -> str:
        """The key of the session that the events belong to."""
        return session_key(self._runtime.name, self._events[0][0].session)

    @property
    def urgent_entries(self) -> int:
        """How many of the journal entries written so far need a worker at once."""
        return self._recorder.urgent_entries

    @property
    def starts_or_ends(self) -> bool:
        """True if a session starts, or a turn or a session ends."""
        return any(isinstance(event, SessionStart | SessionEnd) for event, _ in self._events)

    def record(self) -> None:
        """Journal the events that the worker needs at once. No plugin has run yet, so none can lose them.

        Only the end of a turn waits for the plugins, since one may send the agent back.
        """
        for event, context in self._events:
            if turn_end.is_reviewed(event) and self.recall.plugins.implements(turn_end.HOOK):
                self._turn_end = turn_end.TurnEnd(event, context, self._call)
            else:
                self._recorder.record(event, context)
            if isinstance(event, Prompt) and not event.subagent:
                self._replies.append(Reply(context=self._reserve_room(turn_end.left_over(context))))
            if isinstance(event, Prompt | Outcome) and not self._runtime.drops_context(self._call):
                delayed = delayed_context.take(event, context)
                self._replies += [Reply(context=self._reserve_room(text)) for text in delayed]

    def awaits_decision(self) -> bool:
        """True while this call should wait for the worker to carry out a typed `recall keep` or `drop`."""
        for event, context in self._events:
            if isinstance(event, Prompt | BeforeTool) and context.session.count(notices.DECISION_KEY):
                from recall_core.hook import decision  # Few calls follow one.

                return decision.is_awaited(context)
        return False

    @property
    def is_refused(self) -> bool:
        """True if a plugin has stopped the tool call."""
        return any(reply.stop for reply in self._replies)

    def decide(self) -> None:
        """Ask the built-in plugins that go first about a tool call, before any other is even imported."""
        self._replies += self._about_decision()  # Before a briefing can use up the host's cap.
        for event, context in self._events:
            if isinstance(event, BeforeTool | Outcome):
                for plugin in self.recall.plugins.leading(HOOKS[type(event)]):
                    self._ask(plugin, event, context)

    def consult(self, must_hurry: Callable[[], bool] = lambda: False) -> bool:
        """Ask the other plugins, and return False if `must_hurry` has left some out.

        If this is interrupted, the replies so far stand.
        """
        for event, context in self._events:
            if must_hurry():
                return False
            hook = self._hook_for(event)
            for plugin in self.recall.plugins.in_order(hook) if hook else ():
                if must_hurry():
                    return False
                if (id(event), plugin) not in self._asked:
                    self._ask(plugin, event, context)
        return True

    def note_hurry(self) -> None:
        """Have the user told that the deadline came before every plugin had been asked."""
        message = "Recall reached its deadline before all its plugins had answered. The machine may be busy."
        self._alerts.note("deadline", message)

    def answer(self) -> Response:
        """Merge the plugins' replies into one, and encode it for the host."""
        replies = [
            *self._replies,
            self._turn_end.settle() if self._turn_end else Reply(),
            *self._for_the_user(),
        ]
        stop = "\n".join(reply.stop for reply in replies if reply.stop)
        reply = Reply(
            context=SEPARATOR.join(reply.context for reply in replies if reply.context),
            notice=one_line(" ".join([*(reply.notice for reply in replies), self._note_offers(replies)])),
            stop=stop,
            ask="" if stop else "\n".join(reply.ask for reply in replies if reply.ask),
        )
        if reply.context and self._events and self._runtime.drops_context(self._call):
            delayed_context.keep(reply.context, *self._events[-1])
            reply = reply.replace(context="")
        response = Response() if reply == Reply() else self._runtime.encode(self._call, reply)
        self._sent_bytes = len(reply.context.encode()) + len(reply.stop.encode())
        return response if reply.stop else response.replace(exit_code=0)

    def finish(self, *, was_delivered: bool, release_host: Callable[[], None] = lambda: None) -> None:
        """Do what follows the reply: run the `after_delivery` actions, and journal tool calls and deliveries.

        The session's next hook may depend on the actions, so they run before `release_host` lets the host go
        on. It never depends on the journal.
        """
        if not was_delivered:
            self._forget_reply()
        elif self._offered and self._first:
            from recall_core.journal import decisions

            decisions.note_announced(self._first[1].session, clock.now(), self._offered)
        if end := self._turn_end:  # The session's exit may follow at once, and must not be applied first.
            ended = end.event.replace(is_sent_back=end.is_sent_back and was_delivered)
            self._recorder.record(ended, end.context)
        if self._contexts:
            self.recall.log.host_called(self._runtime.name, self._contexts[0].project.root)
        if self.recall.plugins.outside:
            # An outside plugin's action may hang, and that must not lose the journal entry.
            self._recorder.record_after_reply(self._events, self._sent_bytes)
            self._run_delivery_actions()
            release_host()
        else:
            self._run_delivery_actions()
            release_host()
            self._recorder.record_after_reply(self._events, self._sent_bytes)
        for context in self._contexts:
            context.close()

    def _decode(self, wiring: str) -> Iterator[Event]:
        """Yield each event, unless another wiring has already brought it."""
        for event in self._runtime.decode(self._call):
            if wiring and self._call.session_state(event.session).is_duplicate(repr(event), wiring):
                continue
            yield _within_limit(turns.with_true_author(event))

    def _hook_for(self, event: Event) -> str:
        """Return the name of the plugin hook that answers the event, or "" if none does."""
        is_turn_end = self._turn_end and event is self._turn_end.event
        return turn_end.HOOK if is_turn_end else HOOKS.get(type(event), "")

    def _ask(self, plugin: str, event: Event, context: HookContext) -> None:
        plugins, hook = self.recall.plugins, self._hook_for(event)
        self._asked.add((id(event), plugin))
        context.is_briefed = any(each.is_briefed for each in self._contexts)
        for _, reply in plugins.ask(hook, Reply, plugin, event=event, context=context):
            if not all(isinstance(value, str) for value in reply.as_dict().values()):
                plugins.fail(plugin, hook, "each field of a Reply must be a str")
            elif self._turn_end and hook == turn_end.HOOK:
                self._turn_end.answers.append(reply)
            else:
                self._replies.append(self._fit_to_host(reply, event, context))

    def _fit_to_host(self, reply: Reply, event: Event, context: HookContext) -> Reply:
        """Drop the parts of a reply that the host cannot use at this event."""
        capabilities = self._runtime.capabilities
        takes_context = capabilities.advises_tool_calls or not isinstance(event, BeforeTool | Outcome)
        text = self._reserve_room(storable(reply.context)) if takes_context else ""
        fitted = Reply(context=text, notice=reply.notice)
        if not (isinstance(event, BeforeTool) and capabilities.stops_tool_calls):
            return fitted
        if reply.stop or not context.can_ask:  # Where the host cannot ask, a question becomes a stop.
            return fitted.replace(stop=storable(reply.stop or reply.ask))
        return fitted.replace(ask=storable(reply.ask))

    def _reserve_room(self, text: str) -> str:
        """Count `text` against the host's cap on context and return it, or return "" if it does not fit."""
        if not text:
            return ""
        used = self._contexts[0].bytes_used + len(text.encode())
        if used > self._runtime.capabilities.context_limit:
            self._report(f"Dropped {len(text):,} characters of context that would pass the host's cap.")
            return ""
        for context in self._contexts:
            context.bytes_used = used + len(SEPARATOR)
        return text

    def _about_decision(self) -> Iterator[Reply]:
        """Yield the answer to a prompt that is `recall keep` or `recall drop`."""
        for event, context in self._decoded:
            if isinstance(event, Prompt) and may_be_decision(event) and not self.leak:
                from recall_core.hook import decision

                is_journalled = not self._recorder.warning
                reply = decision.reply_to(
                    event, context, is_paused=self._is_paused, is_journalled=is_journalled
                )
                self._notices += filter(None, [reply.notice])  # It is put back if the reply is lost.
                yield reply.replace(context=self._reserve_room(reply.context))

    def _note_offers(self, replies: Sequence[Reply]) -> str:
        """Note the ids that the notices offer to keep or drop. Return where to do so, if not here."""
        offers = [reply.notice for reply in replies if ": recall " in reply.notice]
        if not (offers and self._first and self._runtime.shows_notice(self._call)):
            return ""
        from recall_core.journal import decisions  # Few calls have a notice.

        self._offered = [each for notice in offers for each in decisions.offered_in(notice)]
        can_be_typed = turns.is_attended(self._first[1].session) and not self._is_paused
        return "Run that in a terminal of your own." if self._offered and not can_be_typed else ""

    def _for_the_user(self) -> Iterator[Reply]:
        """Yield the faults, and the lines that the worker has left, if the user would see them now."""
        if not self._first:
            return
        event, context = self._first
        is_shown = self._runtime.shows_notice(self._call)
        if not self._is_paused:
            yield from self._faults(event, context, is_shown=is_shown)
        if is_shown and not self.leak:  # Even in a pause, since a line may say that a merge has caused it.
            place = (self._runtime.name, event.session, context.project)
            taken = notices.take(self.recall.home, *place, from_any_session=_starts_session(event))
            self._notices += taken
            yield from (Reply(notice=line) for line in taken)

    def _faults(self, event: Event, context: HookContext, *, is_shown: bool) -> Iterator[Reply]:
        # A host that shows the user nothing leaves only the agent to say it.
        is_relayed = not is_shown and isinstance(event, Prompt) and event.author == "person"
        if not self.leak:
            self._check_for_faults(context)
        elif is_shown or is_relayed:
            self._alerts.note(alerts.ENVIRONMENT, self.leak)
        if is_relayed and (alert := self._alerts.take()):
            if text := self._reserve_room(f"Tell the user, who cannot see this: {alert}"):
                yield Reply(context=text)
            else:
                self._alerts.put_back()
        yield Reply(notice=self._recorder.warning)
        if is_shown:
            yield Reply(notice=self._alerts.take())

    def _check_for_faults(self, context: HookContext) -> None:
        if fault := self._alerts.check_store(context):
            self._report(str(fault))
        if isinstance(fault, UnreachableStoreError):
            self._recorder.warning = ""  # It has the same cause.
        if self._alerts.check_settings():
            for problem in self.recall.problems:
                self._report(problem)
        self._alerts.check_plugins()

    def _forget_reply(self) -> None:
        self._sent_bytes = 0
        for context in self._contexts:
            context.deliveries.clear()
            context.details.clear()
            context.when_delivered.clear()
        self._alerts.put_back()
        if self._first:
            event, context = self._first
            for line in self._notices:
                notices.post(self.recall.home, self._runtime.name, event.session, context.project, line)

    def _run_delivery_actions(self) -> None:
        for context in self._contexts:
            for action in context.when_delivered:
                with self.recall.plugins.isolated(action.__module__, "after_delivery"):
                    action()


def _within_limit(event: Event) -> Event:
    """Cut the middle out of a huge prompt, so that no plugin has to allow for one."""
    if not isinstance(event, Prompt) or len(event.text) <= MAX_PROMPT_LENGTH:
        return event
    half = MAX_PROMPT_LENGTH // 2
    return event.replace(text=f"{event.text[:half]}\n{event.text[1 - half :]}", is_partial=True)


def _has_adapter(recall: Recall, runtime: str) -> bool:
    return any(plugin.runtime == runtime for plugin in recall.snapshot.plugins)


def _up_to_date(recall: Recall) -> Recall:
    return recall.reopened() if recall.snapshot.is_outdated else recall


def _is_paused(context: HookContext) -> bool:
    try:
        return context.store.is_paused(context.project)
    except StoreError:  # The user is told, and the worker checks again before it learns anything.
        return False


def _opens_session(event: Event) -> bool:
    return isinstance(event, SessionStart) and event.reason in ("start", "resume")


def _starts_session(event: Event) -> bool:
    return isinstance(event, SessionStart) and event.reason == "start"
