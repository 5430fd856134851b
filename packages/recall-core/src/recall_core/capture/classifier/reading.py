"""Runs the pipeline over a prompt, and reports what it made of each part."""

from typing import Literal, NamedTuple

from recall_core.capture.classifier.judge import Judgement, judge
from recall_core.capture.classifier.prose import own_prose, set_aside
from recall_core.capture.classifier.setting import Setting, settings
from recall_core.capture.classifier.statements import Statement, statements
from recall_core.capture.classifier.weights import Weights, fitted


class Reading(NamedTuple):
    """One part of a prompt, what becomes of it, and the reason in plain English."""

    text: str
    verdict: Literal["rule", "doubtful", "passing", "set aside"]
    why: str


def judged(text: str, weights: Weights | None = None) -> list[tuple[Statement, Judgement]]:
    """Each statement that the person made, in order, with the judgement on it."""
    return [
        (statement, judge(statement, setting, weights or fitted())) for statement, setting in situated(text)
    ]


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
