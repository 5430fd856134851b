"""Finds durable rules in a prompt, without a language model.

`prose` sets aside what the person did not say, `statements` splits the rest, and `objections` rules some out.
`pronouns` finds the statements that need an earlier one.
`features` describes each of the others by its `mood`, `signs`, `word_features` and `surroundings`, and
`judge` adds up their fitted `weights`, or knows a rule by its form: `routines`, `conventions` and `bans`.
`pipeline` runs those steps, and `rules` words the result.
`retractions` finds what takes a rule back, `gate` picks the prompts worth a model's time, and `grounding`
checks a model's answer against the prompt. The word lists are in `lexicon`. After changing any of it, run
`scripts/fit_classifier.py`.
"""

from recall_core.features.capture.classifier.gate import is_foreign, might_hold_rule
from recall_core.features.capture.classifier.grounding import (
    grounds_for,
    has_loose_pronoun,
    is_said_to_last,
    names_all_projects,
)
from recall_core.features.capture.classifier.pipeline import Reading, explain
from recall_core.features.capture.classifier.retractions import find_retractions
from recall_core.features.capture.classifier.rules import find_rules, type_of

__all__ = [
    "Reading",
    "explain",
    "find_retractions",
    "find_rules",
    "grounds_for",
    "has_loose_pronoun",
    "is_foreign",
    "is_said_to_last",
    "might_hold_rule",
    "names_all_projects",
    "type_of",
]

#: Compiling its patterns takes 0.1 s, so like a slow library it may be imported inside a function.
SLOW_TO_IMPORT = True
