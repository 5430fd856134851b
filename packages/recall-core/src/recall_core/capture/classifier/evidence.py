"""The signs that a statement is a rule, each with its weight and its reason."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from recall_core.capture.classifier.lexicon import forms, languages, scope, topics
from recall_core.capture.classifier.mood import Mood, clauses, mood_of
from recall_core.capture.classifier.statements import Statement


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
    Mood.DESCRIPTION: Sign(0, "describes the project"),
    Mood.TASK: Sign(0, "a job to do"),
    Mood.OTHER: Sign(0, "a remark"),
}


def describes(mood: Mood) -> bool:
    """Whether a statement in this mood says how things are, and gives no order."""
    return mood in (Mood.OBLIGATION, Mood.CONVENTION, Mood.DESCRIPTION, Mood.PRACTICE, Mood.OTHER)


def form(statement: Statement, clause: str, mood: Mood) -> list[Sign]:
    """What the statement's grammar and subject are worth by themselves."""
    parts = [(mood_of(part), part) for part in clauses(statement.words)]
    # A job that is tacked on says nothing about the subject of the clause before it.
    jobs = [part for kind, part in parts if kind is Mood.TASK and part not in clause]
    subject = statement.words
    if mood in (Mood.CEASE, Mood.DESCRIPTION, Mood.CONVENTION):
        for job in jobs:
            subject = subject.replace(job, "")
    signs = [_FORMS[mood], *_best(subject, "about how the work is done", {topics.CRAFT: 1})]
    if mood is Mood.DESCRIPTION and forms.IS_NAMED.search(statement.typed):
        signs.append(Sign(1, "names what is used"))
    moods = {kind for kind, _ in parts}
    if mood is Mood.PROHIBITION and Mood.CONVENTION in moods:
        signs.append(Sign(1, "gives an arrangement as its reason"))
    if mood is Mood.PROHIBITION and scope.BAN_IN_PROJECT.match(clause) and len(signs) == 1:
        signs.append(Sign(1, "bans a named thing"))
    if forms.KIND_AND_MANNER.match(clause):
        signs.append(Sign(1, "says how to do a whole kind of thing"))
    return signs


def reach(words: str, clause: str, mood: Mood) -> list[Sign]:
    """Signs of holding beyond one place and one moment."""
    sanction = _best(words, "the alternative is not accepted", {scope.SANCTION: 2})
    if mood is Mood.OTHER and sanction:
        return sanction + _best(words, "holds for the project", {scope.PROJECT_WIDE: 1})
    if mood is Mood.OTHER:
        return _best(words, "holds in all your projects", {scope.UNIVERSAL: 2})
    occasions = {scope.RECURRING: 3, forms.AGENT_CONDITION: 3, scope.REMINDER: 2}
    occasion = _best(words, "comes round again", occasions)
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
    if sanction and _is_corroborated(words, clause):
        signs += sanction
    elif mood is Mood.CHOICE or scope.EXCLUSIVE.search(words):
        signs.append(Sign(1, "rules something out"))
    return signs


def other_language(words: str, lead_in: str) -> list[Sign]:
    """Explicit markers in a language whose grammar is not read."""
    if languages.NOT_A_RULE.search(words):
        return []
    if standing := languages.STANDING.search(words) or languages.STANDING.search(lead_in):
        return [Sign(5, f"said to last: '{standing[0]}'")]
    place = _best(words, "holds in all your projects", {languages.UNIVERSAL: 1}) or _best(
        words, "holds for the project", {languages.PROJECT_WIDE: 1}
    )
    order = _best(words, "an order", {languages.ORDER: 1})
    craft = _best(words, "about how the work is done", {languages.CRAFT: 1})
    if practice := _best(words, "says how you work", {languages.PRACTICE: 2}):
        contrast = _best(words, "rules something out", {languages.NEGATION: 1, languages.ALWAYS: 1})
        return practice + place + contrast
    if place and order and (contrast := _best(words, "rules something out", {languages.FORBIDS: 2})):
        return place + order + contrast
    always = _best(words, "covers every case", {languages.ALWAYS: 3})
    if always and not order and languages.ONE_THING.match(words):
        return []
    if always and (order or place):
        return always + order + place
    # With no order in it, this has the same shape as a complaint.
    return [Sign(2, always[0].reason), *craft] if always and craft else []


def _best(words: str, meaning: str, worth: Mapping[re.Pattern[str], int]) -> list[Sign]:
    """The weightiest of some markers, if any is there: signs of the same thing count once."""
    found = [
        Sign(points, f"{meaning}: '{match[0]}'")
        for marker, points in worth.items()
        if points and (match := marker.search(words))
    ]
    return sorted(found)[-1:]


def _is_corroborated(words: str, clause: str) -> bool:
    """A sanction supports another clause, and is no evidence for itself."""
    if scope.SANCTION.search(words.replace(clause, "")):
        return True
    others = [other for other in clauses(words) if other != clause]
    return any(mood_of(other) is Mood.CONVENTION or scope.HERE.match(other) for other in others)
