"""What a row of a Kiro session file says and does, for the history."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from recall_core import Message, Payload, ToolCall, ToolRecord
from recall_kiro import results, tools
from recall_kiro.transcripts import messages_in


def id_of(path: str) -> str:
    file = Path(path)
    return file.parent.name if file.name == "messages.jsonl" else file.stem


def parts_of(row: Payload) -> Iterator[Message | ToolRecord]:
    return _of_v3(row) if "payload" in row else _of_v2(row)


def _of_v3(row: Payload) -> Iterator[Message | ToolRecord]:
    payload, at = row.table("payload"), row.text("timestamp") or None
    kind, call_id = payload.text("type"), payload.text("toolCallId")
    if kind == "tool_call":
        yield ToolRecord(id=call_id, at=at, call=_call(payload.text("toolName"), payload.table("args")))
    elif kind == "tool_result":
        has_failed = payload.get("success") is False
        yield ToolRecord(id=call_id, at=at, **_result(payload.prose("content"), has_failed=has_failed))
    else:
        is_injected = payload.table("_meta").table("kiro").get("syntheticUserMessageReason")
        # The other operations are thinking and summaries.
        if payload.text("operationType") in ("", "Say") and not is_injected:
            yield from messages_in([row])


def _of_v2(row: Payload) -> Iterator[Message | ToolRecord]:
    data = row.table("data")
    yield from (message.replace(at=_time_of(data)) for message in messages_in([row]))
    for block in data.tables("content"):
        part = block.table("data")
        if block.text("kind") == "toolUse":
            yield ToolRecord(id=part.text("toolUseId"), call=_call(part.text("name"), part.table("input")))
        elif block.text("kind") == "toolResult":
            contents = part.tables("content")
            items = [each.table("data") for each in contents if each.text("kind") == "json"]
            response = {"items": items} if items else "\n".join(each.text("data") for each in contents)
            yield ToolRecord(
                id=part.text("toolUseId"), **_result(response, has_failed=part.get("status") == "error")
            )


def _call(name: str, arguments: Payload) -> ToolCall:
    return tools.tool_call(Payload(tool_name=name, tool_input=arguments))


def _result(response: object, *, has_failed: bool) -> dict[str, Any]:
    """A result does not name its tool, so each is read as a command's. Any other has no exit code."""
    result = results.result(Payload(tool_response=response), ToolCall(kind="shell", name=""))
    return result | {"status": "failed"} if has_failed else result


def _time_of(data: Payload) -> str | None:
    """Only a prompt has one."""
    try:
        return datetime.fromtimestamp(data.table("meta")["timestamp"], UTC).isoformat()
    except (KeyError, TypeError, ValueError, OverflowError, OSError):
        return None
