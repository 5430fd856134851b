"""Everything about a statement that can carry a weight."""

from bisect import bisect
from collections.abc import Container, Sequence
from math import sqrt
from typing import NamedTuple

from recall_core.features.capture.classifier.mood import Mood, clauses, main_clause, mood_of
from recall_core.features.capture.classifier.signs import FOREIGN_ORDER, LASTING, UNTIED, Sign, signs
from recall_core.features.capture.classifier.statements import Statement
from recall_core.features.capture.classifier.surroundings import SETS_TASK, Setting
from recall_core.features.capture.classifier.word_features import edges, vocabulary, words_and_marks

WORDING = "its wording"

_WORD_COUNTS = (3, 6, 12, 20, 35)
_FEW_WORDS = 4

_FAMILIES = {
    **dict.fromkeys((Mood.ABSOLUTE, Mood.POLICY, Mood.TASTE, Mood.CEASE), "firm"),
    **dict.fromkeys((Mood.CHOICE, Mood.PROHIBITION, Mood.MANNER), "order"),
    **dict.fromkeys((Mood.PRACTICE, Mood.OBLIGATION, Mood.CONVENTION, Mood.DESCRIPTION), "account"),
    Mood.TASK: "job",
    Mood.OTHER: "remark",
}
#: Signs that change what all the others are worth, each with its name among the weights.
_DECISIVE = {SETS_TASK: "with-task", UNTIED: "untied", LASTING: "lasting", FOREIGN_ORDER: "foreign"}


class Feature(NamedTuple):
    #: What gets the credit for its weight, when a verdict is explained.
    sign: Sign
    #: How much of its weight counts.
    share: float = 1


def features(statement: Statement, setting: Setting, common: Container[str]) -> dict[str, Feature]:
    """The features of a statement, by their names among the weights."""
    words = statement.words
    mood, clause = main_clause(words)
    said = words_and_marks(words)
    found = _crossed(mood, list(signs(statement, clause)), [Sign(each) for each in setting.signs])
    for other in map(mood_of, clauses(words)):
        if other is not mood:
            found[f"also {other.value}"] = Feature(Sign(other.value))
    found[f"length {bisect(_WORD_COUNTS, len(said))}"] = Feature(Sign(WORDING))
    for name, shown_by in edges(words, clause, common):
        found[name] = Feature(Sign(WORDING, shown_by))
    for name, shown_by in vocabulary(said, common):
        found[name] = Feature(Sign(WORDING, shown_by), _share_among(said))
    around = Feature(Sign("the words around it"), _share_among(setting.nearby))
    return found | {f"near {token}": around for token in setting.nearby}


def _crossed(mood: Mood, own: list[Sign], around: list[Sign]) -> dict[str, Feature]:
    """Make a feature of each sign, alone and paired with the mood and the decisive signs.

    The pairs matter: "in this repo" makes a rule of a ban, but not of a job.
    """
    form = Sign(mood.value)
    company = {"sign": [form, *own, *around], _FAMILIES[mood]: own + around}
    present = {sign.meaning for sign in own + around}
    company |= {kind: [form, *own, *around] for meaning, kind in _DECISIVE.items() if meaning in present}
    return {f"{kind} {sign.meaning}": Feature(sign) for kind, members in company.items() for sign in members}


def _share_among(words: Sequence[str]) -> float:
    """The weight of each word, which falls with length so that a long sentence does not add up to a rule."""
    return sqrt(_FEW_WORDS / max(_FEW_WORDS, len(words)))
