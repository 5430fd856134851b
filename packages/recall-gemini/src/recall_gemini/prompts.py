"""Which words of a prompt are its author's, and whether a person typed them.

Neither a payload nor a transcript says. But the interactive prompt, and nothing else, adds each entry to the
input history in `logs.json`, just before sending it.
"""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from datetime import datetime, timedelta

from recall_core import Payload

# A row of the transcript is dated after the hooks, and after any compression.
_MOST_DELAY = timedelta(minutes=10)
_CONTEXT_START, _CONTEXT_END = "<hook_context>", "</hook_context>\n\n"
_ATTACHMENTS = ("\n--- Content from referenced files ---", "\n<system_note>\n")


def own_words(prompt: str) -> str:
    """Remove the briefing that starts a headless prompt, and the files that `@` has attached."""
    if prompt.lstrip().startswith(_CONTEXT_START):
        # The last closing tag, so that one within the briefing cannot pass the rest off as the user's.
        _, closing, rest = prompt.rpartition(_CONTEXT_END)
        prompt = rest if closing else ""
    for start in _ATTACHMENTS:
        prompt = prompt.partition(start)[0]
    return prompt.strip()


def history_file(transcript: str) -> str:
    return os.path.join(os.path.dirname(os.path.dirname(transcript)), "logs.json")


def input_history(transcript: str) -> list[Payload]:
    """Return what has been typed in the transcript's folder since its session began, in any session."""
    path = history_file(transcript)
    if not (os.path.isabs(path) and os.path.isfile(path)):  # opening a pipe would hang the hook
        return []
    try:
        with open(path, "rb") as file:
            entries = Payload(entries=json.load(file)).tables("entries")
    except (OSError, ValueError, RecursionError):
        return []
    began = Payload.first_row(transcript).text("startTime")
    return [entry for entry in entries if entry.text("timestamp") >= began]


def typed_part(words: str, sent_at: str, history: Sequence[Payload]) -> str:
    """Return the start of a prompt that was typed just before it was sent, or "".

    That is all of it, unless a hook that ran earlier has added its context. Entries are matched by time,
    since they keep the old session's id after `/clear`.
    """
    try:
        earliest = (datetime.fromisoformat(sent_at) - _MOST_DELAY).isoformat()
    except (ValueError, OverflowError):
        return ""
    for entry in reversed(history):
        if earliest <= entry.text("timestamp") <= sent_at and (typed := entry.text("message")):
            if words.startswith(f"{typed}\n\n"):
                return typed
            if _without_mentions(words) == _without_mentions(typed):
                return words
    return ""


def _without_mentions(text: str) -> list[str]:
    """Split a text into words, without its `@` paths, which Gemini CLI rewrites."""
    return ["@" if "@" in word else word for word in text.split()]
