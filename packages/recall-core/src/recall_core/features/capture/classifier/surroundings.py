"""What the rest of a prompt says about each statement in it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recall_core.features.capture.classifier.lexicon import forms, scope, topics
from recall_core.features.capture.classifier.mood import asks_for_a_job, bare, is_question
from recall_core.features.capture.classifier.statements import Statement
from recall_core.features.capture.classifier.word_features import words_and_marks

SETS_TASK = "comes with a task"
SETS_TIME_LIMIT = "the prompt sets a time limit"
#: Every statement has one of these, so they explain nothing.
POSITIONS = ("stands alone", "opens the prompt", "ends the prompt", "is in the middle of the prompt")

#: Long briefs are full of rules for one task.
_BRIEF_LENGTHS = (150, 300, 600)
#: A job that comes with this many dos and don'ts is being specified.
_MANY_CONSTRAINTS = 3
_NEIGHBOURS_EACH_SIDE = 3

_ELSEWHERE = {
    "the prompt mentions the work in hand": scope.TEMPORARY,
    "the prompt is about the product": topics.FEATURE,
    "the prompt reports a fault": topics.FAULT,
    "the prompt quotes somebody": scope.REPORTED,
    "the prompt says that something is to last": scope.STANDING,
    "the prompt speaks of the whole project": scope.PROJECT_WIDE,
}


class Setting(NamedTuple):
    #: What the other statements, and the prompt as a whole, show.
    signs: Sequence[str]
    #: The tokens of the statements before and after.
    nearby: Sequence[str]
    #: How many characters of prose the prompt has.
    length: int
    #: The prompt is one line starting with `#`, which some hosts use for "remember this".
    is_memo: bool


def settings(prompt: str, said: Sequence[Statement]) -> Iterator[Setting]:
    """The setting of each statement, in order."""
    shown = [_shown_by(statement.words) for statement in said]
    counts = Counter(sign for signs in shown for sign in signs)
    length = sum(len(statement.words) for statement in said)
    overall = [f"the prompt is over {limit} characters" for limit in _BRIEF_LENGTHS if length > limit]
    if sum(_constrains(statement.words) for statement in said) >= _MANY_CONSTRAINTS:
        overall.append("one of many dos and don'ts")
    is_memo = prompt.startswith("# ") and "\n" not in prompt.strip()
    tokenised = [words_and_marks(statement.words) for statement in said]
    for at, own in enumerate(shown):
        elsewhere = [sign for sign, count in counts.items() if count > (sign in own)]
        near = tokenised[max(0, at - _NEIGHBOURS_EACH_SIDE) : at + 1 + _NEIGHBOURS_EACH_SIDE]
        nearby = sorted({token for each in near for token in each}.difference(tokenised[at]))
        yield Setting([_position(at, len(said)), *overall, *elsewhere], nearby, length, is_memo)


def _shown_by(words: str) -> list[str]:
    found: dict[str, object] = {
        SETS_TASK: asks_for_a_job(words),
        SETS_TIME_LIMIT: scope.TEMPORARY_FRAME.match(words),
        "the prompt asks a question": is_question(words),
        **{sign: marker.search(words) for sign, marker in _ELSEWHERE.items()},
    }
    return [sign for sign, holds in found.items() if holds]


def _constrains(words: str) -> bool:
    return bool(forms.ABSOLUTE.match(bare(words)) or forms.PROHIBITION.match(bare(words)))


def _position(at: int, count: int) -> str:
    alone, first, last, middle = POSITIONS
    return alone if count == 1 else {0: first, count - 1: last}.get(at, middle)
