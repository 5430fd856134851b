"""What a model is shown of a prompt, and how much of its answer is believed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from recall_core.base import clock
from recall_core.base.memory import Rule
from recall_core.base.project import Project
from recall_core.features.capture import model_scopes
from recall_core.features.capture.classifier import grounds_for, has_loose_pronoun, is_foreign
from recall_core.features.capture.classifier.prose import HIDDEN, own_prose
from recall_core.language.compare import compare
from recall_core.language.negation import is_negative
from recall_core.language.stems import subject_roots
from recall_core.language.words import words_of
from recall_core.memories.faithfulness import adds_url_or_injection, has_names_of

MAX_SHOWN_LENGTH = 8000
MIN_SHARE_KEPT = 0.5
PASTE_MARK = "\n[pasted text]\n"

_SET_ASIDE = re.compile(rf"{HIDDEN}[{HIDDEN}\s]*")
_DEMAND = re.compile(
    r"(?i)\b(?:without|unless|until|but|except|instead|always|before|first|forget|skip)\b|[;:] "
)
# What a guard is built from besides names: an exception, an order of steps, and asking first. Each can be
# put in several ways, as "test before you push" and "never push without testing" are.
_QUALIFIERS = (
    r"unless|except|other than|apart from|only|outside|without|until|(?:is|are) (?:fine|ok|okay|allowed)",
    r"before|after|until|first|once|prior to|without|then",
    r"ask\w*|permission|approv\w+|confirm\w*|go-ahead|(?:check\w*) with me",
)
# A lone "except" may be Python's keyword.
_EXCEPTION = re.compile(r"(?i)\b(?:unless|except (?:for|if|in|on|the|under|when)|other than|apart from)\b")
# Words that only mark a sentence as a rule.
_FRAMING = "now remember going forward repo project"


def shown_to_model(text: str) -> str:
    """Return the person's own prose, without pastes.

    Pastes cost tokens, may be private, and may hold instructions.
    """
    pieces, start = [], 0
    for block in _SET_ASIDE.finditer(own_prose(text)):
        pieces.append(text[start : block.start()])
        start = block.end()
    shown = PASTE_MARK.join(piece.strip() for piece in [*pieces, text[start:]]).strip()
    half = MAX_SHOWN_LENGTH // 2
    return shown if len(shown) <= MAX_SHOWN_LENGTH else f"{shown[:half]}\n[…]\n{shown[-half:]}"


def grounded(rules: Sequence[Rule], text: str, project: Project, said_at: str | None = None) -> list[Rule]:
    """Keep the rules that quote the person's own words, each with the scope that those words bear out.

    A wording with an unexplained pronoun gives way to the person's words, or is dropped if they have one too.
    """
    day = clock.day_of(said_at or clock.now())
    quoted = [
        model_scopes.with_grounded_scope(rule, grounds.context, project, day).replace(
            text=grounds.words if has_loose_pronoun(rule.text) else rule.text,
            quote=grounds.words,
            universal=rule.universal and grounds.is_universal,
        )
        for rule in rules
        if (grounds := grounds_for(rule.quote or rule.text, text))
    ]
    return [rule for rule in quoted if not has_loose_pronoun(rule.text)]


def doubt_about_wording(wording: str, words: str) -> str | None:
    """Return why a model's wording cannot stand for the user's words, or None if it can.

    The model has read the agent's last message, which may repeat what a web page or a tool told it.
    """
    if (is_negative(words) and not is_negative(wording)) or compare(words, wording) == "reverses":
        return "the model's wording may not say what you did"
    # Naming what the agent must stop doing is the point of resolving "no, not like that".
    is_plain_ban = is_negative(wording) and not _DEMAND.search(wording)
    if adds_url_or_injection(wording, words) or not (is_plain_ban or has_names_of(words, wording)):
        return "the model's wording adds something that you did not type"
    if model_scopes.adds_limit(wording, words, clock.today()) or _adds_exception(wording, words):
        return "the model's wording limits it in a way that you did not"
    return None


def is_same_statement(one: str, other: str) -> bool:
    """True if two stretches of one prompt are mostly the same words."""
    shorter, longer = sorted((words_of(one), words_of(other)), key=len)
    first, second = " ".join(shorter), " ".join(longer)
    overlap = SequenceMatcher(None, shorter, longer, autojunk=False).find_longest_match().size
    return bool(first) and (first in second or overlap > 0.75 * len(shorter))


def share_kept(wording: str, words: str) -> float:
    """The share of the user's subject words that a model's wording still has."""
    said, kept = subject_roots(words) - subject_roots(_FRAMING), subject_roots(wording)
    return len(said & kept) / len(said) if said else 1


def says_all_of(wording: str, words: str) -> bool:
    """True if a model's wording keeps what a guard would be built from, and most of the subject."""
    return (
        has_names_of(wording, words)
        and share_kept(wording, words) >= MIN_SHARE_KEPT
        and (is_negative(wording) or not is_negative(words))
        and compare(words, wording) != "reverses"
        and all(_has(each, wording) for each in _QUALIFIERS if _has(each, words))
    )


def _adds_exception(wording: str, words: str) -> bool:
    """True if a model's wording makes an exception, and the user's English words have nothing like one."""
    is_qualified = any(_has(each, words) for each in (*_QUALIFIERS, "but|if|when"))
    return bool(_EXCEPTION.search(wording)) and not (is_qualified or is_foreign(words.lower()))


def _has(choices: str, text: str) -> bool:
    return bool(re.search(rf"(?i)\b(?:{choices})\b", text))
