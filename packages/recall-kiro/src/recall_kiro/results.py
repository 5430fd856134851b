"""The results of tool calls in Kiro's three engines, in Recall's terms."""

from __future__ import annotations

import contextlib
import json
from typing import Any

from recall_core import Payload, Task, ToolCall
from recall_kiro.tools import tool_call

_V3_EXIT = "Exit Code:"
# The list's form is from the source of Amazon Q's CLI and users' reports, not from a real Kiro.
_TODO_TOOLS = ("todo_list", "todoList", "todo")
_CLASSIC_LIST = "TODO LIST STATE:"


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


def result(payload: Payload, call: ToolCall) -> dict[str, Any]:
    is_shell = call.kind == "shell"
    if output := payload.text("tool_response"):
        has_ended = is_shell and not call.in_background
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
    text = result(payload, tool_call(payload))["output"].removeprefix(_CLASSIC_LIST).lstrip()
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
