"""What each tool of Kiro's CLI and IDE does, by its name and arguments."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Callable, Mapping

from recall_core import FileAccess, Payload, ToolCall, ToolShape

_PATH = ("path", "paths", "file_path", "filePath", "targetFile", "target_file", "image_paths", "imagePaths")
_OTHER = ToolShape(kind="other")
_SHELL = ToolShape(
    kind="shell",
    command="command",
    folder=("cwd", "working_dir", "workingDir", "path"),
    in_background=("run_in_background", "runInBackground"),
)
_READ = ToolShape(kind="read", path=_PATH)
_EDIT = ToolShape(
    kind="edit",
    path=_PATH,
    added=(
        *("newStr", "new_str", "content", "file_text", "fileText", "text"),
        *("replacement", "newName", "new_name"),
    ),
    removed=("oldStr", "old_str", "oldName", "old_name", "pattern"),
)
_WRITE = _EDIT.replace(kind="write")
# The operations of the `code` tool that change files, each with whether it is a dry run unless told.
_CODE_CHANGES = {"pattern_rewrite": True, "rename_symbol": False, "format": False, "format_code": False}


def tool_call(payload: Payload) -> ToolCall:
    """Kiro gives a call no id."""
    name = payload.text("tool_name")
    return _TOOLS.get(_plain(name), _OTHER.call)(name, payload.table("tool_input"), payload.text("cwd"))


def lacks_arguments(payload: Payload) -> bool:
    """True if a tool that cannot run without arguments has come with none."""
    return not payload.table("tool_input") and _plain(payload.text("tool_name")) in _TOOLS


def delegates(payload: Payload) -> bool:
    name = _plain(payload.text("tool_name"))
    return "subagent" in name or name == "delegate"


def _plain(name: str) -> str:
    """The same tool is `fsWrite` in one version and `fs_write` in another."""
    return name.lower().replace("_", "")


def _process(name: str, arguments: Payload, cwd: str) -> ToolCall:
    """Only starting a background process runs a command."""
    if arguments.text("action") in ("", "start") and arguments.text("command"):
        return _SHELL.call(name, arguments, cwd).replace(in_background=True)
    return _OTHER.call(name, arguments)


def _aws(name: str, arguments: Payload, cwd: str) -> ToolCall:
    """The tool runs the `aws` program, with an option for each parameter."""
    service, operation = arguments.text("service_name"), arguments.text("operation_name")
    operands = arguments.get("positional_args")
    words = ["aws", service, operation, *(map(str, operands) if isinstance(operands, list) else ())]
    named = {"region": arguments.text("region"), "profile": arguments.text("profile_name")}
    options = arguments.table("parameters") | {option: value for option, value in named.items() if value}
    for option, value in options.items():
        words.append("--" + option.lstrip("-").replace("_", "-"))
        if value not in ("", None):
            words.append(value if isinstance(value, str) else json.dumps(value))
    return _SHELL.call(name, arguments, cwd).replace(command=shlex.join(words) if service else "")


def _read(name: str, arguments: Payload, cwd: str) -> ToolCall:
    """The older engines take several operations at once. Like `ls`, listing a folder reads no file."""
    operations = arguments.tables("operations") or arguments.tables("ops") or [arguments]
    reads = (_READ.call(name, each, cwd) for each in operations if each.text("mode") != "Directory")
    files = tuple(file for read in reads for file in read.files)
    return ToolCall(kind="read", name=name, files=files, arguments=arguments)


def _search(name: str, arguments: Payload, cwd: str) -> ToolCall:
    """A search reads the files that it names."""
    parts = (arguments.text("path"), arguments.text("include", "includePattern", "include_pattern"))
    path = "/".join(filter(None, parts))
    return _READ.call(name, Payload(path=path), cwd).replace(arguments=arguments)


def _knowledge(name: str, arguments: Payload, cwd: str) -> ToolCall:
    """Indexing a file reads it. In place of a path, `value` may be a text, which must not be kept as one."""
    path = arguments.text("path", "value")
    is_indexed = arguments.text("command") in ("add", "update")
    if is_indexed and path and os.path.exists(os.path.join(cwd, os.path.expanduser(path))):
        return _READ.call(name, Payload(path=path), cwd).replace(arguments=arguments)
    return _OTHER.call(name, arguments)


def _write(name: str, arguments: Payload, cwd: str) -> ToolCall:
    """The older engines have one tool for writing and editing."""
    return (_WRITE if arguments.text("command") in ("", "create") else _EDIT).call(name, arguments, cwd)


def _code(name: str, arguments: Payload, cwd: str) -> ToolCall:
    operation = arguments.text("operation")
    is_dry_run = arguments.get("dry_run")
    if operation not in _CODE_CHANGES or is_dry_run or (is_dry_run is None and _CODE_CHANGES[operation]):
        return _READ.call(name, arguments, cwd)
    return _EDIT.call(name, arguments, cwd)


def _delete(name: str, arguments: Payload, cwd: str) -> ToolCall:
    call = _EDIT.call(name, arguments, cwd)
    return call.replace(files=tuple(FileAccess(path=file.path, is_deleted=True) for file in call.files))


def _move(name: str, arguments: Payload, cwd: str) -> ToolCall:
    old = ToolShape(kind="edit", path=("sourcePath", "source_path")).call(name, arguments, cwd)
    new = ToolShape(kind="edit", path=("destinationPath", "destination_path")).call(name, arguments, cwd)
    gone = (file.replace(is_deleted=True) for file in old.files)
    return old.replace(files=(*gone, *(file.replace(may_be_new=True) for file in new.files)))


_READERS: Mapping[str, Callable[[str, Payload, str], ToolCall]] = {
    "execute_bash execute_cmd execute_pwsh execute_command run_command shell bash": _SHELL.call,
    "control_bash_process control_pwsh_process control_process": _process,
    "use_aws aws": _aws,
    "fs_read read read_file read_files read_multiple_files read_code": _read,
    "grep grep_search": _search,
    "knowledge": _knowledge,
    "fs_write write": _write,
    "str_replace fs_append edit_code semantic_rename": _EDIT.call,
    "code": _code,
    "delete_file": _delete,
    "smart_relocate": _move,
}
_TOOLS = {_plain(name): reader for names, reader in _READERS.items() for name in names.split()}
