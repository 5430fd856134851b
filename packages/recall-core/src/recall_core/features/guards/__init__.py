"""Stopping a tool call that goes against a rule of the user's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from recall_core.base.events import BeforeTool, Prompt, Reply
from recall_core.base.text import vocabulary
from recall_core.features.guards.session_keys import REFUSALS_KEY, TURNS_KEY
from recall_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from typer import Typer

    from recall_core.app import Recall
    from recall_core.base.explanation import Explanation
    from recall_core.base.memory import Change, Memory
    from recall_core.contexts.hook import HookContext
    from recall_core.contexts.worker import JobContext
    from recall_core.journal.jobs import Job
    from recall_core.store.reader import Store
    from recall_core.store.writer import Transaction

# Fewer than the negations in `language`: "skip the rule" and "kein Problem" say yes to a stopped call.
_REFUSALS = vocabulary("no nope nah don't dont not never stop said told nein non нет")
_COURTESIES = ("no problem", "no worries", "don't worry", "why not", "never mind")
_OPENING_WORDS = 3


@hookimpl
def on_prompt(event: Prompt, context: HookContext) -> None:
    if event.author == "person":
        context.session.increment(TURNS_KEY)
        if _is_refusal(event.text):
            context.session.increment(REFUSALS_KEY)


@hookimpl(tryfirst=True)
def before_tool(event: BeforeTool, context: HookContext) -> Reply | None:
    if context.settings.guards == "off" or not (event.call.command or event.call.files):
        return None
    from recall_core.features.guards.enforcement import enforce

    return enforce(context)


@hookimpl
def on_memory_changed(changes: Sequence[Change], transaction: Transaction) -> None:
    from recall_core.features.guards.derivation import GuardDerivation

    GuardDerivation().rewrite(transaction, [change.memory_id for change in changes])


@hookimpl
def describe_guards(memories: Sequence[Memory], store: Store) -> Mapping[str, Sequence[str]]:
    from recall_core.features.guards.messages import guards_of

    return guards_of(store, memories)


@hookimpl
def explain_trial(event: BeforeTool | Prompt, reply: Reply, recall: Recall) -> Explanation | None:
    from recall_core.features.guards.trials import explain

    return explain(recall, event, reply) if isinstance(event, BeforeTool) else None


@hookimpl
def on_job(job: Job, context: JobContext) -> None:
    from recall_core.features.guards.derivation import GuardDerivation
    from recall_core.journal.jobs import DERIVE

    if job.task == DERIVE:
        GuardDerivation().improve(context)


@hookimpl
def on_upkeep(recall: Recall) -> None:
    from recall_core.features.guards.derivation import GuardDerivation

    GuardDerivation().catch_up(recall)


@hookimpl
def register_commands() -> Typer:
    from recall_core.features.guards.commands import commands

    return commands


def _is_refusal(prompt: str) -> bool:
    """True if the prompt begins by saying no."""
    from recall_core.language.words import tokens  # only the prompt hook needs it

    opening = prompt[:100].lower().replace("’", "'")
    words = [token for token in tokens(opening) if any(map(str.isalnum, token))]
    is_courtesy = any(phrase in opening for phrase in _COURTESIES)
    return not is_courtesy and not _REFUSALS.isdisjoint(words[:_OPENING_WORDS])
