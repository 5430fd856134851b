"""The tools of Kiro's three engines and their results, in Recall's terms."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Mapping
from typing import Any, Literal

from recall_core import FileAccess, Payload, Task, ToolCall

Kind = Literal["shell", "read", "write", "edit", "other"]

_NAMES: Mapping[Kind, tuple[str, ...]] = {
    "shell": ("execute_bash", "execute_cmd", "execute_pwsh", "shell"),
    "read": ("fs_read", "read", "read_file"),
    "write": ("fs_write", "write"),
    "edit": ("str_replace", "fs_append"),
}
_ADDED = ("newStr", "new_str", "content", "file_text", "text")
_V3_EXIT = "Exit Code:"
_TODO_TOOLS = ("todo_list", "todo")
_CLASSIC_LIST = "TODO LIST STATE:"


def tool_call(payload: Payload) -> ToolCall:
    """Kiro gives a call no id."""
    name, arguments = payload.text("tool_name"), payload.table("tool_input")
    kind: Kind = next((kind for kind, names in _NAMES.items() if name in names), "other")
    if kind == "write" and arguments.text("command") not in ("", "create"):  # the older engines' one tool
        kind = "edit"
    return ToolCall(
        kind=kind,
        name=name,
        command=arguments.text("command") if kind == "shell" else "",
        files=_files(arguments, payload.text("cwd")) if kind in ("read", "write", "edit") else (),
        arguments=arguments,
        folder=working_folder(payload),
        in_background=arguments.get("run_in_background") is True,
    )


def finished_call(payload: Payload) -> ToolCall:
    """With what it did to the to-do list: the list in its result, or else what its arguments say."""
    call, arguments = tool_call(payload), payload.table("tool_input")
    if call.name not in _TODO_TOOLS:
        return call
    listing = _list_in(payload) or (arguments if arguments.text("command") == "create" else Payload())
    if isinstance(listing.get("tasks"), list):
        tasks = (_task(number, item) for number, item in enumerate(listing.tables("tasks"), 1))
        return call.replace(tasks=tuple(tasks), lists_all_tasks=True)
    completed = arguments.get("completed_task_ids")
    ids = completed if isinstance(completed, list) else []
    return call.replace(tasks=tuple(Task(id=str(task_id), status="done") for task_id in ids))


def working_folder(payload: Payload) -> str:
    """Return the folder that a shell call asks to run in, or "". The payload's `cwd` does not follow it."""
    is_shell = payload.text("tool_name") in _NAMES["shell"]
    folder = payload.table("tool_input").text("cwd", "working_dir") if is_shell else ""
    return folder and os.path.join(payload.text("cwd") or os.getcwd(), os.path.expanduser(folder))


def delegates(payload: Payload) -> bool:
    name = payload.text("tool_name").lower().replace("_", "")
    return "subagent" in name or name == "delegate"


def result(payload: Payload) -> dict[str, Any]:
    is_shell = payload.text("tool_name") in _NAMES["shell"]
    if output := payload.text("tool_response"):
        has_ended = is_shell and not tool_call(payload).in_background
        return _v3_command(output) if has_ended else {"status": "unknown", "output": output}
    response = payload.table("tool_response")
    if response.get("success") is False:
        return {"status": "failed", "output": _joined(response.get("error"))}
    # Classic has `result`, and calls a failed command a success. V2 has `items`.
    parts = response.tables("result") + [item.table("Json") or item for item in response.tables("items")]
    output = _joined([part.text(name) for part in parts for name in ("stdout", "stderr", "Text")])
    if is_shell:
        return _command(output, str(parts[0].get("exit_status")) if parts else "")
    return {"status": "ok" if response else "unknown", "output": output or _joined(response.get("result"))}


def _list_in(payload: Payload) -> Payload | None:
    """A result that holds the whole list, as an object or as JSON at the start of a text."""
    response = payload.table("tool_response")
    found = [*response.tables("result"), *(item.table("Json") for item in response.tables("items"))]
    text = result(payload)["output"].removeprefix(_CLASSIC_LIST).lstrip()
    with contextlib.suppress(ValueError, RecursionError):
        found += [Payload(json.JSONDecoder().raw_decode(text)[0])] if text.startswith("{") else []
    return next((each for each in found if isinstance(each.get("tasks"), list)), None)


def _task(number: int, item: Payload) -> Task:
    """The newer engines number a new list's tasks from 1."""
    return Task(
        id=str(item.get("id", number)),
        text=item.text("task_description"),
        status="done" if item.get("completed") is True else "open",
    )


def _v3_command(text: str) -> dict[str, Any]:
    output, has_code, code = text.rpartition(_V3_EXIT)
    return _command((output if has_code else text).removeprefix("Output:").strip(), code if has_code else "")


def _command(output: str, status: str) -> dict[str, Any]:
    """`status` is "1" or "exit status: 1". A time-out is -1, and a signal has no code."""
    code = status.removeprefix("exit status:").strip()
    if not (code.removeprefix("-").isdecimal() and len(code) <= 10):
        return {"status": "failed" if code.startswith("signal") else "unknown", "output": output}
    return {"status": "failed" if int(code) else "ok", "output": output, "exit_code": int(code)}


def _joined(texts: object) -> str:
    listed = texts if isinstance(texts, list) else [texts]
    return "\n".join(text for text in listed if isinstance(text, str) and text)


def _files(arguments: Payload, cwd: str) -> tuple[FileAccess, ...]:
    return tuple(
        FileAccess(
            path=os.path.join("" if each.text("path").startswith("~") else cwd, each.text("path")),
            added=each.text(*_ADDED),
            removed=each.text("oldStr", "old_str"),
        )
        for each in arguments.tables("operations") or arguments.tables("ops") or [arguments]
        if each.text("path")
    )
