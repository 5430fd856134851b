"""Counting a session's turns, and telling Recall's own send-back from a user's prompt."""

from __future__ import annotations

from recall_core.base.events import Event, Prompt, SessionEnd
from recall_core.base.sessions import SessionState
from recall_core.base.text import checksum

#: Every send-back starts with this. A host may hand it back as a prompt, or save it as the user's message.
SEND_BACK_OPENING = "Recall, not the user, is sending you back to this turn."
#: How much of its own a host may put before it.
_MAX_PREFACE = 200

_COUNT_KEY = "turns"
#: A checksum of the host's id for the turn under way, or "" if it gives none. Unset between turns.
_OPEN_KEY = "open turn"
_UNVERIFIED_KEY = "last prompt unverified"


def number(session: SessionState) -> int:
    """Return the number of the session's present turn, which is 0 before its first prompt."""
    return session.count(_COUNT_KEY)


def is_attended(session: SessionState) -> bool:
    """False if the host could not prove that a person typed the session's last prompt."""
    return not session.get(_UNVERIFIED_KEY)


def note_prompt(session: SessionState, prompt: Prompt) -> None:
    """Start a turn, unless the prompt joins the one that is under way."""
    if prompt.subagent or is_send_back(prompt.text, prompt.author):
        return
    if prompt.author != "machine" and is_attended(session) != (prompt.author == "person"):
        session.set(_UNVERIFIED_KEY, prompt.author != "person")
    open_mark, mark = session.get(_OPEN_KEY), checksum(prompt.turn_id) if prompt.turn_id else None
    if open_mark is None or not (prompt.author == "machine" or mark == open_mark):
        session.increment(_COUNT_KEY)
        session.set(_OPEN_KEY, mark or "")


def note_end(session: SessionState, end: SessionEnd) -> None:
    """End the turn, unless the agent will take it up again."""
    if not (end.subagent or end.is_sent_back or end.has_background_work or end.reason == "compact"):
        session.forget(_OPEN_KEY)


def is_send_back(text: str, author: str) -> bool:
    """True if the text is one with which Recall sent the agent back.

    A host may put other hooks' reasons first, of any length. A person may only be quoting it.
    """
    return SEND_BACK_OPENING in (
        text[: _MAX_PREFACE + len(SEND_BACK_OPENING)] if author == "person" else text
    )


def with_true_author(event: Event) -> Event:
    """Return the event, as a machine's prompt if it is a send-back that the host takes for the user's."""
    if isinstance(event, Prompt) and is_send_back(event.text, event.author):
        return event.replace(author="machine")
    return event
