"""Gemini CLI's tools and their results, in Recall's terms."""

from __future__ import annotations

import os
import re
from typing import Any

from recall_core import Payload, ToolCall, ToolShape, with_task_list

_SEARCH = ToolShape(kind="read", folder="dir_path", path=("include_pattern", "include"))
TOOLS = {
    "run_shell_command": ToolShape(
        kind="shell", command="command", folder="dir_path", in_background="is_background"
    ),
    "write_file": ToolShape(kind="write", path="file_path", added="content"),
    "replace": ToolShape(kind="edit", path="file_path", added="new_string", removed="old_string"),
    "read_file": ToolShape(kind="read", path=("file_path", "absolute_path")),
    "read_many_files": ToolShape(kind="read", path=("include", "paths")),
    "grep_search": _SEARCH,
    "search_file_content": _SEARCH,
}

_MOST_FOLDERS_SEARCHED = 200
# The lines that follow a command's output. Only a failure has one of the first two.
_REPORT_LINE = r"(Exit Code|Signal|Background PIDs|Process Group PGID): (-?\d{1,10}|SIG\w+)(?:, \d+)*"


def tool_call(name: str, arguments: Payload, cwd: str) -> ToolCall:
    shape, resolved = TOOLS.get(name, ToolShape(kind="other")), Payload(arguments)
    if shape is _SEARCH and not arguments.text("include_pattern", "include"):
        shape = ToolShape(kind="read", path="dir_path")
    if path := arguments.text("file_path"):
        resolved["file_path"] = _meant_path(path, cwd, is_searched_for=bool(arguments.text("old_string")))
    return shape.call(name, resolved, cwd).replace(arguments=arguments)


def _meant_path(path: str, cwd: str, *, is_searched_for: bool) -> str:
    """Return the file that Gemini CLI will use. It drops a leading `@`, and looks for a file to edit."""
    if path.startswith("@") and not os.path.exists(os.path.join(cwd, path.partition("/")[0])):
        path = path[1:].lstrip("/")
    folders = [cwd] if is_searched_for and cwd and not os.path.isabs(path) else []
    for folder in folders:  # It grows, so the search is breadth first.
        if os.path.exists(found := os.path.join(folder, path)):
            return found
        if len(folders) < _MOST_FOLDERS_SEARCHED:
            _, names, _ = next(os.walk(folder), ("", [], []))
            folders += [os.path.join(folder, name) for name in names if name not in (".git", "node_modules")]
    return path


def with_tasks(call: ToolCall) -> ToolCall:
    """Add the to-do list, which each update gives whole."""
    return with_task_list(call, "todos", "description") if call.name == "write_todos" else call


def text_of(source: Payload, name: str) -> str:
    """Return a field that holds a text, a part or a list of parts, without the model's thoughts."""
    parts = source.tables(name) or [source.table(name)]
    return source.text(name) or "".join(part.text("text") for part in parts if not part.get("thought"))


def result(call: ToolCall, content: str, display: object, error: str) -> dict[str, Any]:
    """Return the `status`, `output` and `exit_code` of a call, from what the model and the user saw."""
    if error:
        return {"status": "failed", "output": error}
    if content.startswith("<untrusted_context"):
        content = content.partition("\n")[2]
    content = content.partition("\n</untrusted_context>")[0]  # One in the output is escaped.
    if call.kind != "shell":
        return {"status": "ok", "output": content.partition("\n\n<hook_context>")[0]}
    if content.startswith(("Command was cancelled", "Command was automatically cancelled")):
        return {"status": "interrupted", "output": content}
    lines = content.removeprefix("Output: ").split("\n")
    # The output may end in such lines too, as after `echo "Exit Code: $?"`. The display has only those.
    shown = _displayed(display).rstrip()
    own = [] if shown == content else _report_in(shown.split("\n"))  # With --debug, it has everything.
    report = _report_in(lines)[len(own) :]
    if not (report or content.startswith("Output: ")):  # in the background, summarised, or never run
        return {"status": "unknown", "output": content}
    output, fields = "\n".join(lines[: len(lines) - len(report)]).removesuffix("(empty)"), dict(report)
    code = int(fields["Exit Code"]) if fields.get("Exit Code", "").lstrip("-").isdecimal() else 0
    if "Signal" in fields:
        return {"status": "interrupted", "output": output}
    return {"status": "failed" if code else "ok", "output": output, "exit_code": code}


def _report_in(lines: list[str]) -> list[tuple[str, str]]:
    """Return the name and value of each of the last lines that read like Gemini CLI's report."""
    report = []
    for line in reversed(lines):
        if not line.strip():
            continue
        if not (found := re.fullmatch(_REPORT_LINE, line.rstrip())):
            break
        report.append((found[1], found[2]))
    return report[::-1]


def _displayed(display: object) -> str:
    """Return a command's output as it was shown: plain text, or a terminal's lines of styled runs."""
    if not isinstance(display, list):
        return display if isinstance(display, str) else ""
    return "\n".join(text_of(Payload(line=line), "line") for line in display)
