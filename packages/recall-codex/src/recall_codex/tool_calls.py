"""Codex's tools and their results, in Recall's terms."""

from __future__ import annotations

import os
from typing import Any

from recall_codex import transcripts
from recall_core import Payload, ToolCall, files_in_patch, with_task_list


def tool_call(payload: Payload) -> ToolCall:
    name, arguments = payload.text("tool_name"), payload.table("tool_input")
    call = ToolCall(kind="other", name=name, id=payload.text("tool_use_id") or None, arguments=arguments)
    if name == "Bash":
        command = arguments.text("command")
        patch = command if command.lstrip().startswith("apply_patch") else ""
        folder = _folder(payload)
        return call.replace(kind="shell", command=command, files=files_in_patch(patch, folder), folder=folder)
    if name == "apply_patch":
        return call.replace(kind="edit", files=files_in_patch(arguments.text("command"), payload.text("cwd")))
    return call


def _folder(payload: Payload) -> str:
    """A command's `workdir` arrives as the payload's `cwd`, unless it is still among the arguments."""
    cwd, workdir = payload.text("cwd"), payload.table("tool_input").text("workdir")
    is_applied = not workdir or cwd.endswith(os.sep + os.path.normpath(workdir))
    return cwd if is_applied else os.path.normpath(os.path.join(cwd, workdir))


def finished_call(payload: Payload) -> ToolCall:
    """With the plan, which each update gives whole."""
    call = tool_call(payload)
    return with_task_list(call, "plan", "step") if call.name == "update_plan" else call


def result(payload: Payload, call: ToolCall) -> dict[str, Any]:
    """There is no failure event: a failed command looks like any other, and a failed patch raises none."""
    response = payload.table("tool_response")
    output = payload.text("tool_response") or "\n".join(
        block.text("text") for block in response.tables("content")
    )
    if call.kind != "shell":
        return {"status": "failed" if response.get("isError") else "ok", "output": output}
    exit_code = transcripts.exit_code_of(payload.text("transcript_path"), call.id)
    status = "unknown" if exit_code is None else "failed" if exit_code else "ok"
    return {"status": status, "output": output, "exit_code": exit_code}
