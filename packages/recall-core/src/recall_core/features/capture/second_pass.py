"""The second pass over a prompt: the model confirms, rewords, adds to or retracts what the first learned."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from recall_core.base.events import Prompt
from recall_core.base.memory import Memory, Rule
from recall_core.contexts.worker import JobContext, WorkerContext
from recall_core.features.capture import announcements, model_answers
from recall_core.features.capture.classifier import is_said_to_last
from recall_core.features.capture.first_pass import DOUBTFUL, announce, classified, draft_of
from recall_core.features.capture.questions import ModelPassContext
from recall_core.features.capture.transcript_sweep import previous_message
from recall_core.journal import notices
from recall_core.memories import automatic


def refine(prompt: Prompt, data: Mapping[str, Any], job: JobContext) -> list[Memory]:
    """Apply the model's reading of a prompt. Returns the memories that the prompt newly taught."""
    shown = model_answers.shown_to_model(prompt.text)
    runtime = job.recall.runtimes.get(job.runtime_name)
    previous = previous_message(prompt, data["typed_at"], runtime, job.project)
    question = ModelPassContext(
        project=job.project, settings=job.settings, model=job.model, previous_message=previous
    )
    answer = classified(shown, job.plugins, question)
    if answer is None:
        return []
    rules = model_answers.grounded(answer, prompt.text, job.project, data["said_at"])
    # An answer that is partly made up is no ground for taking a rule away.
    may_retract = len(rules) == len(answer)
    with job.write() as context:
        taught: dict[Rule, Memory] = {}
        unused, fragments = list(rules), []
        for first in data["learned"]:
            words = first["words"]
            about_it = _about(unused, words)
            memory = _if_untouched(first, context)
            # Of several rules made of one statement, the first takes its place and the others are added.
            unused = [rule for rule in unused if rule not in (about_it[:1] if memory else about_it)]
            if memory and about_it:
                taught[about_it[0]] = _reword(memory, about_it, context)
            elif memory and any(_quotes(rule, words) for rule in answer):
                fragments.append(memory)
            elif memory and may_retract and words in shown and not is_said_to_last(words, prompt.text):
                _retract(memory, context)
        taught |= _add(unused, data["said_at"], context)
        for fragment in fragments:
            _absorb(fragment, taught, context)
        return context.transaction.with_ids([memory.id for memory in taught.values()])


def _about(rules: Sequence[Rule], words: str) -> list[Rule]:
    """Return the model's rules that were made from these words, the closest first.

    A quote of the whole prompt does not make a rule about each statement in it.
    """
    shares = {rule: model_answers.share_kept(rule.text, words) for rule in rules if _quotes(rule, words)}
    return sorted((rule for rule in shares if shares[rule]), key=lambda rule: -shares[rule])


def _quotes(rule: Rule, words: str) -> bool:
    return rule.text == words or model_answers.is_same_statement(rule.quote or rule.text, words)


def _if_untouched(first: Mapping[str, Any], context: WorkerContext) -> Memory | None:
    """The memory, unless the user or a later prompt has had a say in it while the model was thinking."""
    is_untouched = len(context.transaction.history(first["id"])) == first["steps"]
    return next(iter(context.transaction.with_ids([first["id"]])), None) if is_untouched else None


def _reword(memory: Memory, rules: Sequence[Rule], context: WorkerContext) -> Memory:
    """Give the memory the wording of the first rule, if the rules together say all that it did."""
    transaction, rule = context.transaction, rules[0]
    sound = [each for each in rules if not model_answers.doubt_about_wording(each.text, _said(each, memory))]
    is_faithful = rule in sound and model_answers.says_all_of(
        " ".join(each.text for each in sound), memory.text
    )
    is_free = not transaction.same_wording(rule.text, memory.project_id)
    text = rule.text if is_faithful and is_free else memory.text
    was_in_doubt = memory.state == "proposed" and memory.doubt == DOUBTFUL
    confirms = was_in_doubt and not rule.doubtful and context.settings.review != "all"
    # A wording that is turned down may have been about only a part of the memory, and so may its scope.
    reading = draft_of(rule) if is_faithful else None
    replaced = transaction.superseded_by(memory)
    refined = automatic.refine(
        transaction, memory, text, vague=rule.vague, confirms=confirms, reading=reading
    )
    if refined == memory:
        return memory
    memory = refined
    for affected in (memory, *replaced):
        notices.remove_mentioning(context.recall.home, affected.short_id)
    context.notify(announcements.learned(memory, transaction.superseded_by(memory), context))
    if memory.vague:
        context.ask_to_restate(memory)
    return memory


def _said(rule: Rule, memory: Memory) -> str:
    """Return the user's words that a model's rule stands for: the memory's, or more if it quotes more."""
    return rule.quote if rule.quote and memory.text.rstrip(".") in rule.quote else memory.text


def _absorb(fragment: Memory, taught: Mapping[Rule, Memory], context: WorkerContext) -> None:
    """Supersede a part of the prompt by the rule that quotes it, if that loses nothing that was in force."""
    transaction = context.transaction
    [fragment] = transaction.with_ids([fragment.id])  # a rule that was added since may have replaced it
    for rule, memory in taught.items():
        [whole] = transaction.with_ids([memory.id])
        if fragment.state == "active":
            is_kept = whole.state == "active" and model_answers.says_all_of(whole.text, fragment.text)
        else:
            is_kept = fragment.state == "proposed" and whole.text == rule.text
        if is_kept and whole.id != fragment.id and _quotes(rule, fragment.text):
            notices.remove_mentioning(context.recall.home, fragment.short_id)
            automatic.absorb(transaction, fragment, whole)
            return


def _retract(memory: Memory, context: WorkerContext) -> None:
    """Demote a memory that the model took for a one-off.

    It is not deleted: saying it again or restoring it brings it back, and then for good.
    """
    for affected in (memory, *context.transaction.superseded_by(memory)):
        notices.remove_mentioning(context.recall.home, affected.short_id)
    automatic.retract(context.transaction, memory)
    if memory.state == "active":
        context.notify(announcements.retracted(memory))


def _add(rules: Sequence[Rule], said_at: str, context: WorkerContext) -> dict[Rule, Memory]:
    added = {}
    for rule in rules:
        draft = draft_of(rule)
        doubt = draft.doubt or model_answers.doubt_about_wording(rule.text, rule.quote or rule.text)
        result = context.remember(draft.replace(doubt=doubt, said_at=said_at))
        announce(result, context)
        if result.memory and result.action != "reinforced":
            added[rule] = result.memory
    return added
