"""What a row of a Pi session file says and does, for the history."""

from __future__ import annotations

from collections.abc import Iterator

from recall_core import Message, Payload, ToolRecord
from recall_pi import tool_calls
from recall_pi.transcripts import messages_in


def parts_of(row: Payload) -> Iterator[Message | ToolRecord]:
    message, at = row.table("message"), row.text("timestamp") or None
    role = message.text("role") if row.text("type") == "message" else ""
    if role == "user":
        yield from messages_in([row])
    elif role == "assistant":
        yield Message(text=message.prose("content"), author="agent", at=at)
        for block in message.tables("content"):
            if block.get("type") == "toolCall":
                call = tool_calls.tool_call(Payload(toolName=block.get("name"), input=block.get("arguments")))
                yield ToolRecord(id=block.text("id"), at=at, call=call)
    elif role == "toolResult":
        yield ToolRecord(id=message.text("toolCallId"), at=at, **tool_calls.result(message))
