"""The structural signs that show whether a statement is a rule. What each is worth is fitted."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from recall_core.features.capture.classifier.lexicon import forms, grammar, languages, scope, topics
from recall_core.features.capture.classifier.mood import Mood, asks_for_a_job, bare, clauses, mood_of
from recall_core.features.capture.classifier.statements import Statement


class Sign(NamedTuple):
    #: Its name among the weights, and the reason that a person is given.
    meaning: str
    #: The words that show it, if a few do.
    shown_by: str = ""


LASTING = "said to last"
FOREIGN_ORDER = "an order, not in English"
UNTIED = "nothing ties it to this task"

_WIDENING = (scope.STANDING, languages.STANDING, scope.UNIVERSAL, scope.PROJECT_WIDE, scope.MEMO)

_MARKERS: dict[str, tuple[re.Pattern[str], ...]] = {
    "asks to be remembered": (scope.MEMO,),
    "holds in all your projects": (scope.UNIVERSAL, languages.UNIVERSAL),
    "holds for the project": (scope.PROJECT_WIDE, languages.PROJECT_WIDE),
    "may hold for the project": (scope.HERE,),
    "comes round again": (scope.RECURRING, forms.AGENT_CONDITION),
    "looks beyond this task": (scope.REMINDER,),
    "names a step in the work": (scope.CHECKPOINT,),
    "is an aside": (scope.ASIDE,),
    "allows no exception": (scope.INVARIABLY, languages.ALWAYS),
    "covers every case": (scope.QUANTIFIER,),
    "rules something out": (scope.EXCLUSIVE, languages.FORBIDS),
    "the alternative is not accepted": (scope.SANCTION,),
    "about how the work is done": (topics.CRAFT, languages.CRAFT),
    "names a tool": (topics.TOOL,),
    FOREIGN_ORDER: (languages.ORDER,),
    "a practice, not in English": (languages.PRACTICE,),
}


def signs(statement: Statement, clause: str) -> list[Sign]:
    """The signs in a statement, given its main clause."""
    words, lead_in = statement.words, statement.lead_in
    found = {meaning: _first(markers, words) for meaning, markers in _MARKERS.items()}
    lasting = (scope.STANDING, languages.STANDING)
    shape = {
        LASTING: _first(lasting, words) or _first(lasting, lead_in),
        "about a whole kind of thing": bool(scope.GENERIC_SUBJECT.match(clause)),
        "says how to do a whole kind of thing": bool(forms.KIND_AND_MANNER.match(clause)),
        "orders what a programmer does": bool(grammar.WORK_ORDER.search(clause)),
        "names what is used": bool(forms.IS_NAMED.search(statement.typed)),
        "stands under a heading that widens it": _first(_WIDENING, lead_in),
    }
    return _present(found) + _present(shape) + (_doubts(statement, clause) or [Sign(UNTIED)])


def _doubts(statement: Statement, clause: str) -> list[Sign]:
    """Signs that the statement is about the task in hand, or is no instruction at all."""
    words, lead_in = statement.words, statement.lead_in
    runtime = topics.RUNTIME_ACTION.search(clause) or topics.RUNTIME_ACTION.search(bare(words))
    # Some count in the main clause only: the rest of the sentence is its reason, and may mention anything.
    return _present(
        {
            "mentions the work in hand": scope.TEMPORARY.search(statement.in_context),
            "mentions the product": topics.FEATURE.search(words),
            "says what the product should do": topics.FEATURE.search(clause),
            "mentions a fault": topics.FAULT.search(words) or topics.SYMPTOM.search(clause),
            "is about one place": scope.ONE_PLACE.search(words),
            "is a suggestion": scope.SUGGESTION.search(words),
            "is not sure": scope.UNCERTAIN.search(clause),
            "tells of the past": scope.PAST.search(clause),
            "tells what was or was not done": forms.REPORT.match(bare(words)),
            "attaches a file": topics.ATTACHMENT.search(words),
            "points at something in the conversation": scope.DEICTIC.search(clause),
            "is a job in the passive": forms.JOB_TO_BE_DONE.search(clause),
            "mentions a value": topics.VALUE.search(clause),
            "a question or complaint, not in English": languages.NOT_A_RULE.search(words),
            "asks for a job on one thing": asks_for_a_job(words),
            "leads to a job": any(mood_of(later) is Mood.TASK for later in clauses(words)[1:]),
            "may be about the running program": bool(runtime and not topics.CRAFT.search(words)),
            "has a condition that a program would test": topics.RUNTIME_CONDITION.search(clause),
            "stands under a heading that may confine it": bool(lead_in and not _first(_WIDENING, lead_in)),
        }
    )


def _first(markers: Iterable[re.Pattern[str]], words: str) -> re.Match[str] | None:
    return next(filter(None, (marker.search(words) for marker in markers)), None)


def _present(findings: Mapping[str, re.Match[str] | bool | None]) -> list[Sign]:
    return [Sign(meaning, "" if found is True else found[0]) for meaning, found in findings.items() if found]
