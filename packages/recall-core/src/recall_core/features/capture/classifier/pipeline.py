"""Runs the pipeline over a prompt, and reports what it made of each part."""

from functools import lru_cache
from typing import Literal, NamedTuple

from recall_core.features.capture.classifier.judge import Judgement, judge
from recall_core.features.capture.classifier.prose import own_prose, set_aside
from recall_core.features.capture.classifier.statements import Statement, statements
from recall_core.features.capture.classifier.surroundings import Setting, settings
from recall_core.features.capture.classifier.weights import Weights, fitted


class Reading(NamedTuple):
    """One part of a prompt, what becomes of it, and the reason in plain English."""

    text: str
    verdict: Literal["rule", "doubtful", "passing", "set aside"]
    why: str


def judged(text: str, weights: Weights | None = None) -> list[tuple[Statement, Judgement]]:
    """Each statement that the person made, in order, with the judgement on it."""
    return _judged(text, weights) if weights else list(_judged_as_fitted(text))


@lru_cache(maxsize=1)  # rules, retractions and the gate each ask about the same prompt in turn
def _judged_as_fitted(text: str) -> list[tuple[Statement, Judgement]]:
    return _judged(text, fitted())


def _judged(text: str, weights: Weights) -> list[tuple[Statement, Judgement]]:
    return [(statement, judge(statement, setting, weights)) for statement, setting in situated(text)]


def situated(text: str) -> list[tuple[Statement, Setting]]:
    """Each statement that the person made, in order, with its setting."""
    said = list(statements(own_prose(text)))
    return list(zip(said, settings(text, said), strict=True))


def explain(text: str) -> list[Reading]:
    """A reading of each statement and each block that was set aside, in the order of the prompt."""
    placed = [
        (statement.span.start, Reading(statement.worded(text), judgement.verdict, judgement.why))
        for statement, judgement in judged(text)
    ]
    placed += [(start, Reading(text[start:end], "set aside", why)) for start, end, why in set_aside(text)]
    return [reading for _, reading in sorted(placed) if reading.text]
