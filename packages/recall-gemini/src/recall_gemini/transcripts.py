"""What a hook learns only from the end of the transcript. The file may be missing, or huge."""

from __future__ import annotations

import os

from recall_core import Payload, SessionState, read_tail
from recall_gemini.tool_calls import text_of

WINDOW_BYTES = 4 << 20
# Gemini CLI writes this reply for the model, after a summary. Within another text, its quotes are escaped.
_AFTER_SUMMARY = b'"Got it. Thanks for the additional context!"'
_CHECKED_KEY = "transcript checked to"


def was_compressed(transcript: str | None, state: SessionState) -> bool:
    """True if the conversation has been compressed since this was last asked. No event tells of that."""
    try:
        size = os.path.getsize(transcript or "")
    except (OSError, ValueError):
        size = 0
    checked = state.get(_CHECKED_KEY)
    if size != checked:
        state.set(_CHECKED_KEY, size)
    unread = 0 if checked is None else min(size - checked, WINDOW_BYTES)
    return unread > 0 and _AFTER_SUMMARY in read_tail(transcript, unread)


def ending(transcript: str | None) -> tuple[str | None, bool]:
    """Return the turn's final answer, if it is known, and whether the turn was cut short."""
    for line in reversed(read_tail(transcript, WINDOW_BYTES).split(b"\n")):
        row = Payload.parse(line)
        if row.text("type") == "gemini" and not row.get("toolCalls"):
            return text_of(row, "content"), False
        if row.text("type") in ("user", "gemini") or "$rewindTo" in row:
            return "", True
    return None, False
