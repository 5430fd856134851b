"""Compiling in a session's job runner: a rule that has just changed at once, and a backlog bit by bit."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterator, Sequence

from recall_core.base.text import counted, shorten
from recall_core.contexts.worker import JobContext
from recall_core.features.guards.compiling.queue import PURPOSE, Compiled, Queue
from recall_core.features.guards.deriving.summaries import summaries_of
from recall_core.llm import ledger
from recall_core.memories.transaction import Transaction

BACKLOG_BATCHES_PER_JOB = 2
MAX_RULES_NAMED = 3


def compile_changed(job: JobContext, memory_ids: Collection[str]) -> None:
    """Ask about those of these rules that wait."""
    queue = _queue_of(job)
    for batch in queue.batches([rule for rule in queue.waiting() if rule.id in memory_ids]):
        _announce(job, queue.compile(job.model, batch))


def compile_backlog(job: JobContext) -> None:
    """Ask about the batches that hold the newest rules, while there are calls for it and nothing newer."""
    queue = _queue_of(job)
    waiting = queue.waiting()
    age = {rule.id: place for place, rule in enumerate(waiting)}
    batches = sorted(queue.batches(waiting), key=lambda batch: min(age[rule.id] for rule in batch))
    compiled = []
    for batch in batches[:BACKLOG_BATCHES_PER_JOB]:
        if job.has_work_waiting() or not _has_calls_for_backlog(job):
            break
        compiled += (answered := queue.compile(job.model, batch))
        if not answered and job.model.failure:
            break
    _announce(job, compiled)


def _queue_of(job: JobContext) -> Queue:
    @contextlib.contextmanager
    def write() -> Iterator[Transaction]:
        with job.write() as context:  # which also tells the user of the transaction's warnings
            yield context.transaction

    return Queue(job.recall, job.project, write)


def _has_calls_for_backlog(job: JobContext) -> bool:
    budget = job.model.budget
    with job.recall.read() as store:
        return ledger.has_calls_to_spare(store, budget.cap) or budget.share_left(store, PURPOSE) > 0


def _announce(job: JobContext, compiled: Sequence[Compiled]) -> None:
    """Tell the user which rules the model has given guards, what those stop, and which are held."""
    rules = [each.rule for each in compiled if each.has_gained and each.effect == "enforced"]
    held = [each.rule for each in compiled if each.rule.waiting_guards]
    if not (rules or held) or job.settings.guards != "on":
        return
    with job.write() as context:
        summaries = summaries_of(context.transaction, rules[:MAX_RULES_NAMED])
        for rule in (rule for rule in rules if rule.id in summaries):
            context.notify(
                f'Recall now enforces "{shorten(rule.text, 100)}", with a guard that a model wrote '
                f"(undo: recall guard set {rule.short_id} off). {summaries[rule.id]}"
            )
        if more := len(rules[MAX_RULES_NAMED:]):
            context.notify(f"Recall now enforces {counted(more, 'more rule')} too. See recall guard list.")
        if held:
            named = counted(len(held), "rule") if held[1:] else f'"{shorten(held[0].text, 100)}"'
            offer = "" if held[1:] else f" (arm it: recall keep {held[0].short_id})"
            context.notify(
                f"A guard for {named} would have stopped ordinary work here, so it only warns. "
                f"See recall review{offer}."
            )
