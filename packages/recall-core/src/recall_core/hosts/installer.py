"""What an adapter tells Recall about wiring its host."""

from __future__ import annotations

import re
import shlex
import shutil
import sys
import sysconfig
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from recall_core.app import Recall
from recall_core.base.checks import Check
from recall_core.base.errors import RecallError
from recall_core.base.home import user_folder
from recall_core.base.project import Project
from recall_core.base.public import public
from recall_core.base.records import Record
from recall_core.base.runtime import Runtime
from recall_core.hosts.wiring.edits import DocumentEdit, Edit

# Without these endings, a removed installation would show the shell's error after every prompt.
_NEVER_FAILS = " 2>/dev/null || true"
_FAILS_ONLY_TO_REFUSE = "; test $? -ne 2 || exit 2"


class HookCommand(NamedTuple):
    program: str
    wiring: str


@public(
    "scope",
    "both_scopes",
    "setup_advice",
    "hook_program",
    "hook_command",
    "is_hook_command",
    "parse_hook_command",
    internal_fields=["skill_sections"],
)
class Target(Record):
    """Where a host is to be wired."""

    runtime_name: str
    refuses_by_exit_code: bool
    #: For every project, not only `project`.
    is_global: bool
    project: Project
    user_folder: Path
    environ: Mapping[str, str]
    #: The variables that Recall reads, for a host that passes on only those it is told to.
    variables: Sequence[str]
    #: What plugins add to the skill.
    skill_sections: Sequence[str] = ()
    #: Where in the project the user is working, if that is known.
    folder: Path | None = None

    @property
    def scope(self) -> str:
        return "user" if self.is_global else "project"

    @property
    def both_scopes(self) -> tuple[Target, Target]:
        """The target for this project, then the one for every project."""
        return self.replace(is_global=False), self.replace(is_global=True)

    @property
    def setup_advice(self) -> str:
        return f"Run `recall {self.runtime_name} setup`."

    @property
    def hook_program(self) -> Path:
        return executable("recall-hook")

    def hook_command(self, wiring: str = "") -> str:
        """Return the hook's command line for a POSIX shell. On Windows, both cmd and Git Bash can run it.

        If the host may run hooks from several files, give each file a `wiring` name of its own:
        an event that comes through more than one is then handled once.
        """
        words = [self.hook_program.as_posix(), self.runtime_name, *filter(None, [wiring])]
        if sys.platform == "win32":
            return _command_line(words)
        return _command_line(words) + (_FAILS_ONLY_TO_REFUSE if self.refuses_by_exit_code else _NEVER_FAILS)

    def is_hook_command(self, command: object) -> bool:
        """True if the command runs this host's hook, from any installation of Recall.

        It must run nothing else, because doctor executes it.
        """
        return self.parse_hook_command(command) is not None

    def parse_hook_command(self, command: object) -> HookCommand | None:
        """Return the program and the wiring name of a command that `is_hook_command`, or else None."""
        bare = str(command).removesuffix(_NEVER_FAILS).removesuffix(_FAILS_ONLY_TO_REFUSE)
        if from_home := re.fullmatch(
            rf"(?:~|\$HOME)(/[\w./-]*\brecall-hook) {re.escape(self.runtime_name)}", bare
        ):
            return HookCommand(f"{self.user_folder}{from_home[1]}", "")
        try:
            program, runtime, *wiring = words = shlex.split(bare)
        except ValueError:
            return None
        is_ours = re.fullmatch(r"(?:(?:\w:)?/(?:.*/)?)?recall-hook(?i:\.exe)?", program)
        is_plain = runtime == self.runtime_name and len(wiring) <= 1 and bare == _command_line(words)
        return HookCommand(program, "".join(wiring)) if is_ours and is_plain else None


def _command_line(words: Sequence[str]) -> str:
    if sys.platform == "win32":
        return " ".join(word if shlex.quote(word) == word else f'"{word}"' for word in words)
    return shlex.join(words)


class McpConfig(Record):
    """Where a client keeps its MCP servers at one scope."""

    #: A JSON file, or a TOML one if its name says so.
    path: Path
    #: The keys that lead to the table of servers.
    keys: Sequence[str]
    #: The fields that this client needs in an entry, beside `command` and `args`.
    extra: Mapping[str, Any] = {}
    #: The project's folder or a placeholder for it, if the client may start servers somewhere else.
    root: str | None = None
    #: An entry has no `args`: its `command` is a list of the program and the arguments.
    lists_command: bool = False
    #: Keys that the client adds to the file by itself. They alone do not keep a file that Recall made.
    added_by_client: Sequence[str] = ()


class McpClient(Record):
    """A client that has no adapter."""

    name: str
    mcp_config: Callable[[Target], McpConfig]


@public(
    "guests",
    "is_present",
    "edits",
    "removals",
    "config_files",
    "mcp_config",
    "hook_commands",
    "checks",
    "next_step",
)
class Installer(ABC):
    """Returned by `Runtime.installer()`. None of its methods may write or prompt."""

    @abstractmethod
    def is_present(self, target: Target) -> bool:
        """Whether the host seems to be installed. Setup works either way."""

    @abstractmethod
    def edits(self, target: Target) -> Sequence[Edit]:
        """Return what setup puts in. Several edits may be of one file."""

    def removals(self, target: Target) -> Sequence[Edit]:
        """Return what uninstall takes out."""
        return self.edits(target)

    def config_files(self, target: Target) -> Sequence[tuple[Path, Sequence[str]]]:
        """Return where the host reads hooks and MCP servers at this scope, whoever wrote them.

        Each is a JSON or TOML file, and the keys that lead to this scope's part of it. `recall repair` looks
        there for Recall's entries, and `recall setup` for claude-recall's.
        """
        return [(edit.path, ()) for edit in self.edits(target) if isinstance(edit, DocumentEdit)]

    def mcp_config(self, target: Target) -> McpConfig | None:
        """Return where `recall connect` puts the read-only server, or None if the host has no MCP."""
        return None

    @abstractmethod
    def hook_commands(self, target: Target) -> Sequence[str]:
        """Return Recall's commands that the host would run in this project, from any scope."""

    def checks(self, target: Target) -> Sequence[Check]:
        """Return anything else that doctor should say about a wired host."""
        return ()

    def guests(self, target: Target) -> Mapping[str, Check]:
        """Return what doctor says of each other host that runs this one's hooks, by its stand-in's name.

        It is left out if that host has an adapter, and becomes a warning once that host has called.
        """
        return {}

    def next_step(self, target: Target) -> str:
        """Say what the user must do before hooks fire. Setup shows it, and so does doctor until one has."""
        return ""


def target_for(recall: Recall, runtime: Runtime, *, is_global: bool = False) -> Target:
    target = target_named(recall, runtime.name)
    return target.replace(refuses_by_exit_code=runtime.refuses_by_exit_code, is_global=is_global)


def target_named(recall: Recall, name: str) -> Target:
    return Target(
        runtime_name=name,
        refuses_by_exit_code=False,
        is_global=False,
        project=recall.project(),
        user_folder=user_folder(recall.environ),
        environ=recall.environ,
        variables=recall.settings.variables,
        folder=Path(recall.folder),
        skill_sections=[section for _, section in recall.plugins.ask("register_skill_section", str)],
    )


def executable(name: str) -> Path:
    """Return the path of this installation's script, even if another comes first on PATH."""
    for folder in (Path(sys.argv[0]).resolve().parent, Path(sysconfig.get_path("scripts"))):
        if found := shutil.which(name, path=folder):
            return Path(found)
    raise RecallError(f"This installation has no {name} script. Install Recall again.")
