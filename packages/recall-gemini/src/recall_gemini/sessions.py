"""Past sessions, for `recall learn` and the history."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from recall_core import Message, Payload, ToolRecord
from recall_gemini import configuration, prompts, tool_calls
from recall_gemini.tool_calls import text_of

MAX_ROW_BYTES = 16 << 20
_BACKENDS_FOLDER = "state/models/gemini"


def held(environ: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    return ((path, folder) for path, folder in _saved(environ) if not Path(folder).match(_BACKENDS_FOLDER))


def remove_model_calls(environ: Mapping[str, str]) -> None:
    """Remove the sessions that Recall's own calls have left in the user's home, even if they were killed."""
    for path, folder in _saved(environ):
        if Path(folder).match(_BACKENDS_FOLDER):
            with contextlib.suppress(OSError):
                os.remove(path)


def _saved(environ: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for path in (configuration.user_folder(environ) / "tmp").glob("*/chats/session-*.jsonl"):
        folder = ""
        with contextlib.suppress(OSError):
            folder = os.fsdecode((path.parents[1] / ".project_root").read_bytes()).strip()
        yield str(path), folder


def of_subagents(path: str) -> list[str]:
    session = Payload.first_row(path).text("sessionId")
    return (
        sorted(map(str, Path(path).with_name(session).glob("*.jsonl")))
        if session.replace("-", "").isalnum()
        else []
    )


def rows_in(path: str) -> list[Payload]:
    """Return each message once, as it last stood. A user's has only its own words, and an `author`."""
    rows: dict[str, Payload] = {}
    unconfirmed: list[str] = []
    with open(path, "rb") as file:
        while line := file.readline(MAX_ROW_BYTES):
            row = Payload.parse(line)
            if row.text("type") in ("user", "gemini"):
                unconfirmed += [] if row.text("id") in rows else [row.text("id")]
                rows[row.text("id")] = row
            elif "$set" in row or "$patch" in row:
                # A new message is followed by `$set`. A summary, and copies of what it keeps, by `$patch`.
                for copy in unconfirmed if "$patch" in row else ():
                    del rows[copy]
                unconfirmed = []
    history = prompts.input_history(path)
    folded = [_prompt(row, history) if row.text("type") == "user" else row for row in rows.values()]
    if any(row.text("author") == "person" for row in folded):
        # In an interactive session the rest is the host's: the editor's state, a custom command, a nudge.
        return [row for row in folded if row.text("author") != "unverified"]
    return folded


def _prompt(row: Payload, history: list[Payload]) -> Payload:
    """Keep only the first part. Later ones are attached files and the context of hooks."""
    first = row.text("content") or next(iter(row.tables("content")), Payload()).text("text")
    words, at = (
        "" if first.startswith("<session_context>") else prompts.own_words(first),
        row.text("timestamp"),
    )
    is_typed = words == first.strip() and prompts.typed_part(words, at, history)
    return Payload(type="user", timestamp=at, content=words, author="person" if is_typed else "unverified")


def parts_of(row: Payload) -> Iterator[Message | ToolRecord]:
    text, at = text_of(row, "content"), row.text("timestamp") or None
    is_placeholder = bool(row.tables("content")) and "model" not in row  # The host wrote it for the model.
    if text and row.text("type") == "gemini" and not is_placeholder:
        yield Message(text=text, author="agent", at=at)
    elif text and "author" in row:
        yield Message(text=text, author="person" if row["author"] == "person" else "unverified", at=at)
    for item in row.tables("toolCalls"):
        call = tool_calls.tool_call(item.text("name"), item.table("args"), "")
        record = ToolRecord(id=item.text("id"), at=at, call=call)
        response = next(iter(item.tables("result")), Payload()).table("functionResponse").table("response")
        if item.text("status") == "cancelled":
            record = record.replace(status="interrupted")
        elif response:
            shown = item.get("resultDisplay")
            record = record.replace(
                **tool_calls.result(call, response.text("output"), shown, response.text("error"))
            )
        yield record
