"""Counting a session's turns, and telling Recall's own send-back from a user's prompt."""

from __future__ import annotations

from recall_core.base.events import Event, Prompt, SessionEnd
from recall_core.base.sessions import SessionState

#: Every send-back starts with this. A host may hand it back as a prompt, or save it as the user's message.
SEND_BACK_OPENING = "Recall, not the user, is sending you back to this turn."
#: How much of its own a host may put before it.
_MAX_PREFACE = 200

_COUNT_KEY = "turns"
#: The host's id for the turn that is under way, or "" if it gives none. Between turns the key has no value.
_OPEN_KEY = "open turn"


def number(session: SessionState) -> int:
    """Return the number of the session's present turn, which is 0 before its first prompt."""
    return session.count(_COUNT_KEY)


def note_prompt(session: SessionState, prompt: Prompt) -> None:
    """Start a turn, unless the prompt joins the one that is under way."""
    if prompt.subagent or is_send_back(prompt.text):
        return
    open_id = session.get(_OPEN_KEY)
    if open_id is None or not (prompt.author == "machine" or prompt.turn_id == open_id):
        session.increment(_COUNT_KEY)
        session.set(_OPEN_KEY, prompt.turn_id or "")


def note_end(session: SessionState, end: SessionEnd) -> None:
    """End the turn, unless the agent will take it up again."""
    if not (end.subagent or end.is_sent_back or end.has_background_work or end.reason == "compact"):
        session.forget(_OPEN_KEY)


def is_send_back(text: str) -> bool:
    """True if the text is one with which Recall sent the agent back."""
    return SEND_BACK_OPENING in text[: _MAX_PREFACE + len(SEND_BACK_OPENING)]


def with_true_author(event: Event) -> Event:
    """Return the event, as a machine's prompt if it is a send-back that the host takes for the user's."""
    if isinstance(event, Prompt) and is_send_back(event.text):
        return event.replace(author="machine")
    return event
