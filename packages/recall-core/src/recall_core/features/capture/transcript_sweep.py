"""What only a transcript holds: typed messages that no hook saw, and what the agent said before a prompt."""

from __future__ import annotations

import contextlib
import re
import time

from recall_core import journal
from recall_core.base import clock
from recall_core.base.events import Event, Message, Outcome, Prompt
from recall_core.base.project import Project
from recall_core.base.runtime import Runtime
from recall_core.base.text import checksum
from recall_core.contexts.worker import WorkerContext
from recall_core.hosts.transcript_file import TranscriptFile
from recall_core.hosts.transcripts import Transcript
from recall_core.journal.abridge import message_text
from recall_core.store import projects
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction

#: An older message is not swept, because the mark that it was heard has been pruned.
KEPT_SECONDS = 90 * 24 * 3600
#: How much later than its hook a message may be dated in the transcript, as one that was queued is.
LAG_SECONDS = 3600
BUFFERED_SECONDS = 1
SWEPT_BYTES = 64 << 20
RECENT_BYTES = 4 << 20
PREVIOUS_MESSAGES = 3
MAX_PREVIOUS_LENGTH = 2000


def note_hooked(prompt: Prompt, context: WorkerContext) -> bool:
    """Record that a hook saw the prompt, so that later sweeps skip it.

    Returns False if a sweep already learned from it while its journal entry was waiting.
    """
    mark = mark_of(prompt.text, context.project)
    sql = "SELECT 1 FROM heard WHERE mark = ? AND was_swept AND at > ?"
    was_swept = context.transaction.query(sql, [mark, context.at])
    _keep(mark, clock.ago(-LAG_SECONDS), context, was_swept=False)
    return not was_swept


def sweep(event: Event, context: WorkerContext) -> None:
    """Learn from the typed messages in the transcript that no hook saw.

    A message is known by its checkout and text, so a resumed or forked session does not teach its past again.
    """
    runtime = context.recall.runtimes.get(context.runtime_name)
    if runtime and (path := event.transcript):
        # A long session takes seconds to read, and other writers must not wait for that.
        context.afterwards("capture", lambda: _sweep(event, runtime, path, context))


def _sweep(event: Event, runtime: Runtime, path: str, context: WorkerContext) -> None:
    if isinstance(event, Outcome):
        wait_until_written(event, context.at, runtime)
    key = checksum(path)
    with context.recall.read() as store:
        read_so_far = store.query("SELECT position FROM transcripts WHERE mark = ?", [key])
    transcript = Transcript(runtime, path, sum(row["position"] for row in read_so_far))
    typed = [each for each in transcript.messages(SWEPT_BYTES) if each.author in ("person", "unverified")]
    if not (typed or transcript.position):
        return
    with context.write() as writing:
        stored = projects.find(writing.transaction, context.project)
        for message in typed:
            if _may_be_swept(message, stored.resumed_at if stored else None):
                _learn_if_unheard(message, event, writing)
        row = {"mark": key, "at": clock.now(), "position": transcript.position}
        writing.transaction.db.table("transcripts").insert(row, replace=True)


def wait_until_written(event: Event, happened_at: str, runtime: Runtime | None) -> None:
    """Wait briefly for the host to write the event to its transcript, which it buffers."""
    if not (runtime and event.transcript):
        return
    with contextlib.suppress(OSError, ValueError):
        while 0 <= clock.seconds_since(happened_at) < BUFFERED_SECONDS:
            if clock.from_epoch(TranscriptFile.status_of(runtime, event.transcript).seconds) > happened_at:
                return
            time.sleep(0.02)


def previous_message(prompt: Prompt, typed_at: str, runtime: Runtime | None, project: Project) -> str:
    """The end of what the agent said and did before a prompt, which may not be in the transcript yet."""
    if not (runtime and prompt.transcript):
        return ""
    said: list[Message] = []
    for message in Transcript(runtime, prompt.transcript).messages(RECENT_BYTES):
        if message.at > typed_at if message.at else _is_same(message, prompt):
            break
        if message.author == "agent":
            said = [*said[-PREVIOUS_MESSAGES + 1 :], message]
    # Paths are given from the root, so that the question does not depend on where the project is.
    text = re.sub(rf"{re.escape(project.worktree)}(?![\w-]|\.\w)", ".", "\n".join(map(message_text, said)))
    return str(journal.redact_and_clip(text))[-MAX_PREVIOUS_LENGTH:]


def mark_of(text: str, project: Project) -> str:
    return checksum(" ".join([project.aliases[0], *text.split()]))


def was_heard(store: Store, mark: str, said_at: str | None) -> bool:
    sql = "SELECT 1 FROM heard WHERE mark = ? AND covers_until >= ?"
    return bool(store.query(sql, [mark, said_at or ""]))


def note_heard(transaction: Transaction, mark: str, said_at: str) -> None:
    """Record that `recall learn` has dealt with a prompt.

    It does not count as swept: a prompt whose journal entry still waits is to be learned as usual.
    """
    transaction.db.execute(
        "INSERT INTO heard VALUES (?1, ?2, ?3, 0) "
        "ON CONFLICT (mark) DO UPDATE SET at = ?2, covers_until = max(covers_until, ?3), was_swept = 0",
        [mark, clock.now(), said_at],
    )


def prune(transaction: Transaction) -> None:
    for table in ("heard", "transcripts"):
        transaction.db.execute(f"DELETE FROM {table} WHERE at < ?", [clock.ago(KEPT_SECONDS)])


def _is_same(message: Message, prompt: Prompt) -> bool:
    return message.author != "agent" and journal.redact_and_clip(message.text).split() == prompt.text.split()


def _may_be_swept(message: Message, resumed_at: str | None) -> bool:
    """False if the message is too old, or may have been typed while Recall was paused."""
    if message.at is None:
        return resumed_at is None
    return message.at > max(resumed_at or "", clock.ago(KEPT_SECONDS))


def _learn_if_unheard(message: Message, event: Event, context: WorkerContext) -> None:
    text = journal.redact_and_clip(message.text)
    mark = mark_of(text, context.project)
    if not was_heard(context.transaction, mark, message.at):
        from recall_core.features.capture.first_pass import learn  # most sweeps find nothing

        _keep(mark, message.at or clock.now(), context, was_swept=True)
        place = Event.from_dict(event.as_dict()).replace(subagent=None).as_dict()
        learn(Prompt.from_dict(place | {"text": text, "author": message.author}), context, message.at)


def _keep(mark: str, covers_until: str, context: WorkerContext, *, was_swept: bool) -> None:
    row = {"mark": mark, "at": clock.now(), "covers_until": covers_until, "was_swept": was_swept}
    context.transaction.db.table("heard").insert(row, replace=True)
