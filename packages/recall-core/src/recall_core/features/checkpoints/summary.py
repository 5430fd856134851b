"""Asking the session's model where the work stands, to improve on the checkpoint from its to-do list."""

from __future__ import annotations

from collections import deque

from recall_core import journal
from recall_core.base.events import Event, Message
from recall_core.base.sessions import session_key
from recall_core.base.text import shorten, storable
from recall_core.contexts.worker import JobContext
from recall_core.features.checkpoints import progress
from recall_core.features.checkpoints.automatic import SessionWork
from recall_core.features.checkpoints.question import SUMMARISE_WORK
from recall_core.features.checkpoints.todo_lists import MAX_PART_LENGTH
from recall_core.hosts.transcripts import Transcript
from recall_core.journal.abridge import message_text
from recall_core.memories.trust import looks_planted
from recall_core.redaction import redact
from recall_core.store import projects

RECENT_BYTES = 4 << 20
MAX_MESSAGES = 60
MAX_MESSAGE_LENGTH = 1500
MAX_CONVERSATION_LENGTH = 12_000


def summarise(event: Event, context: JobContext) -> None:
    with context.recall.read() as store:
        known = progress.load(store, session_key(context.runtime_name, event.session))
        stored = projects.find(store, context.project)
    if known.asked_at != context.at:
        return
    conversation = _conversation(event, context, since=stored.resumed_at if stored else None)
    todo = [{"task": task.text, "status": task.status} for task in known.tasks if task.text]
    answer = conversation and context.model.ask(SUMMARISE_WORK, {"conversation": conversation, "todo": todo})
    if not answer:
        return
    parts = {name: redact(storable(getattr(answer, name))) for name in ("completed", "remaining", "blockers")}
    if any(map(looks_planted, parts.values())):
        return
    with context.write() as writing:
        work = SessionWork(event, writing)
        if work.progress.asked_at == context.at:  # or something newer has happened meanwhile
            kept = {name: "" if answer.finished else shorten(parts[name], MAX_PART_LENGTH) for name in parts}
            work.summarised(**kept)
            work.save()


def _conversation(event: Event, context: JobContext, since: str | None) -> list[dict[str, str]]:
    """Return the end of the conversation, oldest first, without what may have been said during a pause."""
    runtime = context.recall.runtimes.get(context.runtime_name)
    if not (runtime and event.transcript):
        return []
    messages = Transcript(runtime, event.transcript).messages(RECENT_BYTES)
    wanted = (each for each in messages if each.author != "machine" and (each.at or "") >= (since or ""))
    said: list[dict[str, str]] = []
    room = MAX_CONVERSATION_LENGTH
    for message in reversed(deque(wanted, MAX_MESSAGES)):
        text = _abridged(message)
        if (room := room - len(text)) < 0:
            break
        said.append({"from": "agent" if message.author == "agent" else "developer", "text": text})
    return said[::-1]


def _abridged(message: Message) -> str:
    text: str = journal.redact_and_clip(message_text(message))
    half = MAX_MESSAGE_LENGTH // 2
    return text if len(text) <= MAX_MESSAGE_LENGTH else f"{text[:half]} … {text[-half:]}"
