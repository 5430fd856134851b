"""Weighs whether a statement is meant to outlast the task.

Its mood earns points, signs of wide reach add to them, and signs of the task in hand take away.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from recall_core.capture.classifier.doubts import doubts
from recall_core.capture.classifier.evidence import Sign, describes, form, other_language, reach
from recall_core.capture.classifier.lexicon import forms, languages, scope, topics
from recall_core.capture.classifier.mood import Mood, bare, is_question, main_clause
from recall_core.capture.classifier.statements import Statement

_DURABLE_POINTS = 4
_DOUBTFUL_POINTS = 3

#: Each of these lengths that the prose passes costs a point: long briefs are full of rules for one task.
_BRIEF_LENGTHS = (600, 1200, 2500)
#: A job that comes with this many dos and don'ts is being specified.
_MANY_CONSTRAINTS = 3


class Judgement(NamedTuple):
    verdict: Literal["rule", "doubtful", "passing"]
    why: str


class Setting(NamedTuple):
    """What the rest of the prompt says about each statement in it."""

    #: Points against every statement that does not say that it is meant to last.
    suspicion: int
    #: Some statement asks for a job, which accounts for one of those points.
    sets_task: bool
    #: The prompt is one line starting with `#`, which some hosts use for "remember this".
    is_memo: bool


def setting_of(prompt: str, statements: Sequence[str]) -> Setting:
    length = sum(map(len, statements))
    openings = [bare(words) for words in statements]
    sets_task = any(forms.ERRAND.match(opening) or forms.WISH.match(opening) for opening in openings)
    limited = any(scope.TEMPORARY_FRAME.match(words) for words in statements)
    constraints = sum(
        bool(forms.ABSOLUTE.match(opening) or forms.PROHIBITION.match(opening)) for opening in openings
    )
    constrained = sets_task and constraints >= _MANY_CONSTRAINTS
    return Setting(
        suspicion=sets_task + limited + constrained + sum(length > limit for limit in _BRIEF_LENGTHS),
        sets_task=sets_task,
        is_memo=prompt.startswith("# ") and "\n" not in prompt.strip(),
    )


def judge(statement: Statement, setting: Setting) -> Judgement:
    if reason := objection(statement):
        return Judgement("passing", reason)
    signs = _english(statement, setting)
    if foreign := other_language(statement.words, statement.lead_in):
        signs = max(signs, foreign + _in_a_brief(setting.suspicion), key=_total)
    why = "; ".join(sign.reason for sign in signs)
    if _total(signs) >= _DURABLE_POINTS:
        return Judgement("rule", why)
    if _total(signs) >= _DOUBTFUL_POINTS:
        return Judgement("doubtful", f"{why}; it may be meant for this task only")
    return Judgement("passing", f"{why}; too little shows that it is meant to last")


def objection(statement: Statement) -> str | None:
    """Why the statement can be no rule, whatever else it says."""
    words = statement.words
    if not statement.span.fits:
        return "too long to keep whole"
    content = bare(words)
    if words.endswith((":", "：")):
        return "introduces what follows"
    if is_question(words):
        return "a question"
    if limit := scope.TEMPORARY.search(statement.in_context) or languages.MOMENTARY.search(
        statement.in_context
    ):
        return f"limited to this task: '{limit[0]}'"
    if (content.isascii() and " " not in content) or forms.EMPTY_ORDER.match(content):
        return "says nothing without the conversation"
    adopted = scope.ADOPTION.search(words) and scope.STANDING.search(words)
    if not adopted and (report := scope.REPORTED.search(statement.in_context)):
        return f"somebody else's words: '{report[0]}'"
    return None


def is_momentary(statement: Statement) -> bool:
    """Whether the statement says outright that it is for the moment, as "just this once" does."""
    return any(limit.search(statement.in_context) for limit in (scope.MOMENTARY, languages.MOMENTARY))


def _total(signs: Sequence[Sign]) -> int:
    return sum(sign.points for sign in signs)


def _english(statement: Statement, setting: Setting) -> list[Sign]:
    words, lead_in = statement.words, statement.lead_in
    mood, clause = main_clause(words)
    signs = form(statement, clause, mood)
    suspicion = setting.suspicion
    if standing := scope.STANDING.search(words) or scope.STANDING.search(lead_in):
        signs.append(Sign(_DURABLE_POINTS, f"said to last: '{standing[0]}'"))
        # Even "from now on" is suspect in a document of some pages, which is seldom typed.
        suspicion -= 1
    elif setting.is_memo:
        signs.append(Sign(_DURABLE_POINTS, "marked as a memo with '#'"))
        suspicion -= 1
    elif scope.MEMO.search(words) or scope.MEMO.search(lead_in):
        signs.append(Sign(_DURABLE_POINTS, "asks to be remembered"))
        suspicion *= 2
    else:
        signs += reach(words, clause, mood)
        if setting.sets_task and _is_general(words, clause, mood):
            suspicion -= 1
        if lead_in and not scope.UNIVERSAL.search(lead_in):
            signs.append(Sign(-2, "stands under a heading that may confine it"))
    return signs + doubts(words, clause, mood) + _in_a_brief(suspicion)


def _is_general(words: str, clause: str, mood: Mood) -> bool:
    """Nobody describes the whole project, or how all code of a kind is written, for the sake of one task."""
    of_a_kind = scope.GENERIC_SUBJECT.match(clause) and topics.CRAFT.search(clause)
    invariant = of_a_kind and scope.INVARIABLY.search(words)
    return describes(mood) and bool(scope.PROJECT_WIDE.search(words) or invariant)


def _in_a_brief(suspicion: int) -> list[Sign]:
    return [Sign(-suspicion, "comes with a task")] if suspicion > 0 else []
