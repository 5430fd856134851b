"""Copilot's tools and their results, in Recall's terms."""

from __future__ import annotations

import os
import re
from typing import Any

from recall_core import FileAccess, Payload, Task, ToolCall, ToolShape

_SHELL = ToolShape(kind="shell", command="command")
_EDIT = ToolShape(kind="edit", path="path", added=("new_str", "file_text"), removed="old_str")
# A hook that is wired under an event's capitalised name gets Claude Code's names, with Copilot's arguments.
TOOLS = {
    **dict.fromkeys(("Bash", "bash", "powershell"), _SHELL),
    **dict.fromkeys(("write_bash", "write_powershell"), ToolShape(kind="shell", command="input")),
    **dict.fromkeys(("Read", "view"), ToolShape(kind="read", path="path")),
    **dict.fromkeys(("Grep", "grep", "rg"), ToolShape(kind="read", path=("paths", "path"))),
    **dict.fromkeys(("Write", "create"), ToolShape(kind="write", path="path", added="file_text")),
    **dict.fromkeys(("Edit", "edit", "str_replace_editor", "apply_patch"), _EDIT),
}
#: They return the output of a shell that an earlier call started.
READERS = ("read_bash", "write_bash", "read_powershell", "write_powershell")
_EXITED = r"<(?:\w+ command with )?shellId: .+ completed with exit code (-?\d{1,10})>"


def tool_call(name: str, given: object, cwd: str) -> ToolCall:
    """Describe a call. Its arguments are an object, that object's JSON, or the text of a patch."""
    if isinstance(given, str):
        given = Payload.parse(given) or {"input": given}
    arguments = Payload(given if isinstance(given, dict) else {})
    name = name.replace("github-mcp-server-", "github-")  # as the server is called in other hosts
    shape = TOOLS.get(name, ToolShape(kind="other"))
    if shape is _EDIT and (patch := arguments.text("input", "patch")):
        from recall_core import files_in_patch

        return ToolCall(
            kind="edit", name="apply_patch", files=files_in_patch(patch, cwd), arguments=arguments
        )
    if shape is _EDIT:  # `str_replace_editor` is three tools in one.
        shape = {"view": TOOLS["view"], "create": TOOLS["create"]}.get(arguments.text("command"), shape)
    call = shape.call(name, arguments, cwd)
    if call.kind == "read" and (glob := arguments.text("glob")):  # A search reads the files that it names.
        folders = [file.path for file in call.files] or [cwd]
        return call.replace(files=(*call.files, *(FileAccess(path=f"{each}/{glob}") for each in folders)))
    return call.replace(in_background=shape is _SHELL and arguments.text("mode") == "async")


def shell_result(text: str) -> dict[str, Any]:
    """Return a command's status, output and exit code. Copilot calls any command that ran a success.

    Only the last line is Copilot's own. One like it further up was printed by the command.
    """
    output, _, last_line = text.rstrip().rpartition("\n")
    if found := re.fullmatch(_EXITED, last_line):
        return {"status": "failed" if int(found[1]) else "ok", "output": output, "exit_code": int(found[1])}
    return {"status": "unknown", "output": text, "exit_code": None}


def result_text(payload: Payload) -> str:
    return payload.table("tool_result").text("text_result_for_llm", "textResultForLlm")


def shell_left_running(call: ToolCall, text: str) -> str:
    """Return the id of the shell in which a call has left its command running, or "".

    A detached command outlives the session, and nothing waits for it.
    """
    if TOOLS.get(call.name) is not _SHELL:
        return ""
    found = re.match(r"<command (?!.*detached)[^<>]*?shellId: ([^\s>]+)", text.rstrip().rpartition("\n")[2])
    return found[1] if found else ""


def with_tasks(call: ToolCall, transcript: str) -> ToolCall:
    """Add the to-do list to a call that may have changed it. It is a table, which the agent edits in SQL."""
    if call.name != "sql" or "todos" not in Payload(call.arguments or {}).text("query").lower():
        return call
    from recall_core import read_database

    path = os.path.join(os.path.dirname(transcript), "session.db")
    try:
        rows = read_database(path, ["todos"], "SELECT id, title, status FROM todos LIMIT 200")
    except OSError:
        return call
    tasks = (
        Task(id=str(row["id"]), text=row.text("title"), status="done" if row["status"] == "done" else "open")
        for row in rows
    )
    return call.replace(tasks=tuple(tasks), lists_all_tasks=True)
