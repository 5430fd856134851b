"""Putting what was found up for review, unless Recall or the user has dealt with it already."""

from __future__ import annotations

import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, TypeVar

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.memory import Draft, Memory, State
from recall_core.base.text import shorten
from recall_core.features.capture import transcript_sweep
from recall_core.features.capture.first_pass import DOUBTFUL, draft_of
from recall_core.features.capture.past.prompts import Said
from recall_core.features.capture.past.tally import Tally
from recall_core.language.compare import compare, related_words
from recall_core.memories import automatic, reconcile
from recall_core.memories.remember import remember
from recall_core.store.reader import Selection, Store
from recall_core.store.writer import Transaction, wording_of

Item = TypeVar("Item")
Result = TypeVar("Result")

LOCK_SECONDS = 0.5
#: SQLite hands the lock to whoever asks next, and a writer that waits asks ten times a second.
UNLOCKED_SECONDS = 0.11
KEPT_QUOTES = 5
KEPT_QUOTE_LENGTH = 300

_HOW_OFTEN = re.compile(r"^it was said [^;]* in past sessions[^;]*")


def objection_to(tally: Tally, store: Store) -> Literal["reversed", "known"] | None:
    if tally.is_reversed:
        return "reversed"
    if tally.was_heard:  # so it is stored, or was until the user purged it
        return "known"
    text = tally.rule.text
    for memory in _nearest(tally, store, None):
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


def raise_counts(recall: Recall, known: Iterable[Tally]) -> int:
    """Add what has been said since to the proposals of earlier runs. Returns how many of them rose."""
    news = (tally for tally in known if not all(said.was_heard for said, _ in tally.sayings))
    return sum(_in_turns(recall, news, _raised))


def draft_for(tally: Tally) -> Draft:
    return draft_of(tally.rule, tally.source.is_typed).replace(
        doubt=_doubt(tally),
        said_at=tally.last_said,
        runtime=tally.source.session.runtime.name,
        metadata={"said": quotes_of(tally)},
    )


def quotes_of(tally: Tally) -> list[dict[str, Any]]:
    return _first_and_latest([_quote(*saying) for saying in tally.sayings])


def propose(recall: Recall, tallies: Iterable[Tally]) -> Iterator[tuple[Tally, Memory | None]]:
    """Store each tally as a proposal, and yield it with its memory, or None if it was refused.

    `recall review` lists them in the order given.
    """
    return _in_turns(
        recall, tallies, lambda transaction, tally: (tally, _proposed(recall, transaction, tally))
    )


def close(recall: Recall, found: Iterable[Said]) -> None:
    """Mark the prompts as heard.

    Call it only once all is proposed: a prompt with two rules must not pass for heard after the first.
    """
    unheard = (said for said in found if (said.rules or said.was_asked) and not said.was_heard)
    list(
        _in_turns(
            recall, unheard, lambda writing, said: transcript_sweep.note_heard(writing, said.mark, said.at)
        )
    )


def _in_turns(
    recall: Recall, items: Iterable[Item], write: Callable[[Transaction, Item], Result]
) -> Iterator[Result]:
    """Write the items in short transactions, between which other writers get the lock."""
    waiting = deque(items)
    while waiting:
        with recall.write() as transaction:
            done = [write(transaction, item) for item in _for_a_moment(waiting)]
        yield from done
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
        return automatic.recount(transaction, memory, times, memory.doubt, memory.metadata)
    return memory


def _raised(transaction: Transaction, tally: Tally) -> bool:
    project, text = tally.source.session.place.project, tally.rule.text
    for memory in _nearest(tally, transaction, "proposed"):
        metadata = memory.metadata or {}
        is_same_scope = tally.rule.universal == (memory.project_id is None)
        is_from_the_past = _HOW_OFTEN.match(memory.doubt or "") and metadata.get("said")
        if not (is_from_the_past and is_same_scope and _says_the_same(text, memory)):
            continue
        # Going by time as well, so that a run which was cut short counts nothing twice.
        last = metadata["said"][-1]["at"]
        new = [_quote(said, words) for said, words in tally.sayings if not said.was_heard and said.at > last]
        if not new or transaction.is_paused(project):
            return False
        quotes, times = _first_and_latest([*metadata["said"], *new]), memory.times_taught + len(new)
        doubt = _HOW_OFTEN.sub(_how_often(times, quotes), memory.doubt or "")
        automatic.recount(transaction, memory, times, doubt, {**metadata, "said": quotes})
        return True
    return False


def _nearest(tally: Tally, store: Store, state: State | None) -> list[Memory]:
    text, selection = tally.rule.text, Selection(project=tally.source.session.place.project, state=state)
    return store.search(related_words(text) or text, selection, reconcile.NEAREST)


def _says_the_same(text: str, memory: Memory) -> bool:
    return wording_of(text) == wording_of(memory.text) or compare(text, memory.text) == "restates"


def _quote(said: Said, words: str) -> dict[str, Any]:
    return {"at": said.at, "host": said.session.runtime.name, "quote": shorten(words, KEPT_QUOTE_LENGTH)}


def _first_and_latest(quotes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [quotes[0], *quotes[1:][1 - KEPT_QUOTES :]]


def _how_often(times: int, quotes: list[dict[str, Any]]) -> str:
    first, last = (clock.readable(quote["at"])[:10] for quote in (quotes[0], quotes[-1]))
    dates = f"on {last}" if first == last else f"from {first} to {last}"
    return f"it was said {'once' if times == 1 else f'{times} times'} in past sessions, {dates}"


def _doubt(tally: Tally) -> str:
    doubts = [_how_often(len(tally.sayings), quotes_of(tally))]
    if not tally.source.is_typed:
        doubts.append(f"{tally.source.session.runtime.title}'s transcript cannot tell whether you typed it")
    if tally.rule.doubtful:
        doubts.append(DOUBTFUL)
    return "; ".join(doubts)
