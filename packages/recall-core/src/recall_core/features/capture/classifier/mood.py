"""Reads the grammatical form of an English statement, given in plain words."""

import re
from enum import Enum
from functools import lru_cache

from recall_core.features.capture.classifier.lexicon import forms, grammar, scope

_PUNCTUATION = " ,.:;!?-–—()"
_PREAMBLE = re.compile(
    rf"(?:(?:{scope.STANDING.pattern}|{scope.UNIVERSAL.pattern}|{grammar.FILLER}|{grammar.COURTESY}"
    rf"|in (?:the future|general|{scope.PROJECT})|next time|(?:around )?here(?= we))(?![\w-])[ ,.:;!–—-]*)*+"
)
_CLAUSE_BREAK = re.compile(r"[,;:.!?] | [-–—] |—| so (?!that)| \(")
_ORDER_AFTER_CONDITION = re.compile(
    r"(?<! you)(?<! we)(?<! i)(?<! to)(?<! and)(?<! or)(?<! an)(?<! a)(?<! the) "
    r"(?=(?:always|never|do not|please|make sure|run|use|update|add|ask|show me|tell me"
    r"|we (?:use|always|never)) )"
)

#: Many signs ask about the same clause, one after another.
_cached = lru_cache(maxsize=64)


class Mood(Enum):
    """In order of how strongly the form alone suggests a rule."""

    ABSOLUTE = "an order with always or never"  # never push to main
    POLICY = "states a policy"  # moment is banned
    CHOICE = "picks one thing over another"  # use pnpm, not npm
    PRACTICE = "says how you work"  # we track bugs in Linear
    TASTE = "states a taste"  # I prefer named exports
    CEASE = "an order to stop a habit"  # stop adding emoji
    OBLIGATION = "a requirement"  # timestamps must be UTC
    PROHIBITION = "an order not to do something"  # don't add comments
    MANNER = "an order about a way of working"  # keep answers short
    TASK = "a job to do"  # add a column
    CONVENTION = "describes an arrangement"  # file names are kebab-case
    DESCRIPTION = "describes the project"  # state in this app is Riverpod
    OTHER = "a remark"


_RANK = {mood: rank for rank, mood in enumerate(Mood)}

# An order may contain a modal further on ("add a flag that must..."), so orders are tried first.
_PATTERNS = {
    Mood.ABSOLUTE: forms.ABSOLUTE,
    Mood.CHOICE: forms.CHOICE,
    Mood.CEASE: forms.CEASE,
    Mood.PROHIBITION: forms.PROHIBITION,
    Mood.MANNER: forms.MANNER,
    Mood.TASK: forms.TASK,
    Mood.POLICY: forms.POLICY,
    Mood.PRACTICE: forms.PRACTICE,
    Mood.TASTE: forms.TASTE,
    Mood.OBLIGATION: forms.OBLIGATION,
    Mood.CONVENTION: forms.CONVENTION,
    Mood.DESCRIPTION: forms.DESCRIPTION,
}


@_cached
def bare(words: str) -> str:
    """The words without the filler, courtesy and scope that come before the subject or verb."""
    return _PREAMBLE.sub("", words.lstrip(_PUNCTUATION), count=1).strip(_PUNCTUATION)


def clauses(words: str) -> list[str]:
    """The bare clauses of a statement."""
    found: list[str] = []
    for clause in filter(None, map(bare, _CLAUSE_BREAK.split(bare(words)))):
        if grammar.LIMITER.match(clause):
            # The comma after a condition is often left out.
            found += map(bare, _ORDER_AFTER_CONDITION.split(clause, maxsplit=1))
        else:
            found.append(clause)
    return found


def main_clause(words: str) -> tuple[Mood, str]:
    """The clause that is most like a rule, with its mood."""
    whole = bare(words)
    if forms.CHOICE.match(whole):  # The one form that spans a comma.
        return Mood.CHOICE, whole
    readings = [(mood_of(clause), clause) for clause in clauses(words)]
    if readings and readings[0][0] is Mood.OBLIGATION:
        # In "the cache must stay warm, never go stale", the later verb is not an order to the agent.
        return readings[0]
    if readings and readings[0][0] is Mood.CONVENTION:
        # In "the file is generated, so change the schema", the job follows from the arrangement.
        readings = [reading for reading in readings if reading[0] is not Mood.TASK]
    if len(readings) > 1 and forms.COMMISSION.match(whole):
        return Mood.TASK, whole
    return min(readings, key=lambda reading: _RANK[reading[0]], default=(Mood.OTHER, ""))


# In an order, a question mark that stands where a noun would is code: "always propagate errors with ?".
_OPERATOR = re.compile(
    r"(?:^|[,;] )(?:(?:always|never) (?:[^?]{0,80} )?(?:with|via|using|use)|use|prefer) \?"
)


def is_question(words: str) -> bool:
    """True if the words ask something. "Could you always...?" is a polite order, not a question."""
    if grammar.POLITE_REQUEST.search(words):
        return bool(grammar.ENQUIRY.match(bare(words)))
    prose = _OPERATOR.sub("", words)
    return any(mark in prose for mark in "?？¿") or bool(grammar.QUESTION_OPENING.match(bare(words)))


def asks_for_a_job(words: str) -> bool:
    return bool(forms.JOB_ON_ONE_THING.match(bare(words)) or forms.WISH.match(bare(words)))


@_cached
def mood_of(clause: str) -> Mood:
    otherwise = (
        Mood.TASK if forms.ANY_ORDER.match(clause) and not grammar.LIMITER.match(clause) else Mood.OTHER
    )
    return next((mood for mood, pattern in _PATTERNS.items() if pattern.match(clause)), otherwise)
