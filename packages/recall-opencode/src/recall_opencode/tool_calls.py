"""OpenCode's tools and their results, in Recall's terms."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from recall_core import Payload, Task, ToolCall, ToolShape, files_in_patch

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
_STATUSES: Mapping[str, Literal["done", "dropped"]] = {"completed": "done", "cancelled": "dropped"}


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
    arguments = Payload(call.arguments or {})
    if call.name != "todowrite" or not isinstance(arguments.get("todos"), list):
        return call
    tasks = (
        Task(id=str(n), text=todo.text("content"), status=_STATUSES.get(todo.text("status"), "open"))
        for n, todo in enumerate(arguments.tables("todos"))
    )
    return call.replace(tasks=tuple(tasks), lists_all_tasks=True)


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
