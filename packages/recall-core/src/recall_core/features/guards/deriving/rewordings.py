"""Hand-written guards that outlived their words: an edit in the first release kept them, whatever it said."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from recall_core.base.guard import Guard, guard_from
from recall_core.base.memory import Memory
from recall_core.features.guards.kinds.covering import covers
from recall_core.features.guards.plain import compile_rule
from recall_core.journal import notices
from recall_core.language.compare import compare, contradicts
from recall_core.language.stems import stem
from recall_core.language.words import words_of
from recall_core.memories import automatic
from recall_core.store import projects
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.app import Recall


def send_stale_guards_to_review(recall: Recall, memory_ids: Sequence[str]) -> None:
    """Send to review the hand-written guards that their rules no longer call for, and tell the user."""
    with recall.write() as transaction:
        stale = list(_with_stale_guards(transaction, memory_ids))
        for memory, wording in stale:
            automatic.split_off_guards(transaction, memory, wording)
        places = [(memory, projects.of_memory(transaction, memory)) for memory, _ in stale]
    for memory, project in places:
        if project:  # with no session, the project's next one shows it
            line = f"Recall: you reworded rule {memory.short_id}, so its old guard is off. See recall review."
            notices.post(recall.home, "", "", project, line)


def _with_stale_guards(store: Store, memory_ids: Sequence[str]) -> Iterator[tuple[Memory, str]]:
    """Yield each rule whose guards do not fit its words, with the words that they were written for."""
    for memory in store.with_ids(memory_ids):
        guards = [guard_from(each) for each in memory.guards or () if memory.state == "active"]
        wording = _wording_when_guarded(store, memory) if guards else None
        if wording and not all(_still_fits(guard, wording, memory.text) for guard in guards):
            yield memory, wording


def _wording_when_guarded(store: Store, memory: Memory) -> str | None:
    """Return the words that the rule had when its guards were last written, if the user has edited them."""
    wording = None
    for step in reversed(store.history(memory.id)):
        if "guards" in step.before:
            break
        if step.action == "edited":
            wording = step.before.get("text", wording)
    return wording


def _still_fits(guard: Guard, old: str, new: str) -> bool:
    """True if the new words give the guard, say the same, or name its subject and go against nothing."""
    if any(covers(each, guard) for each in compile_rule(new)):
        return True
    if compare(old, new) == compare(new, old) == "restates":
        return True
    subject = (*guard.subcommand, *guard.flags, *guard.arguments, *guard.patterns)
    named = _stems(" ".join(subject or guard.programs or guard.paths)) & _stems(old)
    return bool(named) and named <= _stems(new) and not contradicts(old, new)


def _stems(text: str) -> set[str]:
    return set(map(stem, words_of(text)))
