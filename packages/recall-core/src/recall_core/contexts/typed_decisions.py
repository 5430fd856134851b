"""Carrying out, in the worker, a `recall keep` or `recall drop` that the user typed to their agent."""

from __future__ import annotations

from recall_core.base.errors import RecallError, StoreError, UnknownMemoryError
from recall_core.base.events import Event, Prompt
from recall_core.base.memory import Memory
from recall_core.contexts.worker import WorkerContext
from recall_core.journal import decisions, notices
from recall_core.journal.decisions import Decision
from recall_core.memories import deciding


def apply(event: Event, context: WorkerContext) -> None:
    """If the event is the user's decision, carry out all of it or none, and leave the answer for the hook."""
    if not (isinstance(event, Prompt) and decisions.is_users(event)):
        return
    if not (decision := decisions.read(event.text)):
        return
    try:
        with context.transaction.savepoint():
            chosen = _chosen(decision, context)
            lines = deciding.carry_out(context.transaction, decision.verb, chosen)
    except StoreError:
        raise
    except RecallError as error:
        chosen, lines = [], [f"Recall changed nothing. {error}"]
    for memory in chosen:  # an announcement that has yet to be shown is out of date now
        for verb in ("keep", "drop"):
            notices.remove_mentioning(context.recall.home, f"recall {verb} {memory.short_id})")
    context.answer = " ".join(lines)


def _chosen(decision: Decision, context: WorkerContext) -> list[Memory]:
    if decision.ids:
        return [_named(each, decision.verb, context) for each in decision.ids]
    announced = [
        _named(each, decision.verb, context) for each in decisions.just_announced(context.session, context.at)
    ]
    if not announced:
        raise RecallError(
            f"Nothing new was just announced in this session. Type recall {decision.verb} with an id, "
            "which `recall list` and `recall review list` show."
        )
    if replaced := next((each for each in announced if each.state == "superseded"), None):
        raise RecallError(
            f"{replaced.short_id} was replaced after it was announced. Give the id that you mean."
        )
    return announced


def _named(start: str, verb: str, context: WorkerContext) -> Memory:
    """Return the memory of this project, or the universal one, whose id starts this way."""
    try:
        return context.transaction.get(start, context.project)
    except UnknownMemoryError:
        other = context.transaction.get(start)  # raises, unless only another project has it
        raise RecallError(
            f"{other.short_id} is another project's. Run `recall {verb} {other.short_id}` in a terminal."
        ) from None
