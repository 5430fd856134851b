"""What a tool call would do: the commands that it runs, and the files that it reads or changes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Literal

from recall_core.base.events import FileAccess, ToolCall
from recall_core.base.home import user_folder
from recall_core.base.project import Project
from recall_core.base.records import Record
from recall_core.base.text import usable_path
from recall_core.shell.command import PROJECT_VARIABLE, Command, moved
from recall_core.shell.launchers import every_command
from recall_core.shell.quick_split import skim
from recall_core.shell.touches import Use, files_used, text_written

Access = Literal["read", "create", "edit", "delete"]

MAX_EXPANSIONS = 200
MAX_TOUCHES = 1000

# The other uses create a file or edit it, as it is there or not.
_ACCESS: Mapping[Use, Access] = {"read": "read", "edit": "edit", "delete": "delete", "prune": "delete"}


class Touch(Record):
    """One use of a file."""

    #: Absolute.
    path: str
    #: From the project's root, with `/` between names. None outside the project.
    relative: str | None
    access: Access
    added: str = ""
    removed: str = ""
    #: All that the file held goes, or all that is in the folder.
    is_whole: bool = False


class Action:
    def __init__(self, call: ToolCall, folder: str, project: Project, environ: Mapping[str, str]) -> None:
        self.call, self.project = call, project
        self.folder = os.path.realpath(usable_path(folder))
        home = str(user_folder(environ))
        self._variables = {
            "HOME": home,
            PROJECT_VARIABLE[1:]: project.worktree,
            "RECALL_HOME": environ.get("RECALL_HOME", ""),
        }

    @cached_property
    def skimmed_commands(self) -> list[Command]:
        """Quick, and sometimes wrong."""
        return every_command(self.call.command, self.folder, skim)

    @cached_property
    def commands(self) -> list[Command]:
        """Exact. The parser takes as long to load as the rest of a hook takes to answer."""
        if not self.call.command:
            return []
        from recall_core.shell.parser import parse

        return every_command(self.call.command, self.folder, parse)

    @cached_property
    def skimmed_touches(self) -> list[Touch]:
        return list(islice(self._touches(self.skimmed_commands), MAX_EXPANSIONS))

    @cached_property
    def touches(self) -> list[Touch]:
        return list(islice(self._touches(self.commands), MAX_TOUCHES))

    def absolute(self, path: str, folder: str) -> str:
        path = moved(folder, path)
        start, slash, rest = path.partition("/")
        if start.startswith(("~", "$")):
            path = (
                (self._variables.get("HOME" if start == "~" else start.strip("${}")) or f"/{start}")
                + slash
                + rest
            )
        return os.path.normpath(usable_path(path))

    def relative(self, path: str) -> str | None:
        """None for an absolute path that is outside the project."""
        for root in (self.project.worktree, self.project.root):
            if path == root or path.startswith(root.rstrip(os.sep) + os.sep):
                return path[len(root) :].replace(os.sep, "/").lstrip("/")
        return None

    def _touches(self, commands: Iterable[Command]) -> Iterator[Touch]:
        for file in self.call.files:
            yield from self._named(self.absolute(file.path, self.folder), self._use_of(file), file)
        for command in commands:
            for typed, use in files_used(command):
                content = FileAccess(path=typed, added=text_written(command) * use.endswith("write"))
                for path in _expanded(self.absolute(typed, command.folder)):
                    yield from self._named(path, use, content)

    def _use_of(self, file: FileAccess) -> Use:
        if self.call.kind in ("read", "write"):
            return "read" if self.call.kind == "read" else "overwrite"
        # A patch tells of a new file by its having no old lines.
        return "delete" if file.is_deleted else "write" if file.added and not file.removed else "edit"

    def _named(self, path: str, use: Use, content: FileAccess) -> Iterator[Touch]:
        """Under the name that it was given, and under its real one if that leads through a link."""
        access = _ACCESS.get(use) or ("edit" if os.path.lexists(path) else "create")
        if use == "make" and access == "edit":
            return
        # Deleting a link leaves what it points to.
        real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        for name in dict.fromkeys((path, real if access == "delete" else os.path.realpath(path))):
            yield Touch(
                path=name,
                relative=self.relative(name),
                access=access,
                added=content.added,
                removed=content.removed,
                is_whole=use in ("delete", "overwrite"),
            )


def _expanded(path: str) -> Iterator[str]:
    yield path
    if ("*" in path or "?" in path) and path.count("*") <= 2:
        import glob

        yield from islice(glob.iglob(path), MAX_EXPANSIONS)
