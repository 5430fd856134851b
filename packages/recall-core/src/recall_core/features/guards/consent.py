"""Whether the user has said yes to a stopped call.

A wrong yes lifts a guard, while a wrong no costs one more prompt. So a yes is recognised, and never a no:
every word of the prompt must be assent, courtesy, or a word of the call itself.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from recall_core.base.sessions import SessionState
from recall_core.base.text import checksum, vocabulary

MAX_LENGTH = 80
#: The agent's question is looked for in this much of the end of its reply.
MAX_REPLY_LENGTH = 1000

_TURNS_KEY = "typed prompts"
_YES_KEY = "last yes"
_STOP_KEY = "turn of the last stop"
_QUESTION_KEY = "last question"

_ASSENT = """yes, y, yep, yeah, yup, sure, go ahead, go for it, do it, run it, please do, proceed, approve,
    i approve, approved, allow, allowed, confirm, i confirm, confirmed, override, ja, oui, si, sim, да, はい,
    是, 是的, 네"""
# These are a yes only by themselves: "ok, no worries" accepts the stop, and "ok, stop" is no `docker stop`.
_ACKNOWLEDGEMENTS = "ok, okay, 好的"
# These neither give a yes nor limit it. Not "thanks" or "I": "sure, thanks" and "I do it" accept the stop.
_NEUTRAL = """no problem, no worries, this once, this time, please, just, anyway, now, you can, you may, run,
    it, that, it is fine, that is fine, and, to"""
# A question with one of these is about lifting the stop, and with one of the second about another way.
_LIFTING = vocabulary("allow override anyway exception retry repeat yes")
_OTHER_WAY = vocabulary("instead or rather alternatively")


def turn(session: SessionState) -> int:
    """Return how many prompts the user has typed in the session.

    `base.turns` would not serve: a yes typed in mid-turn starts none of those, and a machine's prompt can.
    """
    return session.count(_TURNS_KEY)


def note_prompt(session: SessionState, prompt: str) -> None:
    """Count a typed prompt, and keep what `agrees_to` needs if it may be a yes to a stop."""
    follows_a_stop = session.get(_STOP_KEY) == session.increment(_TURNS_KEY) - 1
    if follows_a_stop and (others := _words_beside_a_yes(prompt)) is not None:
        session.set(_YES_KEY, {"turn": turn(session), "others": _checksums(others)})


def note_stop(session: SessionState) -> None:
    session.set(_STOP_KEY, turn(session))


def note_reply(session: SessionState, reply: str) -> None:
    """After a turn with a stop, keep what the agent's last question is about, since a yes answers that."""
    if session.get(_STOP_KEY) != turn(session):
        return
    from recall_core.language.words import FILLER, words_of  # few turns have a stop

    sentences = re.split(r"(?<=[.!?])\s+|\n", reply[-MAX_REPLY_LENGTH:])
    questions = [each for each in sentences if each.rstrip("*_ ").endswith("?")]
    words = words_of(questions[-1]) if questions else []
    is_other_way = not _OTHER_WAY.isdisjoint(words)
    rest, _ = _without(f"{_ASSENT}, {_ACKNOWLEDGEMENTS}, {_NEUTRAL}", " ".join(words))
    subject = set(rest.split()) - FILLER
    if is_other_way or (subject and _LIFTING.isdisjoint(words)):
        session.set(
            _QUESTION_KEY, {"turn": turn(session), "about": [] if is_other_way else _checksums(subject)}
        )


def agrees_to(session: SessionState, call: str) -> bool:
    """True if the latest prompt is a yes that says nothing more, or only repeats words of the call.

    If the agent had asked about something else, the yes has to name the call.
    """
    from recall_core.language.words import words_of  # few calls get this far

    yes, question = session.get(_YES_KEY, {}), session.get(_QUESTION_KEY, {})
    own = set(_checksums(words_of(call)))
    if yes.get("turn") != turn(session) or not own.issuperset(yes["others"]):
        return False
    is_about_another = question.get("turn") == yes["turn"] - 1 and own.isdisjoint(question["about"])
    return bool(yes["others"]) or not is_about_another


def _words_beside_a_yes(prompt: str) -> list[str] | None:
    """Return the words that are neither assent nor neutral, or None if the prompt cannot be a yes."""
    if len(prompt) > MAX_LENGTH or not re.fullmatch(r"[\w\s,.!'’`\"/:;—–。！-]+", prompt):
        return None
    from recall_core.language.words import fold, spelled_out, whole_words, words_of

    said = " ".join(map(fold, whole_words(spelled_out(prompt))))
    said, acknowledgements = _without(_ACKNOWLEDGEMENTS, said)
    if acknowledgements and not said:
        return []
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
    """Return what is kept in place of the words, since a session's record is not redacted."""
    return [checksum(word) for word in words]
