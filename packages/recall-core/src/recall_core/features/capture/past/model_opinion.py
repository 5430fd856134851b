"""A model's opinion of past prompts, believed only as far as the user's own words bear it out."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core.app import Recall
from recall_core.base.memory import Rule
from recall_core.features.capture import model_answers
from recall_core.features.capture.classifier import has_loose_pronoun
from recall_core.features.capture.first_pass import classified
from recall_core.features.capture.past.prompts import Said
from recall_core.features.capture.questions import ModelPassContext
from recall_core.llm.model import Model


def questions_in(found: Sequence[Said]) -> list[list[Said]]:
    """Group the prompts by text, so that each text costs one call.

    Those with a rule come first: the others can wait for another day's cap.
    """
    by_text: dict[str, list[Said]] = {}
    for said in reversed(found):
        if said.text.strip():
            by_text.setdefault(said.text, []).append(said)
    return sorted(by_text.values(), key=lambda alike: (not alike[0].rules, -len(alike)))


def ask(recall: Recall, model: Model, alike: Sequence[Said]) -> bool:
    """Replace the prompts' rules with the model's. Returns False, changing nothing, if it gave no answer."""
    first = alike[0]
    context = ModelPassContext(project=first.session.place.project, settings=recall.settings, model=model)
    shown = model_answers.shown_to_model(first.text)
    answer = classified(shown, recall.plugins, context)
    if answer is None:
        return False
    grounded = model_answers.grounded(answer, first.text, context.project, first.at)
    # An answer that is partly made up, or that was given without seeing a rule, is no ground for dropping it.
    kept = [
        rule
        for rule in first.rules
        if (len(grounded) < len(answer) or rule.text not in shown)
        and not any(model_answers.is_same_statement(each.quote or each.text, rule.text) for each in grounded)
    ]
    # The person's words, which replace a wording in doubt, may not say what they point at.
    rules = [*(rule for rule in map(_faithful, grounded) if not has_loose_pronoun(rule.text)), *kept]
    for said in alike:
        said.rules, said.was_asked = rules, True
    return True


def _faithful(rule: Rule) -> Rule:
    words = rule.quote or rule.text
    return rule.replace(text=words) if model_answers.doubt_about_wording(rule.text, words) else rule
