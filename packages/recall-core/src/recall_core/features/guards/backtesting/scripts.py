"""What a guard would have stopped in a repository's CI and everyday scripts."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from recall_core.app import Recall
from recall_core.base.events import ToolCall
from recall_core.base.git import listed_files
from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.text import shorten, vocabulary
from recall_core.features.guards.checkout.commits import MAX_SECONDS
from recall_core.features.guards.kinds.command import stopped_commands
from recall_core.features.guards.kinds.content import start_of_file
from recall_core.memories.holds import MAX_PART_LENGTH
from recall_core.memories.places import Place, paths_of
from recall_core.redaction import mask_command, redact
from recall_core.shell.action import Action
from recall_core.shell.command import Command

if TYPE_CHECKING:
    from recall_core.features.guards.backtesting.script_files import Script

MAX_FILES = 200
MAX_SCRIPTS = 1000

_OTHER_PEOPLES = vocabulary(
    "node_modules vendor third_party fixtures __fixtures__ testdata examples templates"
)
#: A command with such an operand delivers work, which a rule reserves for CI or for a person.
_DELIVERING = vocabulary("commit deploy publish push release upload")
#: Such a rule says who may run a command, or through what, and so expects scripts to.
_RESERVES = re.compile(r"(?i)(?-i:\bCI\b)|\b(?:pipeline|locally|yourself|directly|manually|by hand)\b")


class Scripts:
    """The scripts of a checkout. They are read when the first guard needs them."""

    def __init__(self, recall: Recall, project: Project) -> None:
        self._environ, self._project = recall.environ, project

    @cached_property
    def every(self) -> list[tuple[str, Script, Action]]:
        """Each with the path of its file, and read as a call."""
        return list(islice(self._read(), MAX_SCRIPTS))

    def stopped_by(self, rule: Memory, guard: Guard) -> Iterator[dict[str, Any]]:
        """Yield an example for each everyday script that has a command which the guard would stop."""
        if guard.kind != "command" or _RESERVES.search(rule.text):
            return
        for path, script, action in self.every:
            commands = (each for each in stopped_commands(guard, action) if self._counts(rule, each, action))
            if (command := next(commands, None)) and not _is_recommended(rule, script):
                part = shorten(mask_command(" ".join(command.words)), MAX_PART_LENGTH)
                yield {"path": redact(path), "line": _line_of(command, script), "part": part}

    def _counts(self, rule: Memory, command: Command, action: Action) -> bool:
        is_in_scope = Place(self._project, paths_of(command, action)).holds(rule)
        return is_in_scope and _DELIVERING.isdisjoint(command.operands[:2])

    def _read(self) -> Iterator[tuple[str, Script, Action]]:
        from recall_core.features.guards.backtesting.script_files import MALFORMED, reader_for  # loads YAML

        root = self._project.worktree
        files = ((path, reader) for path in self._paths() if (reader := reader_for(path)))
        for path, reader in islice(files, MAX_FILES):
            whole = os.path.join(root, path)
            with contextlib.suppress(*MALFORMED):
                # A link may lead out of the repository.
                for script in reader(path, "" if os.path.islink(whole) else start_of_file(whole)):
                    call = ToolCall(kind="shell", name="", command=script.text)
                    folder = os.path.join(root, script.folder)
                    yield path, script, Action(call, folder, self._project, self._environ)

    def _paths(self) -> list[str]:
        """Return the project's own files that git does not ignore, those nearest the root first."""
        options = ("--cached", "--others", "--exclude-standard")
        listed = listed_files(self._project.worktree, *options, seconds=MAX_SECONDS)
        paths = {path for path in listed if _OTHER_PEOPLES.isdisjoint(path.split("/"))}
        return sorted(paths, key=lambda path: (not path.startswith(".github/"), path.count("/"), path))


def _is_recommended(rule: Memory, script: Script) -> bool:
    """True if the rule names the script, as in "use `make test`, not pytest"."""
    runner = r"\b(?:make|just|npm|pnpm|yarn|bun|run) +" if "." not in script.name else ""
    names = (re.escape(name) for name in script.name.split())
    return any(re.search(rf"(?:{runner}|/){name}(?![\w:-])", rule.text) for name in names)


def _line_of(command: Command, script: Script) -> int:
    """Return the first line that has the most of the command's words. The parser keeps no positions."""
    lines = ["" if line.lstrip().startswith("#") else line for line in script.text.split("\n")]
    counts = [sum(word in line for word in command.words[:8]) for line in lines]
    return script.line + counts.index(max(counts))
