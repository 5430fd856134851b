"""Decides whether a prompt is worth a model call. Missing a rule costs more than a wasted call."""

import re

from recall_core.capture.classifier.judge import is_momentary
from recall_core.capture.classifier.lexicon import cues, forms, grammar, scope, topics
from recall_core.capture.classifier.mood import Mood, bare, clauses, is_question, mood_of
from recall_core.capture.classifier.reading import judged
from recall_core.capture.classifier.retractions import find_retractions
from recall_core.capture.classifier.statements import Statement

#: Paths, flags and identifiers belong to no language.
_WORD = re.compile(r"(?<![^\s(¿¡])[^\W\d_]++(?:'[^\W\d_]++)?(?=[,.:;!?)]*+(?:\s|$))")
_MIN_WORDS_TO_TELL = 3
_MIN_ENGLISH_SHARE = 0.25

_LASTING = (scope.STANDING, scope.UNIVERSAL, scope.RECURRING, scope.MEMO)
_GENERAL = (scope.REMINDER, scope.CHECKPOINT, cues.GENERALITY, cues.CORRECTION, grammar.REJECTION)


def might_hold_rule(text: str) -> bool:
    """False for plain tasks, questions and pastes. True for any prose that is not English."""
    return any(
        judgement.verdict != "passing" or _is_foreign(statement.words) or _has_cue(statement)
        for statement, judgement in judged(text)
    ) or bool(find_retractions(text))


def _is_foreign(words: str) -> bool:
    if any(letter.isalpha() and not letter.isascii() for letter in words):
        return True
    tokens = _WORD.findall(words)
    if len(tokens) < _MIN_WORDS_TO_TELL:
        # Too short to tell, unless it names a tool or a matter of style: "usa pnpm".
        return len(tokens) > 1 and bool(topics.CRAFT.search(words)) and not any(map(_is_english, tokens))
    english = sum(map(_is_english, tokens))
    shared = sum(bool(cues.ENGLISH_OR_NOT.fullmatch(token)) for token in tokens)
    opens_in_english = bool(forms.TASK.match(bare(words))) and not cues.LOANWORD.match(bare(words))
    return not opens_in_english and (not english or (english + shared) / len(tokens) < _MIN_ENGLISH_SHARE)


def _is_english(word: str) -> bool:
    return bool(cues.PLAINLY_ENGLISH.fullmatch(word))


def _has_cue(statement: Statement) -> bool:
    words = statement.words
    if any(marker.search(statement.in_context) for marker in _LASTING):
        return True
    if not statement.span.fits:
        return any(marker.search(words) for marker in _GENERAL)
    if is_momentary(statement) and not scope.QUANTIFIER.search(words):
        return False
    if is_question(words):
        # A rule may come before the question, or be its reproach: "why npm? we use pnpm".
        return bool(cues.REPROACH.search(words)) or any(
            _instructs(clause) for clause in clauses(words)[1:] + clauses(words)[:-1]
        )
    return any(marker.search(words) for marker in _GENERAL) or any(map(_instructs, clauses(words)))


def _instructs(clause: str) -> bool:
    mood = mood_of(clause)
    if is_question(clause):
        return False
    if mood is Mood.TASK:
        is_general = scope.PROJECT_WIDE.search(clause) or cues.ABOUT_A_KIND.match(clause)
        return bool(is_general and topics.CRAFT.search(clause))
    if mood is Mood.OTHER:
        describes_the_project = scope.PROJECT_WIDE.search(clause) or cues.OURS.search(clause)
        return bool(describes_the_project or (topics.CRAFT.search(clause) and cues.NORM.search(clause)))
    return not forms.EMPTY_REFUSAL.match(clause)
