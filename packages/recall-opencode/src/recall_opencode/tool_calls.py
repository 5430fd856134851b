"""OpenCode's tools and their results, in Recall's terms."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from recall_core import Payload, ToolCall, ToolShape, files_in_patch, with_task_list

REJECTED = "The user rejected permission to use this specific tool call"

_EDIT = ToolShape(kind="edit", path="filePath", added="newString", removed="oldString")
_SHAPES = {
    "bash": ToolShape(kind="shell", command="command", folder="workdir"),
    "read": ToolShape(kind="read", path="filePath"),
    "grep": ToolShape(kind="read", path="path"),
    "write": ToolShape(kind="write", path="filePath", added="content"),
    "edit": _EDIT,
    "multiedit": _EDIT.replace(edits="edits"),  # in earlier releases, as `patch` is
}


def tool_call(name: str, arguments: Payload, cwd: str, servers: Sequence[object] = ()) -> ToolCall:
    """`servers` are the names of the MCP servers, whose tools OpenCode calls `SERVER_TOOL`."""
    if name in _SHAPES:
        return _SHAPES[name].call(name, arguments, cwd)
    if name in ("apply_patch", "patch"):  # GPT models get it in place of `write` and `edit`
        files = files_in_patch(arguments.text("patchText"), cwd)
        return ToolCall(kind="edit", name=name, files=files, arguments=arguments)
    prefixes = (re.sub(r"[^\w-]", "_", str(server), flags=re.ASCII) + "_" for server in servers)
    if prefix := max(filter(name.startswith, prefixes), key=len, default=""):
        name = f"mcp__{prefix}_{name.removeprefix(prefix)}"  # so that a guard can name the tool alone
    return ToolCall(kind="other", name=name, arguments=arguments)


def with_tasks(call: ToolCall) -> ToolCall:
    """Add the to-do list, which each update gives whole."""
    return with_task_list(call, "todos", "content") if call.name == "todowrite" else call


def result(call: ToolCall, state: Payload) -> dict[str, Any]:
    """Read the `output` of `tool.execute.after`, or the `state` of a tool's part."""
    if state.text("status") == "error":
        error = state.text("error")
        was_stopped = error.startswith(REJECTED) or state.table("metadata").get("interrupted")
        return {"status": "interrupted" if was_stopped else "failed", "output": error}
    output = state.text("output") or state.prose("content")
    if call.kind != "shell":
        return {"status": "failed" if state.get("isError") else "ok", "output": output}
    code = state.table("metadata").get("exit")
    if type(code) is int:
        return {"status": "failed" if code else "ok", "output": output, "exit_code": code}
    was_ended = "<shell_metadata>" in output  # by its time limit, or by the user
    return {"status": "interrupted" if was_ended else "unknown", "output": output}
