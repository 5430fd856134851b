"""Putting what was found up for review, unless Recall or the user has dealt with it already."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, Literal, TypeVar

from recall_core import clock, reconciling
from recall_core.app import Recall
from recall_core.capture import sweeping
from recall_core.capture.learning import DOUBTFUL, draft_of
from recall_core.capture.past.reading import Said
from recall_core.capture.past.tallying import Tally
from recall_core.memory import Draft, Memory
from recall_core.remember import remember
from recall_core.revision import compare, related_words
from recall_core.store.reader import Selection, Store
from recall_core.store.writer import Transaction, wording_of
from recall_core.text import shorten

Item = TypeVar("Item")

LOCK_SECONDS = 0.5
#: SQLite hands the lock to whoever asks next, and a writer that waits asks ten times a second.
UNLOCKED_SECONDS = 0.11
KEPT_QUOTES = 5
KEPT_QUOTE_LENGTH = 300


def objection_to(tally: Tally, store: Store) -> Literal["reversed", "known"] | None:
    if tally.is_reversed:
        return "reversed"
    if tally.was_heard:  # so it is stored, or was until the user purged it
        return "known"
    text, selection = tally.rule.text, Selection(project=tally.source.session.place.project, state=None)
    for memory in store.search(related_words(text) or text, selection, reconciling.NEAREST):
        is_said_again = memory.state == "superseded" and (memory.valid_until or "") < tally.last_said
        if memory.type == "failure" or is_said_again:
            continue
        relation = compare(text, memory.text)
        if relation == "restates" or wording_of(text) == wording_of(memory.text):
            return "known"
        is_later = memory.state in ("active", "proposed") and memory.created_at > tally.last_said
        is_same_scope = tally.rule.universal == (memory.project_id is None)
        if relation == "reverses" and memory.trusted and is_later and is_same_scope:
            return "reversed"
    return None


def draft_for(tally: Tally) -> Draft:
    return draft_of(tally.rule, tally.source.is_typed).replace(
        doubt=_doubt(tally),
        said_at=tally.last_said,
        runtime=tally.source.session.runtime.name,
        metadata={"said": quotes_of(tally)},
    )


def quotes_of(tally: Tally) -> list[dict[str, Any]]:
    """The first and the latest few."""
    first, *later = tally.sayings
    return [
        {"at": said.at, "host": said.session.runtime.name, "quote": shorten(words, KEPT_QUOTE_LENGTH)}
        for said, words in [first, *later[1 - KEPT_QUOTES :]]
    ]


def propose(recall: Recall, tallies: Iterable[Tally]) -> Iterator[tuple[Tally, Memory | None]]:
    """In the order given, which is then that of `recall review`. None for one that was not taken."""
    waiting = deque(tallies)
    while waiting:
        with recall.write() as transaction:
            done = [(tally, _proposed(recall, transaction, tally)) for tally in _for_a_moment(waiting)]
        yield from done
        time.sleep(UNLOCKED_SECONDS if waiting else 0)


def close(recall: Recall, found: Iterable[Said]) -> None:
    """Only once all is proposed: a prompt with two rules must not pass for heard after the first."""
    waiting = deque(said for said in found if (said.rules or said.was_asked) and not said.was_heard)
    while waiting:
        with recall.write() as transaction:
            for said in _for_a_moment(waiting):
                sweeping.note_heard(transaction, said.mark, said.at)
        time.sleep(UNLOCKED_SECONDS if waiting else 0)


def _for_a_moment(waiting: deque[Item]) -> Iterator[Item]:
    until = time.monotonic() + LOCK_SECONDS
    yield waiting.popleft()
    while waiting and time.monotonic() < until:
        yield waiting.popleft()


def _proposed(recall: Recall, transaction: Transaction, tally: Tally) -> Memory | None:
    project = tally.source.session.place.project
    if transaction.is_paused(project):
        return None
    result = remember(transaction, draft_for(tally), project, recall.settings)
    if result.action != "proposed" or not (memory := result.memory):
        return None
    if (times := len(tally.sayings)) > memory.times_taught:
        return transaction.update(memory, "reinforced", memory.origin, times_taught=times)
    return memory


def _doubt(tally: Tally) -> str:
    first, last = (clock.readable(at)[:10] for at in (tally.sayings[0][0].at, tally.last_said))
    times = "once" if len(tally.sayings) == 1 else f"{len(tally.sayings)} times"
    dates = f"on {last}" if first == last else f"from {first} to {last}"
    doubts = [f"it was said {times} in past sessions, {dates}"]
    if not tally.source.is_typed:
        doubts.append(f"{tally.source.session.runtime.title}'s transcript cannot tell whether you typed it")
    if tally.rule.doubtful:
        doubts.append(DOUBTFUL)
    return "; ".join(doubts)
