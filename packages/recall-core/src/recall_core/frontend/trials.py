"""Putting an event to the plugins as a hook would, in a session that leaves no trace."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any, Literal

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.events import BeforeTool, Event, Prompt, Reply, ToolCall
from recall_core.base.guard import guard_from
from recall_core.base.memory import Memory
from recall_core.base.records import Record
from recall_core.base.runtime import Capabilities, HookCall, Response, Runtime
from recall_core.base.sessions import SessionState
from recall_core.base.text import storable
from recall_core.contexts.hook import HookContext
from recall_core.features.capture.preview import preview
from recall_core.features.guards.messages import described
from recall_core.features.guards.trials import verdict_on
from recall_core.features.relevance.match.cues import cues_of_call, cues_of_prompt
from recall_core.features.relevance.match.keys import key_of
from recall_core.hook.dispatch import HOOKS
from recall_core.language.words import words_of
from recall_core.memories.briefing import BYTES_PER_TOKEN, brief
from recall_core.memories.derivation import TRIGGERS, derived_of

_SESSION = "trial"


class Cause(Record):
    """A memory that an answer rests on."""

    memory: Memory
    why: str


class Trial(Record):
    verdict: Literal["stop", "ask", "advise", "silent"]
    reason: str
    #: By the name of each plugin that had something to say.
    replies: Mapping[str, Reply]
    causes: Sequence[Cause]
    #: For a prompt, unless capture is disabled: what `recall classify --json` prints.
    learning: Mapping[str, Any] | None = None
    #: Of the plugins that lost their answer.
    failures: Sequence[str] = ()


_PAUSED = Trial(
    verdict="silent",
    reason="Recall is paused in this project. `recall resume` turns it on.",
    replies={},
    causes=(),
)


class _AnyHost(Runtime):
    name, title = _SESSION, "A trial"
    capabilities = Capabilities(advises_tool_calls=True, stops_tool_calls=True)

    def decode(self, call: HookCall) -> Sequence[Event]:
        return ()

    def encode(self, call: HookCall, reply: Reply) -> Response:
        return Response()


class _UnkeptSession(SessionState):
    """A session that is under way: it has nothing to catch up on, and nothing is written for it."""

    def set(self, key: str, value: Any) -> None:
        pass

    def advance(self, key: str) -> int:
        return 1

    def claim(self, key: str) -> bool:
        return False


def of_command(recall: Recall, command: str) -> Trial:
    if not command.strip():
        raise RecallError("The command is empty. Give one as your agent would run it.")
    folder = recall.project().worktree
    call = ToolCall(kind="shell", name="shell", command=storable(command))
    guarding = verdict_on(recall, call, folder)
    event = BeforeTool(session=_SESSION, cwd=folder, launch_folder=folder, call=call)
    with closing(_context(recall, event)) as context:
        if context.store.is_paused(context.project):
            return _PAUSED
        replies = _replies(event, context)
        whys = _shared_words(context, cues_of_call(context.action), command)
        trial = _trial(context, replies, whys | {rule["id"]: _breach(rule) for rule in guarding["rules"]})
    if guarding["verdict"] != "pass" and "guards" in recall.settings.disabled_plugins:
        return trial.replace(reason=f"The guards plugin is disabled. {trial.reason}")
    if guarding["verdict"] != "pass" and "guards" in replies:
        return trial.replace(reason=guarding["reason"])
    if guarding["verdict"] == "pass" and trial.verdict in ("advise", "silent"):
        return trial.replace(reason=f"{guarding['reason']} {trial.reason}")
    return trial


def of_prompt(recall: Recall, text: str) -> Trial:
    learning = None if "capture" in recall.settings.disabled_plugins else preview(recall, text, None)
    folder = recall.project().worktree
    event = Prompt(session=_SESSION, cwd=folder, launch_folder=folder, text=storable(text))
    with closing(_context(recall, event)) as context:
        if context.store.is_paused(context.project):
            return _PAUSED
        replies = _replies(event, context)
        whys = _shared_words(context, cues_of_prompt(event.text), text)
        if whys:
            budget = recall.settings.load_budget_tokens * BYTES_PER_TOKEN
            for memory in brief(context.store, context.project, context.plugins, budget).shown:
                if memory.id in whys:
                    whys[memory.id] += " It is also in the briefing, and a session is sent it only once."
        return _trial(context, replies, whys).replace(learning=learning)


def _context(recall: Recall, event: Event) -> HookContext:
    context = HookContext(recall, _AnyHost(), event, can_ask=True)
    context.session = _UnkeptSession(recall.home, _AnyHost.name, event.session)
    return context


def _replies(event: Event, context: HookContext) -> dict[str, Reply]:
    """Nothing is delivered, so what a plugin leaves for `after_delivery` is never run."""
    answers = context.plugins.ask(HOOKS[type(event)], Reply, event=event, context=context)
    return {plugin: reply for plugin, reply in answers if reply != Reply()}


def _breach(rule: Mapping[str, Any]) -> str:
    why = f'"{rule["part"]}" meets its guard: {described(guard_from(rule["guard"]))}.'
    return f"{why} The guard is off." if rule["mode"] == "off" else why


def _shared_words(context: HookContext, cues: Mapping[str, str], typed: str) -> dict[str, str]:
    spellings = {key_of(word): word for word in words_of(typed)}

    def readable(key: str) -> str:
        if key.startswith("@"):
            return f"the topic of {key[1:]}"
        return '"' + " ".join(spellings.get(part, part) for part in key.split()) + '"'

    whys = {}
    for memory in context.store.with_ids([memory_id for memory_id, _ in context.deliveries]):
        triggers = derived_of(context.store, TRIGGERS, memory)
        shared = [readable(key) for key in (triggers.data if triggers else ()) if key in cues]
        whys[memory.id] = f"It matches on {', '.join(shared)}." if shared else "A plugin chose it."
    return whys


def _trial(context: HookContext, replies: Mapping[str, Reply], whys: Mapping[str, str]) -> Trial:
    trial = Trial(
        verdict="silent",
        reason="No memory bears on it.",
        replies=replies,
        causes=[Cause(memory=each, why=whys[each.id]) for each in context.store.with_ids(list(whys))],
        failures=[str(failure) for failure in context.plugins.failures],
    )
    for plugin, reply in replies.items():
        if reply.stop:
            return trial.replace(verdict="stop", reason=f"The plugin {plugin} stops it.")
    for plugin, reply in replies.items():
        if reply.ask:
            return trial.replace(verdict="ask", reason=f"The plugin {plugin} wants you asked first.")
    return trial.replace(verdict="advise", reason="There are notes that bear on it.") if replies else trial
