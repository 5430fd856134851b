"""The second pass over a prompt: the model confirms, rewords, adds to or retracts what the first learned."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from recall_core.base.events import Prompt
from recall_core.base.memory import Memory, Rule
from recall_core.contexts.worker import JobContext, WorkerContext
from recall_core.features.capture import announcements, model_answers
from recall_core.features.capture.first_pass import DOUBTFUL, announce, classified, draft_of
from recall_core.features.capture.questions import ModelPassContext
from recall_core.features.capture.transcript_sweep import previous_message
from recall_core.journal import notices
from recall_core.memories import automatic


def refine(prompt: Prompt, data: Mapping[str, Any], job: JobContext) -> list[Memory]:
    """Apply the model's reading of a prompt. Returns the memories that the prompt newly taught."""
    shown = model_answers.shown_to_model(prompt.text)
    previous = previous_message(prompt, data["typed_at"], job.recall.runtimes.get(job.runtime_name))
    question = ModelPassContext(
        project=job.project, settings=job.settings, model=job.model, previous_message=previous
    )
    answer = classified(shown, job.plugins, question)
    if answer is None:
        return []
    rules = model_answers.grounded(answer, prompt.text)
    # An answer that is partly made up is no ground for taking a rule away.
    may_retract = len(rules) == len(answer)
    with job.write() as context:
        taught = []
        for first in data["learned"]:
            about_it = _about(rules, first["words"])
            memory = _if_untouched(first, context)
            # Of several rules made of one statement, the first takes its place and the others are added.
            rules = [rule for rule in rules if rule not in (about_it[:1] if memory else about_it)]
            if memory and about_it:
                taught.append(_reword(memory, about_it, context))
            elif memory and may_retract and first["words"] in shown and not _is_covered(memory, answer):
                _retract(memory, context)
        return taught + _add(rules, data["said_at"], context)


def _about(rules: Sequence[Rule], words: str) -> list[Rule]:
    """Return the model's rules that were made from these words, the closest first.

    A quote of the whole prompt does not make a rule about each statement in it.
    """
    shares = {rule: model_answers.share_kept(rule.text, words) for rule in rules if _quotes(rule, words)}
    return sorted((rule for rule in shares if shares[rule]), key=lambda rule: -shares[rule])


def _quotes(rule: Rule, words: str) -> bool:
    return rule.text == words or model_answers.is_same_statement(rule.quote or rule.text, words)


def _is_covered(memory: Memory, answer: Sequence[Rule]) -> bool:
    """True if one of the model's rules quotes the memory.

    One rule may span two statements. It then rewords the first, and the second stays.
    """
    return any(_quotes(rule, memory.text) for rule in answer)


def _if_untouched(first: Mapping[str, Any], context: WorkerContext) -> Memory | None:
    """The memory, unless the user or a later prompt has had a say in it while the model was thinking."""
    is_untouched = len(context.transaction.history(first["id"])) == first["steps"]
    return next(iter(context.transaction.with_ids([first["id"]])), None) if is_untouched else None


def _reword(memory: Memory, rules: Sequence[Rule], context: WorkerContext) -> Memory:
    """Give the memory the wording of the first rule, if the rules together say all that it did."""
    transaction, rule = context.transaction, rules[0]
    sound = [each for each in rules if not model_answers.doubt_about_wording(each.text, memory.text)]
    is_faithful = rule in sound and model_answers.says_all_of(
        " ".join(each.text for each in sound), memory.text
    )
    is_free = not transaction.same_wording(rule.text, memory.project_id)
    text = rule.text if is_faithful and is_free else memory.text
    was_in_doubt = memory.state == "proposed" and memory.doubt == DOUBTFUL
    confirms = was_in_doubt and not rule.doubtful and context.settings.review != "all"
    refined = automatic.refine(transaction, memory, text, vague=rule.vague, confirms=confirms)
    if refined == memory:
        return memory
    memory = refined
    notices.remove_mentioning(context.recall.home, memory.short_id)
    context.notify(announcements.learned(memory, transaction.superseded_by(memory), context))
    if memory.vague:
        context.ask_to_restate(memory)
    return memory


def _retract(memory: Memory, context: WorkerContext) -> None:
    """Demote a memory that the model took for a one-off.

    It is not deleted: saying it again or restoring it brings it back, and then for good.
    """
    for affected in (memory, *context.transaction.superseded_by(memory)):
        notices.remove_mentioning(context.recall.home, affected.short_id)
    automatic.retract(context.transaction, memory)
    if memory.state == "active":
        context.notify(announcements.retracted(memory))


def _add(rules: Sequence[Rule], said_at: str, context: WorkerContext) -> list[Memory]:
    added = []
    for rule in rules:
        draft = draft_of(rule)
        doubt = draft.doubt or model_answers.doubt_about_wording(rule.text, rule.quote or rule.text)
        result = context.remember(draft.replace(doubt=doubt, said_at=said_at))
        announce(result, context)
        if result.memory and result.action != "reinforced":
            added.append(result.memory)
    return added
