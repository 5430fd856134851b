"""The first pass over a prompt, which needs no model and is committed at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from recall_core.base import clock
from recall_core.base.events import Prompt
from recall_core.base.memory import Draft, Remembered, Rule
from recall_core.base.settings import Settings
from recall_core.base.text import shorten
from recall_core.contexts.worker import ClassifyContext, WorkerContext
from recall_core.features.capture import announcements
from recall_core.features.capture.classifier import find_retractions, might_hold_rule
from recall_core.journal import decisions
from recall_core.journal.jobs import Job
from recall_core.memories import reconcile, scopes
from recall_core.plugin.manager import Plugins

REFINE = "capture.refine"
MAX_QUOTE_LENGTH = 2000

DOUBTFUL = "it may not be meant as a lasting rule"
_UNVERIFIED = "it came from a prompt that a model may have written, such as a headless one"


def learn(prompt: Prompt, context: WorkerContext, said_at: str | None = None) -> list[Remembered]:
    """Store the rules in a prompt, and queue the model's pass.

    `said_at` is given for an earlier prompt that is only now being read.
    """
    if prompt.author == "machine" or decisions.read(prompt.text):
        return []
    is_typed = prompt.author == "person" or context.settings.capture_headless
    results, for_model = [], []
    for rule in _rules(prompt.text, context, is_typed):
        results.append(result := context.remember(draft_of(rule, is_typed).replace(said_at=said_at)))
        if memory := result.memory:
            announce(result, context)
            steps = context.transaction.history(memory.id)
            # What was there before this prompt is not the model's to reword or retract.
            is_new = all(step in context.transaction.changes for step in steps)
            for_model.append({"id": memory.id, "words": rule.text, "steps": len(steps) if is_new else 0})
    if results and prompt.author == "person" and prompt.session and not said_at:  # a preview has no session
        _note_taught(results, context)
    # A script can send thousands of headless prompts, and at best each would yield a proposal.
    if is_typed and (results or passes_gate(prompt.text, context.settings)):
        data = {"learned": for_model, "typed_at": said_at or context.at, "said_at": said_at or clock.now()}
        context.defer(Job(task=REFINE, data=data), prompt)
    return results


def passes_gate(text: str, settings: Settings) -> bool:
    return settings.capture_gate == "off" or might_hold_rule(text)


def classified(text: str, plugins: Plugins, context: ClassifyContext) -> Sequence[Rule] | None:
    """Return the rules found by the first `classify` plugin that answers, or None if none does."""
    answers = plugins.ask_for_many("classify", Rule, text=text, context=context)
    return next((rules for _, rules in answers), None)


def draft_of(rule: Rule, is_typed: bool = True) -> Draft:
    doubt = DOUBTFUL if rule.doubtful else None
    return Draft(
        text=rule.text,
        type=rule.type,
        origin="user" if is_typed else "agent",
        quote=shorten(rule.quote or rule.text, MAX_QUOTE_LENGTH),
        universal=rule.universal,
        vague=rule.vague,
        folder=rule.folder,
        branch=rule.branch,
        until=rule.until,
        doubt=doubt if is_typed else _UNVERIFIED,
    )


def announce(result: Remembered, context: WorkerContext) -> None:
    if result.memory and result.action != "reinforced":
        context.notify(announcements.learned(result.memory, result.superseded, context))
        if result.memory.vague:
            context.ask_to_restate(result.memory)


def _note_taught(results: Sequence[Remembered], context: WorkerContext) -> None:
    """Let a bare `recall drop` mean what the prompt newly taught, even before its notice has been shown."""
    stored = (each.memory for each in results if each.memory and each.action != "reinforced")
    new = [each.short_id for each in stored if not announcements.was_known(each, context)]
    decisions.note_announced(context.session, context.at, new)


def _rules(text: str, context: WorkerContext, is_typed: bool) -> Iterator[Rule]:
    """Yield the prompt's retractions and rules.

    A retraction often looks like a one-off request, so it counts only if it reverses a stored rule.
    """
    first_pass = ClassifyContext(project=context.project, settings=context.settings)
    rules = classified(text, context.plugins, first_pass) or ()
    retractions = [each for each in find_retractions(text) if is_typed and _reverses_a_rule(each, context)]
    yield from retractions
    yield from (rule for rule in rules if not any(rule.text in each.text for each in retractions))


def _reverses_a_rule(rule: Rule, context: WorkerContext) -> bool:
    verdicts = reconcile.verdicts_on(context.transaction, scopes.gist(draft_of(rule)), context.project)
    verdicts = [(older, relation) for older, relation in verdicts if not older.has_expired]
    return any(relation == "reverses" and older.state == "active" for older, relation in verdicts)
