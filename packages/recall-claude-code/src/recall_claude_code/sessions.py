"""What a row of a Claude Code transcript says and does, for the history."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from recall_claude_code import tool_calls
from recall_claude_code.transcripts import REMINDER, messages_in
from recall_core import Message, Payload, ToolRecord

_FROM_THE_EDITOR = re.compile(r"<(ide_\w+)>.*?(?:</\1>|\Z)", re.DOTALL)
_NOT_THE_AGENTS = ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")


def of_subagents(path: str) -> list[str]:
    return sorted(map(str, Path(path).with_suffix("").glob("subagents/**/*.jsonl")))


def parts_of(row: Payload) -> Iterator[Message | ToolRecord]:
    kind, message, at = row.text("type"), row.table("message"), row.text("timestamp") or None
    if kind == "assistant":
        if not any(map(row.get, _NOT_THE_AGENTS)) and message.get("model") != "<synthetic>":
            yield Message(text=message.prose("content"), author="agent", at=at)
        for block in message.tables("content"):
            if block.get("type") == "tool_use":
                call = tool_calls.tool_call(
                    Payload(tool_name=block.get("name"), tool_input=block.get("input"))
                )
                yield ToolRecord(id=block.text("id"), at=at, call=call)
    elif kind in ("user", "attachment"):
        results = [block for block in message.tables("content") if block.get("type") == "tool_result"]
        for block in results:
            yield ToolRecord(id=block.text("tool_use_id"), at=at, **_result(block, row))
        for prompt in messages_in([row]) if "userFeedback" in row or not results else ():
            yield prompt.replace(text=_FROM_THE_EDITOR.sub("", REMINDER.sub("", prompt.text)))


def _result(block: Payload, row: Payload) -> dict[str, Any]:
    """Decode a result as the hook's payload that has the same parts."""
    output = REMINDER.sub("", block.prose("content"))
    if not block.get("is_error"):
        return tool_calls.success(Payload(tool_response=row.get("toolUseResult"))) | {"output": output}
    return tool_calls.unreported(Payload(tool_response=output)) or tool_calls.failure(Payload(error=output))
