"""The parts of a call that act in projects other than the session's own."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from recall_core.base.project import Project, home_folder, locate
from recall_core.shell.action import Action, Touch
from recall_core.shell.command import Command
from recall_core.shell.touches import files_used

MAX_PROJECTS = 50


def parts_elsewhere(action: Action) -> list[Action]:
    """Return, for each other project or worktree that the call acts in, the part of the call that does."""
    places = _Places(action)
    is_exact = _hides_a_cd(action)
    commands = action.commands if is_exact else action.skimmed_commands
    touches = action.touches if is_exact else action.skimmed_touches
    reached = [each for command in commands for each in places.of_command(command)]
    reached += (places.of(touch.path) for touch in touches)
    others = {each.worktree: each for each in reached if each is not action.project}
    return [_Part(action, project, places) for project in islice(others.values(), MAX_PROJECTS)]


def _hides_a_cd(action: Action) -> bool:
    """True if the quick split has missed a change of folder, as one in a here-document or in quotes."""
    line = action.call.command
    written = sum(line.count(f"{before}cd ") for before in " \n\t(;&`") + line.startswith("cd ")
    return written > sum(command.program == "cd" for command in action.skimmed_commands)


class _Places:
    """Finds the project of each path in one call. For the session's own, it gives `action.project` itself."""

    def __init__(self, action: Action) -> None:
        self._action = action
        self._by_folder = {action.project.worktree: action.project}

    def of(self, path: str) -> Project:
        folder = path if path in self._by_folder or os.path.isdir(path) else os.path.dirname(path)
        if folder not in self._by_folder:
            self._by_folder[folder] = self._locate(os.path.realpath(folder))
        return self._by_folder[folder]

    def of_command(self, command: Command) -> Iterator[Project]:
        """Yield the project that a command runs in, and that of a script which it runs by its path."""
        yield self.of(self._action.absolute(".", command.folder))
        script = command.words[0] if command.words else ""
        if "/" in script and (project := self.of(self._action.absolute(script, command.folder))).git_dir:
            yield project

    def _locate(self, folder: str) -> Project:
        own = self._action.project
        if self._is_in_own_checkout(folder):
            return own
        there = locate(folder, environ=self._action.environ)
        if there.worktree == own.worktree:
            return own
        # Another worktree has the session's rules, even if `project_id` pins them.
        return own.replace(worktree=there.worktree) if there.root == own.root else there

    def _is_in_own_checkout(self, folder: str) -> bool:
        """True for a subfolder that is in no nested repository. This spares reading git's files."""
        own = self._action.project
        if not own.git_dir or own.worktree == home_folder(self._action.environ):
            return False
        while folder.startswith(own.worktree + os.sep) and not os.path.lexists(os.path.join(folder, ".git")):
            folder = os.path.dirname(folder)
        return folder == own.worktree


class _Part(Action):
    """A call as one project sees it: only the commands that act there, with paths from its root."""

    def __init__(self, whole: Action, project: Project, places: _Places) -> None:
        super().__init__(whole.call, whole.folder, project, whole.environ)
        self._whole, self._places = whole, places

    @cached_property
    def commands(self) -> list[Command]:
        return [command for command in self._whole.commands if self._acts_here(command)]

    @cached_property
    def touches(self) -> list[Touch]:
        inside = (touch for touch in self._whole.touches if self._holds(touch.path))
        return [touch.replace(relative=self.relative(touch.path)) for touch in inside]

    def _acts_here(self, command: Command) -> bool:
        if any(each.worktree == self.project.worktree for each in self._places.of_command(command)):
            return True
        changed = (path for path, use in files_used(command) if use != "read")
        return any(self._holds(self.absolute(path, command.folder)) for path in changed)

    def _holds(self, path: str) -> bool:
        return self._places.of(path).worktree == self.project.worktree
