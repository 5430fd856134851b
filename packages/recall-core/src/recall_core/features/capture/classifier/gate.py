"""Decides whether a prompt is worth a model call. Missing a rule costs more than a wasted call."""

from recall_core.features.capture.classifier.lexicon import cues, forms, languages, scope, topics
from recall_core.features.capture.classifier.mood import Mood, bare, clauses, is_question, mood_of
from recall_core.features.capture.classifier.objections import time_limit
from recall_core.features.capture.classifier.pipeline import judged
from recall_core.features.capture.classifier.retractions import find_retractions
from recall_core.features.capture.classifier.statements import Statement
from recall_core.language.words import tokens

#: Log-odds, far below those of a doubtful rule.
GATE_SCORE = -2.0

_MIN_WORDS_TO_TELL = 3
_MIN_ENGLISH_SHARE = 0.25

_LASTING = (scope.STANDING, scope.UNIVERSAL, scope.RECURRING, scope.MEMO)
_FORBIDDING = (Mood.PROHIBITION, Mood.CEASE, Mood.POLICY)


def might_hold_rule(text: str) -> bool:
    """True if the prompt is worth a model call.

    Plain tasks, questions and pastes are not. Any prohibition is, and any prose that is not English.
    """
    return any(
        judgement.score >= GATE_SCORE or is_foreign(statement.words) or _has_cue(statement)
        for statement, judgement in judged(text)
    ) or bool(find_retractions(text))


def is_foreign(words: str) -> bool:
    """True if the words, in lower case, do not seem to be English."""
    if any(letter.isalpha() and not letter.isascii() for letter in words):
        return True
    # Paths, flags and identifiers belong to no language.
    said = [token for token in tokens(words) if token.replace("'", "").isalpha()]
    if len(said) < _MIN_WORDS_TO_TELL:
        # Too short to tell, unless it names a tool or a matter of style: "usa pnpm".
        return len(said) > 1 and bool(topics.CRAFT.search(words)) and not any(map(_is_english, said))
    english = sum(map(_is_english, said))
    shared = sum(bool(cues.ENGLISH_OR_NOT.fullmatch(token)) for token in said)
    opens_in_english = bool(forms.TASK.match(bare(words))) and not cues.LOANWORD.match(bare(words))
    return not opens_in_english and (not english or (english + shared) / len(said) < _MIN_ENGLISH_SHARE)


def _is_english(word: str) -> bool:
    return bool(cues.PLAINLY_ENGLISH.fullmatch(word))


def _has_cue(statement: Statement) -> bool:
    """True if the statement has a sign of a rule that its score can miss.

    Scoring stops at an objection, and knows nothing of the agent's last turn.
    """
    words = statement.words
    if any(marker.search(statement.in_context) for marker in _LASTING):
        return True
    if _forbids(words):
        return True  # only a model can tell a ban for this task from one for good
    if time_limit(statement):
        return False
    if is_question(words):
        return bool(cues.REPROACH.search(words))
    return any(cue.search(words) for cue in (cues.CORRECTION, scope.INVARIABLY, scope.CHECKPOINT))


def _forbids(words: str) -> bool:
    if cues.PROHIBITION.search(words) or languages.FORBIDS.search(words):
        return True
    return any(mood_of(clause) in _FORBIDDING for clause in clauses(words))
