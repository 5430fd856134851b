"""Claude Code's tools and their results, in Recall's terms."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from recall_core import FileAccess, Payload, Task, ToolCall, ToolShape, with_task_list

_OTHER = ToolShape(kind="other", in_background="run_in_background")
_SHELL = ToolShape(kind="shell", command="command", in_background="run_in_background")
_EDIT = ToolShape(
    kind="edit",
    path=("file_path", "notebook_path", "path"),
    added=("new_string", "content", "new_source"),
    removed="old_string",
    edits="edits",
)
TOOLS = {
    **dict.fromkeys(("Bash", "PowerShell"), _SHELL),
    **dict.fromkeys(("Read", "Grep"), ToolShape(kind="read", path=_EDIT.path)),
    "Write": _EDIT.replace(kind="write"),
    **dict.fromkeys(("Edit", "MultiEdit", "NotebookEdit"), _EDIT),
}
_STATUSES: Mapping[str, Literal["done", "dropped"]] = {"completed": "done", "deleted": "dropped"}
_TOOL_ERROR = "<tool_use_error>"
_REJECTED = "The user doesn't want to proceed with this tool use."
FEEDBACK = "the user said:"


def tool_call(source: Payload) -> ToolCall:
    name, arguments = source.text("tool_name"), source.table("tool_input")
    call = TOOLS.get(name, _OTHER).call(name, arguments).replace(id=source.text("tool_use_id") or None)
    if name == "Grep" and (glob := arguments.text("glob")):  # a search reads the files that it names
        return call.replace(files=(FileAccess(path=f"{arguments.text('path') or '.'}/{glob}"),))
    return call


def succeeded_call(payload: Payload) -> ToolCall:
    """With what it did to the to-do list. Only the result names a new task's id."""
    call, arguments, response = (
        tool_call(payload),
        payload.table("tool_input"),
        payload.table("tool_response"),
    )
    if _is_still_running(response):
        return call.replace(in_background=True)
    if call.name == "TodoWrite":  # checked against its published types, and not the real host
        return with_task_list(call, "todos", "content")
    if call.name == "TaskCreate" and (task_id := response.table("task").text("id")):
        return call.replace(tasks=(_task(task_id, arguments),))
    if call.name == "TaskUpdate" and response.get("success", True) and arguments.text("status", "subject"):
        return call.replace(tasks=(_task(response.text("taskId") or arguments.text("taskId"), arguments),))
    return call


def success(payload: Payload) -> dict[str, Any]:
    """There is no exit code here, and some lines that exit 1 arrive this way."""
    response = payload.table("tool_response")
    status, exit_code = "ok", None
    if response.get("interrupted"):
        status = "interrupted"
    elif _is_still_running(response):
        status = "unknown"
    elif _hides_failure(payload):
        status, exit_code = "failed", 1
    parts = [payload.text("tool_response"), response.text("stdout"), response.text("stderr")]
    parts += [block.text("text") for block in payload.tables("tool_response")]
    return {"status": status, "output": "\n".join(filter(None, parts)), "exit_code": exit_code}


def failure(payload: Payload) -> dict[str, Any]:
    error = payload.text("error")
    status = "interrupted" if payload.get("is_interrupt") else "failed"
    first_line, _, rest = error.partition("\n")
    code = first_line.removeprefix("Exit code ")
    if code != first_line and code.isdecimal() and len(code) <= 10:
        return {"status": status, "output": rest, "exit_code": int(code)}
    return {"status": status, "output": error}


def unreported(item: Payload) -> dict[str, Any] | None:
    """The result of a call in a batch that never ran: its input was refused, or the user said no."""
    response = item.text("tool_response")
    if response.startswith(_TOOL_ERROR):
        return {
            "status": "failed",
            "output": response.removeprefix(_TOOL_ERROR).removesuffix("</tool_use_error>"),
        }
    return {"status": "interrupted", "output": response} if response.startswith(_REJECTED) else None


def _hides_failure(payload: Payload) -> bool:
    """True if the line exited 1, and that may be more than a search that found nothing.

    Claude Code excuses that code if the line ends in `grep`, `diff`, `test` or the like, even where it came
    from an earlier command, as in `make test && grep ok log`.
    """
    response = payload.table("tool_response")
    if response.text("exitMeaning") == "no_match":
        return "&&" in payload.table("tool_input").text("command")
    return bool(response.text("exitMeaning", "returnCodeInterpretation"))


def _is_still_running(response: Payload) -> bool:
    """A command that times out is moved to the background too."""
    return bool(response.get("backgroundTaskId") or response.get("isAsync"))


def _task(task_id: str, item: Payload) -> Task:
    status = _STATUSES.get(item.text("status"))
    return Task(id=task_id, text=item.text("subject"), status=status or "open")
