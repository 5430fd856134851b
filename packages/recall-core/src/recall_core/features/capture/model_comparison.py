"""A model's judgement of how a new rule relates to the older ones, which overrules `compare`."""

from __future__ import annotations

from recall_core.base.memory import Memory
from recall_core.contexts.worker import JobContext, WorkerContext
from recall_core.features.capture import announcements
from recall_core.features.capture.model_answers import is_same_statement
from recall_core.features.capture.questions import COMPARE_RULES
from recall_core.journal import notices
from recall_core.memories import reconcile
from recall_core.memories.reconcile import SUPERSEDING, Verdict
from recall_core.store.reader import Selection, Store

MAX_NEIGHBOURS = 8
#: With no more rules than this in its scope, a new rule is compared with them all.
SMALL_PROJECT = 40
MAX_READ = 500
#: A rule that seems to retire more than this many has probably been misjudged.
MAX_SUPERSEDED = 3


def compare_with_neighbours(memory_id: str, job: JobContext) -> None:
    with job.recall.read() as store:
        memory = next((each for each in store.with_ids([memory_id]) if each.state == "active"), None)
        neighbours = _neighbours(store, memory, job) if memory else []
    if not (memory and neighbours):
        return
    older = [{"number": number, "rule": each.text} for number, each in enumerate(neighbours, 1)]
    answer = job.model.ask(COMPARE_RULES, {"new": memory.text, "older": older})
    relations = {each.number: each.relation for each in answer.comparisons} if answer else {}
    verdicts = [(each, relations[n]) for n, each in enumerate(neighbours, 1) if n in relations]
    if sum(relation in SUPERSEDING for _, relation in verdicts) > MAX_SUPERSEDED:
        verdicts = [(each, "unsure" if relation in SUPERSEDING else relation) for each, relation in verdicts]
    with job.write() as context:
        if context.transaction.with_ids([memory.id]) == [memory]:
            unchanged = context.transaction.with_ids([each.id for each, _ in verdicts])
            _apply(memory, [verdict for verdict in verdicts if verdict[0] in unchanged], context)


def _neighbours(store: Store, memory: Memory, job: JobContext) -> list[Memory]:
    """Return the memories that it has already superseded by its wording, and those that it could.

    In a small project those are all its rules, since two rules can clash without sharing a word. They are
    sorted by their words, so that the same rules give the same question.
    """
    by_wording = [each for each in store.superseded_by(memory) if _was_automatic(store, each, memory)]
    every = store.memories(Selection(project=job.project, facts=False, adopted=False), MAX_READ)
    rules = _replaceable(every, memory)
    nearest = _replaceable(
        reconcile.nearest(store, f"{memory.text} {memory.quote or ''}", job.project), memory
    )
    is_small = len(every) < MAX_READ and len(rules) <= SMALL_PROJECT
    chosen = [*[*by_wording, *nearest][:MAX_NEIGHBOURS], *(rules if is_small else ())]
    return sorted({each.id: each for each in chosen}.values(), key=lambda each: each.text)


def _replaceable(others: list[Memory], memory: Memory) -> list[Memory]:
    return [
        each
        for each in filter(reconcile.is_rule, others)
        if reconcile.may_supersede(memory, each) and reconcile.is_earlier(each, memory)
    ]


def _was_automatic(store: Store, superseded: Memory, memory: Memory) -> bool:
    """True if it was superseded by its wording, and is not merely a part of what the memory quotes."""
    last = store.history(superseded.id)[-1]
    is_part = last.actor == "agent" and is_same_statement(superseded.text, memory.quote or "")
    return last.action in SUPERSEDING.values() and not is_part


def _apply(memory: Memory, verdicts: list[Verdict], context: WorkerContext) -> None:
    transaction, before, open_verdicts = context.transaction, memory, []
    for older, relation in verdicts:
        if older.state == "superseded" and relation not in SUPERSEDING:
            older = reconcile.reinstate(transaction, older, "agent")
            notices.remove_mentioning(context.recall.home, older.short_id)
            context.notify(announcements.reinstated(older, memory))
        if older.id == memory.conflicts_with and relation != "unsure":
            memory = reconcile.close_conflict(transaction, memory, "agent")
        if older.state != "superseded":
            open_verdicts.append((older, relation))
    memory, superseded = reconcile.settle(transaction, memory, open_verdicts, "agent")
    if superseded or (memory.conflicts_with and not before.conflicts_with):
        notices.remove_mentioning(context.recall.home, f"recall drop {memory.short_id}")
        context.notify(announcements.learned(memory, transaction.superseded_by(memory), context))
