"""What a row of a Codex transcript says and does, for the history. A call's row also has its result."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping
from typing import Literal

from recall_codex import tool_calls
from recall_codex.transcripts import messages_in, started_at
from recall_core import FileAccess, Message, Payload, ToolCall, ToolRecord

_STATUSES: Mapping[str, Literal["ok", "failed", "interrupted"]] = {
    "completed": "ok",
    "failed": "failed",
    "declined": "interrupted",
}


def parts_of(path: str, row: Payload) -> Iterator[Message | ToolRecord]:
    payload = row.table("payload")
    item = payload.table("item") if payload.text("type") == "item_completed" else Payload()
    if item.text("type") in ("UserMessage", "AgentMessage"):
        at = started_at(payload) or row.text("timestamp") or None
        yield from (message.replace(at=at) for message in messages_in(path, [row]))
    elif call := _call(item):
        code = item.get("exit_code")
        yield ToolRecord(
            id=item.text("id"),
            at=started_at(payload) or row.text("timestamp") or None,
            call=call,
            status="failed" if code else _STATUSES.get(item.text("status"), "unknown"),
            output=item.text("aggregated_output"),
            exit_code=code if isinstance(code, int) else None,
        )


def _call(item: Payload) -> ToolCall | None:
    if item.text("type") == "CommandExecution" and isinstance(argv := item.get("command"), list) and argv:
        is_script = len(argv) > 2 and str(argv[-2]).lower() in ("-c", "-lc", "-command", "/c")
        command = str(argv[-1]) if is_script else shlex.join(map(str, argv))
        return tool_calls.tool_call(Payload(tool_name="Bash", tool_input={"command": command}))
    if item.text("type") == "FileChange":
        changes = item.table("changes")
        paths = (path for each in changes for path in (each, changes.table(each).text("move_path")) if path)
        return ToolCall(kind="edit", name="apply_patch", files=tuple(FileAccess(path=path) for path in paths))
    return None
