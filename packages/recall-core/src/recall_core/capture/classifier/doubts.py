"""The signs that a statement is no rule, each with its weight and its reason."""

from recall_core.capture.classifier.evidence import Sign, describes
from recall_core.capture.classifier.lexicon import forms, grammar, scope, topics
from recall_core.capture.classifier.mood import Mood, bare, clauses, mood_of

_RAMBLING_WORDS = 35
_PREMISES = (Mood.PRACTICE, Mood.DESCRIPTION)
_STRONG = (Mood.ABSOLUTE, Mood.POLICY, Mood.PRACTICE, Mood.TASTE, Mood.CEASE)


def doubts(words: str, clause: str, mood: Mood) -> list[Sign]:
    """Signs that the statement is about the task in hand, or is no instruction at all."""
    # An order may name a fault or a past event as its reason; a description that does is a report.
    is_report = describes(mood)
    # When the clause can stand alone, the rest of the sentence is its reason, and may mention anything.
    stands_alone = (
        mood in _STRONG or scope.PROJECT_WIDE.search(clause) or (is_report and topics.CRAFT.search(clause))
    )
    evidence = [
        (2, "points at something in the conversation", _points_outside(words, clause, mood)),
        (3, "says what the product should do", topics.FEATURE.search(clause if stands_alone else words)),
        (3, "is not sure", scope.UNCERTAIN.search(words if is_report else clause)),
        (3, "reports a fault", (is_report and topics.FAULT.search(words)) or topics.SYMPTOM.search(clause)),
        (2, "may be about the running program", _specifies_runtime(words, clause)),
        (2, "tells of the past", is_report and scope.PAST.search(clause)),
        (2, "is about one place", scope.ONE_PLACE.search(words) and not scope.PROJECT_WIDE.search(words)),
        (2, "is a suggestion for this task", _only_suggests(words, mood)),
        (1, "is background to a job", mood in _PREMISES and _leads_to_a_job(words)),
        (1, "may be just a grumble", mood is Mood.TASTE and topics.GRUMBLE.fullmatch(bare(words))),
        (1, "may not be addressed to the agent", mood is Mood.ABSOLUTE and not _is_about_work(words, clause)),
        (
            1,
            "reads like thinking aloud",
            words.count(" ") >= _RAMBLING_WORDS and not scope.STANDING.search(words),
        ),
        (2, "is a job in the passive", forms.JOB_TO_BE_DONE.search(clause) and not _has_occasion(words)),
        (1, "may be about the product", _is_about_one_thing(words, clause, mood)),
        (2, "picks a value for one spot", mood is Mood.CHOICE and topics.VALUE.search(clause)),
    ]
    return [Sign(-points, reason) for points, reason, found in evidence if found]


def _specifies_runtime(words: str, clause: str) -> bool:
    if topics.CRAFT.search(words):
        return False
    return bool(topics.RUNTIME_ACTION.search(clause) or topics.RUNTIME_ACTION.search(bare(words)))


def _points_outside(words: str, clause: str, mood: Mood) -> bool:
    pointers = [pointer[0].split()[-1] for pointer in scope.DEICTIC.finditer(clause)]
    # In "main is shared, never rebase it", the sentence itself says what "it" is.
    earlier = bare(words.partition(clause)[0])
    lasts = (
        mood in (Mood.ABSOLUTE, Mood.POLICY)
        or scope.REMINDER.search(words)
        or scope.PROJECT_WIDE.search(clause)
    )
    if lasts and earlier and not scope.DEICTIC.search(earlier):
        return not all(map(scope.PRONOUN.fullmatch, pointers))
    return bool(pointers)


def _has_occasion(words: str) -> bool:
    return any(sign.search(words) for sign in (scope.INVARIABLY, scope.RECURRING, scope.CHECKPOINT))


def _is_about_one_thing(words: str, clause: str, mood: Mood) -> bool:
    """As in "from now on the discount applies first", which changes the program, not the way of working."""
    is_announced = mood is Mood.OTHER and scope.CHANGE_AHEAD.match(words)
    return bool(is_announced and clause.startswith("the ") and not topics.CRAFT.search(words))


def _only_suggests(words: str, mood: Mood) -> bool:
    return mood in (Mood.CHOICE, Mood.MANNER) and bool(scope.SUGGESTION.search(words))


def _leads_to_a_job(words: str) -> bool:
    return any(mood_of(clause) is Mood.TASK for clause in clauses(words)[1:])


def _is_about_work(words: str, clause: str) -> bool:
    """An order that a running program could obey needs some sign that a programmer is meant."""
    if topics.CRAFT.search(words):
        return True
    return bool(grammar.WORK_ORDER.search(clause)) and not topics.RUNTIME_CONDITION.search(clause)
