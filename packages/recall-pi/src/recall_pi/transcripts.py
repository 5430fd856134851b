"""Who said what in a Pi session file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from recall_core import Message, Payload
from recall_pi.locations import agent_folder


def held(environ: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for path in (agent_folder(environ) / "sessions").glob("*/*.jsonl"):
        yield str(path), Payload.first_row(str(path)).text("cwd")


def messages_in(rows: Iterable[Payload]) -> Iterator[Message]:
    for row in (row for row in rows if row.text("type") == "message"):
        message, at = row.table("message"), row.text("timestamp") or None
        text = message.prose("content")
        if message.text("role") == "user":
            # A template's expansion and an extension's message are saved just like a typed one.
            yield Message(text=text, author="machine" if text.startswith("<skill ") else "unverified", at=at)
        elif message.text("role") == "assistant":
            yield Message(text=text, author="agent", at=at)
            for call in (block for block in message.tables("content") if block.get("type") == "toolCall"):
                detail = call.table("arguments").text("command", "path")
                yield Message(text=f"[{call.text('name')}] {detail}", author="agent", at=at)
