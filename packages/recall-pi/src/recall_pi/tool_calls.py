"""Pi's tools and their results, in Recall's terms."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, Literal

from recall_core import FileAccess, Payload, ToolCall

OWN_PREFIX = "recall_"
#: Recall's own tools that only read. They are not the agent's work, and no rule needs to stop them.
OWN_LOOKUPS = tuple(
    OWN_PREFIX + name
    for name in ("load_rules", "search_memory", "load_checkpoint", "search_history", "read_history")
)

_KINDS: Mapping[str, Literal["shell", "read", "write", "edit", "other"]] = {
    "bash": "shell",
    "powershell": "shell",
    "read": "read",
    "grep": "read",
    "write": "write",
    "edit": "edit",
}
_EXITED = "Command exited with code "


def tool_call(payload: Payload) -> ToolCall:
    name, arguments = payload.text("toolName"), payload.table("input")
    kind = _KINDS.get(name, "other")
    return ToolCall(
        kind=kind,
        name=name,
        id=payload.text("toolCallId") or None,
        command=arguments.text("command") if kind == "shell" else "",
        files=_files(arguments, payload.text("cwd")) if kind in ("read", "write", "edit") else (),
        arguments=arguments,
    )


def result(payload: Payload) -> dict[str, Any]:
    output = payload.prose("content")
    is_shell = _KINDS.get(payload.text("toolName")) == "shell"
    if not payload.get("isError"):
        return {"status": "ok", "output": output, "exit_code": 0 if is_shell else None}
    before, _, last_line = output.rstrip().rpartition("\n")
    if last_line in ("Command aborted", "Operation aborted"):
        return {"status": "interrupted", "output": before}
    code = last_line.removeprefix(_EXITED)
    if is_shell and code != last_line and code.isdecimal() and len(code) <= 10:
        return {"status": "failed", "output": before.rstrip(), "exit_code": int(code)}
    return {"status": "failed", "output": output}


def _files(arguments: Payload, cwd: str) -> tuple[FileAccess, ...]:
    """Paths arrive as the model wrote them, often relative. Pi expands `~` and drops a leading `@`."""
    path = arguments.text("path").removeprefix("@")
    return tuple(
        FileAccess(
            path=path if path.startswith("~") else os.path.join(cwd, path),
            added=edit.text("newText", "content"),
            removed=edit.text("oldText"),
        )
        for edit in arguments.tables("edits") or [arguments]
        if path
    )
