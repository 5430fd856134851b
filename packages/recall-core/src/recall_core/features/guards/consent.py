"""Whether the user has said yes to a stopped call.

A wrong yes lifts a guard, while a wrong no costs one more prompt. So a yes is recognised, and never a no:
every word of the prompt must be assent, courtesy, or a word of the call itself.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from recall_core.base.sessions import SessionState
from recall_core.base.text import checksum

MAX_LENGTH = 80

_TURNS_KEY = "typed prompts"
_YES_KEY = "last yes"

_ASSENT = """yes, y, yep, yeah, yup, ok, okay, sure, go ahead, go for it, do it, run it, proceed, approve,
    approved, allow, allowed, confirm, confirmed, override, ja, oui, si, sim, да, はい, 是, 是的, 好的, 네"""
# These neither give a yes nor limit it. "Thanks" is left out: "ok, thanks" accepts the stop.
_NEUTRAL = """no problem, no worries, this once, this time, please, just, anyway, now, i, you can, you may,
    do, run, it, that, it is fine, that is fine, and, to"""


def turn(session: SessionState) -> int:
    """Return how many prompts the user has typed in the session."""
    return session.count(_TURNS_KEY)


def note_prompt(session: SessionState, prompt: str) -> None:
    """Count a typed prompt, and keep what `agrees_to` needs if it may be a yes."""
    session.increment(_TURNS_KEY)
    if (others := _words_beside_a_yes(prompt)) is not None:
        session.set(_YES_KEY, {"turn": turn(session), "others": _checksums(others)})


def agrees_to(session: SessionState, call: str) -> bool:
    """True if the latest prompt is a yes that says nothing more, or only repeats words of the call."""
    from recall_core.language.words import words_of  # few calls get this far

    yes = session.get(_YES_KEY, {})
    return yes.get("turn") == turn(session) and set(yes["others"]) <= set(_checksums(words_of(call)))


def _words_beside_a_yes(prompt: str) -> list[str] | None:
    """Return the words that are neither assent nor neutral, or None if the prompt cannot be a yes."""
    if len(prompt) > MAX_LENGTH or not re.fullmatch(r"[\w\s,.!'’`\"/:;—–。！-]+", prompt):
        return None
    from recall_core.language.words import fold, spelled_out, whole_words, words_of

    said = " ".join(map(fold, whole_words(spelled_out(prompt))))
    said, assents = _without(_ASSENT, said)
    if not assents:
        return None
    from recall_core.language.negation import is_negative

    said, _ = _without(_NEUTRAL, said)
    # The call may hold a negation of its own, as `--no-verify` does.
    return None if is_negative(said) else words_of(said)


def _without(phrases: str, text: str) -> tuple[str, int]:
    """Return the text without these phrases, and how many it had."""
    text, count = f" {text} ", 0
    for phrase in sorted(map(str.strip, phrases.split(",")), key=len, reverse=True):
        while f" {phrase} " in text:
            text, count = text.replace(f" {phrase} ", " "), count + 1
    return text.strip(), count


def _checksums(words: Iterable[str]) -> list[str]:
    """A session's record is not redacted, so it never holds the words themselves."""
    return [str(checksum(word)) for word in words]
