"""Describing a host's tool by the names of its arguments."""

from __future__ import annotations

import os
from typing import Literal

from recall_core.base.events import FileAccess, Task, ToolCall
from recall_core.base.payload import Payload
from recall_core.base.public import public
from recall_core.base.records import Record

#: The name of an argument, or several names of which the first that is given counts.
Names = str | tuple[str, ...]
_STATUSES: dict[str, Literal["done", "dropped"]] = {"completed": "done", "cancelled": "dropped"}


@public("call")
class ToolShape(Record):
    """What a tool does, and which of its arguments hold what a guard needs.

    For example, `ToolShape(kind="edit", path="file_path", added="new_string", removed="old_string")`.
    """

    kind: Literal["shell", "read", "write", "edit", "other"]
    command: Names = ()
    #: The folder that the call asks to run in.
    folder: Names = ()
    #: An argument that is true if the call returns before its command ends.
    in_background: Names = ()
    #: The file, or a list of files.
    path: Names = ()
    added: Names = ()
    removed: Names = ()
    #: A list of several edits of the file, each with its own `added` and `removed`.
    edits: str = ""

    def call(self, name: str, arguments: Payload, cwd: str = "") -> ToolCall:
        """Describe one call of the tool. Relative paths are taken to start at its folder, or at `cwd`."""
        folder = arguments.text(*_each(self.folder))
        folder = folder and os.path.normpath(os.path.join(cwd, os.path.expanduser(folder)))
        files = (
            FileAccess(
                path=path if path.startswith("~") else os.path.join(folder or cwd, path),
                added=edit.text(*_each(self.added)),
                removed=edit.text(*_each(self.removed)),
            )
            for path in self._paths(arguments)
            for edit in arguments.tables(self.edits) or [arguments]
        )
        return ToolCall(
            kind=self.kind,
            name=name,
            command=arguments.text(*_each(self.command)),
            files=tuple(files),
            arguments=arguments,
            folder=folder,
            in_background=any(arguments.get(each) is True for each in _each(self.in_background)),
        )

    def _paths(self, arguments: Payload) -> list[str]:
        for value in map(arguments.get, _each(self.path)):
            listed = value if isinstance(value, list) else [value]
            if paths := [path for path in listed if path and isinstance(path, str)]:
                return paths
        return []


def with_task_list(call: ToolCall, argument: str, text_field: str) -> ToolCall:
    """Add the whole to-do list, if this argument holds one: objects with a `status` and a `text_field`."""
    arguments = Payload(call.arguments or {})
    if not isinstance(arguments.get(argument), list):
        return call
    tasks = (
        Task(id=str(n), text=item.text(text_field), status=_STATUSES.get(item.text("status"), "open"))
        for n, item in enumerate(arguments.tables(argument))
    )
    return call.replace(tasks=tuple(tasks), lists_all_tasks=True)


def _each(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names
