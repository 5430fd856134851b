"""What a row of a Claude Code transcript says and does, for the history."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from recall_claude_code import tool_calls
from recall_claude_code.transcripts import REMINDER, messages_in, typed_part
from recall_core import Message, Payload, ToolRecord

_FROM_THE_EDITOR = re.compile(r"<(ide_\w+)>.*?(?:</\1>|\Z)", re.DOTALL)
_PASTE_TAG = re.compile(r"</?pasted_content\b[^<>\n]{0,200}>")
_SLASH_COMMAND = re.compile(r"<command-(?:name|args)>(.*?)(?:</command-|\Z)", re.DOTALL)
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
        if "userFeedback" in row or not results:
            yield from messages_in([row], _as_given)


def _as_given(prompt: str) -> str:
    """Keep pastes and slash commands, which teach no rule: an error is most often pasted."""
    if prompt.lstrip().startswith("<command-"):
        return " ".join(_SLASH_COMMAND.findall(prompt))
    return typed_part(_PASTE_TAG.sub("", _FROM_THE_EDITOR.sub("", REMINDER.sub("", prompt))))


def _result(block: Payload, row: Payload) -> dict[str, Any]:
    """Decode a result as the hook's payload that has the same parts."""
    output = REMINDER.sub("", block.prose("content"))
    if not block.get("is_error"):
        return tool_calls.success(Payload(tool_response=row.get("toolUseResult"))) | {"output": output}
    return tool_calls.unreported(Payload(tool_response=output)) or tool_calls.failure(Payload(error=output))
