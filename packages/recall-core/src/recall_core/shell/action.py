"""What a tool call would do: the commands that it runs, and the files that it reads or changes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Literal

from recall_core.base.events import FileAccess, ToolCall
from recall_core.base.home import user_folder
from recall_core.base.project import Project
from recall_core.base.records import Record
from recall_core.base.text import usable_path
from recall_core.shell.command import PROJECT_VARIABLE, Command, path_from
from recall_core.shell.launchers import every_command
from recall_core.shell.quick_split import is_plain, skim
from recall_core.shell.touches import Use, files_used, text_written

if TYPE_CHECKING:
    from recall_core.shell.exit_codes import Step

Access = Literal["read", "create", "edit", "delete"]

MAX_EXPANSIONS = 200
MAX_TOUCHES = 1000

# Every other use edits the file if it exists, and creates it if not.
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
    #: True if everything in the file or folder is deleted or replaced.
    is_whole: bool = False


class Action:
    """A tool call, read as commands and uses of files. Each reading is worked out when first asked for."""

    def __init__(self, call: ToolCall, folder: str, project: Project, environ: Mapping[str, str]) -> None:
        self.project, self.environ = project, environ
        #: Whether a change to a file matters. A rule's scope can narrow this.
        self.concerns: Callable[[Touch], bool] = lambda touch: True
        home = str(user_folder(environ))
        self._variables = {
            "HOME": home,
            PROJECT_VARIABLE[1:]: project.worktree,
            "RECALL_HOME": environ.get("RECALL_HOME", ""),
        }
        folder = self.absolute(call.folder, folder) if call.folder else usable_path(folder)
        self.folder = os.path.realpath(folder)
        # Made absolute, so that a second reading of the call from `self.folder` does not go there twice.
        self.call = call.replace(folder=self.folder) if call.folder else call

    @cached_property
    def skimmed_commands(self) -> list[Command]:
        """The commands by the quick split, which is sometimes wrong."""
        return every_command(self.call.command, self.folder, skim)

    @cached_property
    def commands(self) -> list[Command]:
        """The commands by the exact split."""
        return every_command(self.call.command, self.folder, _split_exactly) if self.call.command else []

    @cached_property
    def steps(self) -> list[Step]:
        """The commands by the exact parser, each with how exit codes reach it and leave it."""
        if not self.call.command:
            return []
        from recall_core.shell.exit_codes import steps_in

        return steps_in(self.call.command, self.folder)

    @cached_property
    def skimmed_touches(self) -> list[Touch]:
        return list(islice(self._touches(self.skimmed_commands), MAX_EXPANSIONS))

    @cached_property
    def touches(self) -> list[Touch]:
        return self.touches_by(self.commands)

    def touches_by(self, commands: Iterable[Command]) -> list[Touch]:
        """Return the uses of files by these of the call's commands, and by the tool itself."""
        return list(islice(self._touches(commands), MAX_TOUCHES))

    def absolute(self, path: str, folder: str) -> str:
        """Return where a path typed in `folder` leads. An unknown `$NAME` at its start becomes `/$NAME`."""
        path = path_from(folder, path)
        start, slash, rest = path.partition("/")
        if start.startswith(("~", "$")):
            variable = "HOME" if start == "~" else start.strip("${}")
            path = (self._variables.get(variable) or f"/{start}") + slash + rest
        return os.path.normpath(usable_path(path))

    def relative(self, path: str) -> str | None:
        """Return an absolute path as seen from the project's root, or None if it is outside the project."""
        for root in (self.project.worktree, self.project.root):
            if path == root or path.startswith(root.rstrip(os.sep) + os.sep):
                return path[len(root) :].replace(os.sep, "/").lstrip("/")
        return None

    def is_all_of_checkout(self, path: str) -> bool:
        """True if an absolute path is the checkout's root, or a folder above it."""
        return f"{self.project.worktree}{os.sep}".startswith(path.rstrip(os.sep) + os.sep)

    def _touches(self, commands: Iterable[Command]) -> Iterator[Touch]:
        for file in self.call.files:
            yield from self._touches_of(self.absolute(file.path, self.folder), self._use_of(file), file)
        for command in commands:
            for typed, use in files_used(command):
                added = text_written(command) if use in ("write", "overwrite") else ""
                content = FileAccess(path=typed, added=added)
                for path in _with_glob_matches(self.absolute(typed, command.folder)):
                    yield from self._touches_of(path, use, content)

    def _use_of(self, file: FileAccess) -> Use:
        if self.call.kind == "read":
            return "read"
        if file.is_deleted:
            return "delete"
        if self.call.kind == "write":
            return "overwrite"
        # A patch with no old lines may be creating the file.
        return "write" if file.may_be_new or (file.added and not file.removed) else "edit"

    def _touches_of(self, path: str, use: Use, content: FileAccess) -> Iterator[Touch]:
        """Yield the use under the given path, and again under the real path if a link makes that differ."""
        access = _ACCESS.get(use) or ("edit" if os.path.lexists(path) else "create")
        if use == "make" and access == "edit":
            return
        if access == "delete":  # deleting a link leaves what it points to
            real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        else:
            real = os.path.realpath(path)
        for name in dict.fromkeys((path, real)):
            yield Touch(
                path=name,
                relative=self.relative(name),
                access=access,
                added=content.added,
                removed=content.removed,
                is_whole=use in ("delete", "overwrite"),
            )


def _split_exactly(line: str, folder: str) -> Iterator[Command]:
    if is_plain(line):
        return skim(line, folder)
    from recall_core.shell.parser import parse  # loading it adds a tenth to a hook's time

    return parse(line, folder)


def _with_glob_matches(path: str) -> Iterator[str]:
    yield path
    if ("*" in path or "?" in path) and path.count("*") <= 2:
        import glob  # most calls have no wildcard

        yield from islice(glob.iglob(path), MAX_EXPANSIONS)
