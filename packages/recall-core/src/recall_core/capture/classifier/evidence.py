"""The signs for and against a statement being a rule, each with its weight and its reason."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from recall_core.capture.classifier.lexicon import languages, scope, topics
from recall_core.capture.classifier.mood import Mood, bare


class Sign(NamedTuple):
    points: int
    reason: str


_FORMS = {
    Mood.ABSOLUTE: Sign(4, "an order with always or never"),
    Mood.POLICY: Sign(4, "states a policy"),
    Mood.CHOICE: Sign(2, "picks one thing over another"),
    Mood.PRACTICE: Sign(3, "says how you work"),
    Mood.TASTE: Sign(3, "states a taste"),
    Mood.CEASE: Sign(3, "an order to stop a habit"),
    Mood.OBLIGATION: Sign(1, "a requirement"),
    Mood.PROHIBITION: Sign(1, "an order not to do something"),
    Mood.MANNER: Sign(1, "an order about a way of working"),
    Mood.CONVENTION: Sign(1, "describes an arrangement"),
    Mood.TASK: Sign(0, "a job to do"),
    Mood.OTHER: Sign(0, "a remark"),
}


def form(words: str, mood: Mood) -> list[Sign]:
    """What the statement's grammar and subject are worth by themselves."""
    return [_FORMS[mood], *_best(words, "about how the work is done", {topics.CRAFT: 1})]


def reach(words: str, clause: str, mood: Mood) -> list[Sign]:
    """Signs of holding beyond one place and one moment."""
    if mood is Mood.OTHER:
        return []
    occasion = _best(words, "comes round again", {scope.RECURRING: 3, scope.REMINDER: 2})
    if mood is Mood.TASK:
        # "Rename it everywhere in this repo" reaches far, but is done once. Only an occasion repeats it.
        return occasion
    signs = occasion or _best(words, "not tied to this task", {scope.CHECKPOINT: 2, scope.ASIDE: 1})
    # In a plain order, "here" is usually a line of code.
    here_is_local = mood in (Mood.PROHIBITION, Mood.MANNER) and not topics.TOOL.search(words)
    signs += _best(words, "holds in all your projects", {scope.UNIVERSAL: 3}) or _best(
        words, "holds for the project", {scope.PROJECT_WIDE: 2, scope.HERE: 0 if here_is_local else 1}
    )
    if mood in (Mood.OBLIGATION, Mood.CONVENTION) and scope.GENERIC_SUBJECT.match(clause):
        signs.append(Sign(2, "about a whole kind of thing"))
    elif mood is not Mood.ABSOLUTE:
        signs += _best(words, "covers every case", {scope.QUANTIFIER: 1})
    # A choice rules something out by its form, with or without the comma of "use yarn, not npm".
    if mood is Mood.CHOICE or scope.EXCLUSIVE.search(words):
        signs.append(Sign(1, "rules something out"))
    return signs


def doubts(words: str, clause: str, mood: Mood) -> list[Sign]:
    """Signs that the statement is about the task in hand, or is no instruction at all."""
    # An order may name a fault or a past event as its reason; a description that does is a report.
    describes = mood in (Mood.OBLIGATION, Mood.CONVENTION, Mood.PRACTICE, Mood.OTHER)
    is_strong = _FORMS[mood].points >= _FORMS[Mood.PRACTICE].points
    evidence = [
        (2, "points at something in the conversation", scope.DEICTIC.search(clause)),
        (3, "says what the product should do", topics.FEATURE.search(clause if is_strong else words)),
        (3, "is not sure", scope.UNCERTAIN.search(words if describes else clause)),
        (3, "reports a fault", (describes and topics.FAULT.search(words)) or topics.SYMPTOM.search(clause)),
        (2, "may be about the running program", _specifies_runtime(words, clause)),
        (2, "tells of the past", describes and scope.PAST.search(clause)),
        (2, "picks a value for one spot", mood is Mood.CHOICE and topics.VALUE.search(clause)),
    ]
    return [Sign(-points, reason) for points, reason, found in evidence if found]


def other_language(words: str, lead_in: str) -> list[Sign]:
    """Explicit markers in a language whose grammar is not read."""
    if languages.NOT_A_RULE.search(words):
        return []
    if standing := languages.STANDING.search(words) or languages.STANDING.search(lead_in):
        return [Sign(5, f"said to last: '{standing[0]}'")]
    support = [
        *_best(words, "an order", {languages.ORDER: 1}),
        *_best(words, "holds for the project", {languages.PROJECT_WIDE: 1}),
        *_best(words, "holds in all your projects", {languages.UNIVERSAL: 1}),
    ]
    always = _best(words, "covers every case", {languages.ALWAYS: 3})
    return always + support if always and support else []


def _best(words: str, meaning: str, worth: Mapping[re.Pattern[str], int]) -> list[Sign]:
    """The weightiest of some markers, if any is there: signs of the same thing count once."""
    found = [
        Sign(points, f"{meaning}: '{match[0]}'")
        for marker, points in worth.items()
        if points and (match := marker.search(words))
    ]
    return sorted(found)[-1:]


def _specifies_runtime(words: str, clause: str) -> bool:
    if topics.CRAFT.search(words):
        return False
    return bool(topics.RUNTIME_ACTION.search(clause) or topics.RUNTIME_ACTION.search(bare(words)))
