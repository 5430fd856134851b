"""One run of `recall learn`, from listing the transcripts to the report."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from filelock import Timeout

from recall_core import apply
from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.memory import Memory
from recall_core.contexts import console
from recall_core.contexts.progress import progress_bar
from recall_core.features.capture.past import model_opinion, output, proposals
from recall_core.features.capture.past.bookmarks import Bookmarks
from recall_core.features.capture.past.prompts import Reader, Said
from recall_core.features.capture.past.tally import Tally, tallied
from recall_core.features.capture.past.transcripts import PastSession, past_sessions
from recall_core.llm import ledger
from recall_core.llm.model import Model, model_for_command


class Request(NamedTuple):
    every_project: bool
    host: str | None
    model: str | None
    yes: bool
    dry_run: bool


def learn_from_the_past(recall: Recall, request: Request) -> dict[str, Any]:
    recall.require_user("learn from past sessions")
    model = model_for_command(recall, request.model) if request.model else None
    skipped: Counter[str] = Counter()
    with contextlib.nullcontext() if request.dry_run else _only_run(recall):
        bookmarks = Bookmarks(recall.home.state / "learn.json", read_only=request.dry_run)
        with recall.read() as store:
            sessions = past_sessions(
                recall, store, request.host, skipped, every_project=request.every_project
            )
            reader = Reader(recall, store, bookmarks, skipped, for_model=bool(model))
            try:
                _read(reader, sessions)
            finally:
                bookmarks.save()
        found = reader.found
        calls = _consult(recall, model, found, request) if model else None
        proposed = _propose(recall, found, skipped, dry_run=request.dry_run)
        for said in found:
            for bookmark, start in said.rows:
                bookmark.waiting.discard(start)
                if said.rules or said.was_asked:
                    bookmark.unasked.discard(start)
        bookmarks.save()
    for failure in dict.fromkeys(map(str, recall.plugins.failures)):
        console.warn(failure)
    return {
        "dry_run": request.dry_run,
        "transcripts": len(sessions),
        "bytes_read": reader.bytes_read,
        "prompts": reader.prompts,
        "proposals": proposed,
        "skipped": {reason: skipped[reason] for reason in output.SKIPPED},
        "model": calls,
    }


@contextlib.contextmanager
def _only_run(recall: Recall) -> Iterator[None]:
    lock = apply.lock(recall.home.state / "learn.lock", 0)
    try:
        lock.acquire()
    except Timeout:
        raise RecallError("Another `recall learn` is running. Try again when it has finished.") from None
    try:
        apply.apply_waiting_events(recall)  # so that what a hook has just heard counts as heard
        yield
    finally:
        lock.release()


def _read(reader: Reader, sessions: Sequence[PastSession]) -> None:
    with progress_bar("Reading", sum(session.size for session in sessions)) as bar:
        for session in sessions:
            reader.read(session, bar.show_partly)
            bar.advance(session.size)


def _consult(recall: Recall, model: Model, found: Sequence[Said], request: Request) -> dict[str, Any]:
    questions = model_opinion.questions_in(found)
    with recall.read() as store:
        left = model.budget.calls_left(store, "capture")
    calls: dict[str, Any] = {"backend": model.name, "needed": len(questions), "left_today": left, "made": 0}
    if request.dry_run or not questions:
        return calls
    output.agree_to_calls(calls, is_agreed=request.yes)
    try:
        with progress_bar("Asking", min(left, len(questions))) as bar:
            for alike in questions[:left]:
                calls["made"] += 1
                if not model_opinion.ask(recall, model, alike) and model.failure not in ledger.BAD_REPLIES:
                    if model.failure in ("backed off", "over the cap"):
                        calls["made"] -= 1
                    console.warn(f"{model.name} gave no answer ({model.failure}), so no more was asked.")
                    break
                bar.advance(1)
    except KeyboardInterrupt:  # the answers so far have been paid for, and are kept nowhere else
        console.warn("Stopped asking. What has been found is proposed.")
    return calls


def _propose(
    recall: Recall, found: Sequence[Said], skipped: Counter[str], *, dry_run: bool
) -> list[dict[str, Any]]:
    new, known = [], []
    with recall.read() as store, progress_bar("Counting", len(found)) as bar:
        for tally in tallied(bar.over(found), store):
            if objection := proposals.objection_to(tally, store):
                skipped[objection] += 1
                if objection == "known":
                    known.append(tally)
            else:
                new.append(tally)
    if dry_run:
        return [_described(tally, None) for tally in new]
    with progress_bar("Proposing", len(new)) as bar:
        results = list(bar.over(proposals.propose(recall, new)))
    skipped["said_again"] = proposals.raise_counts(recall, known)
    skipped["known"] -= skipped["said_again"]
    proposals.close(recall, found)
    skipped["refused"] += sum(memory is None for _, memory in results)
    return [_described(tally, memory) for tally, memory in results if memory]


def _described(tally: Tally, memory: Memory | None) -> dict[str, Any]:
    note = memory or proposals.draft_for(tally)
    return {
        "id": memory and memory.id,
        "text": note.text,
        "type": note.type,
        "project": None if tally.rule.universal else tally.source.session.place.project.root,
        "times": len(tally.sayings),
        "doubt": note.doubt,
        "said": proposals.quotes_of(tally),
    }
