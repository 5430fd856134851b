"""The installer of a host that takes a file of hooks, an MCP server and a skill, for a project or a user."""

from __future__ import annotations

import shutil
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

from recall_core.base.checks import Check
from recall_core.base.public import public
from recall_core.hosts.hook_groups import HookGroups
from recall_core.hosts.installer import Installer, McpConfig, Target
from recall_core.hosts.mcp_entry import McpEntry
from recall_core.hosts.skill import Skill
from recall_core.hosts.wiring.edits import Edit, JsonEdit, TomlEdit


@public(
    *("program", "user_folder", "hooks", "skill"),
    *("hooks_in_force", "why_hooks_are_off", "server_command", "skill_check"),
)
class HookInstaller(Installer):
    """Say where the three parts go at the target's scope. Setup, uninstall and doctor follow from that.

    The hooks and the server may share a file. To add an edit or a check, extend `edits` or `checks`.
    """

    #: The host's command.
    program: str

    @abstractmethod
    def user_folder(self, target: Target) -> Path:
        """Return the folder of the host's settings for the user. If it exists, the host is present."""

    @abstractmethod
    def hooks(self, target: Target) -> HookGroups:
        """Return the edit of this scope's file of hooks."""

    @abstractmethod
    def mcp_config(self, target: Target) -> McpConfig:
        """Return where this scope's MCP servers are."""

    @abstractmethod
    def skill(self, target: Target) -> Skill:
        """Return the skill, in this scope's folder of skills."""

    def hooks_in_force(self, target: Target) -> Sequence[HookGroups]:
        """Return each file whose hooks the host runs in this project: by default, those of both scopes."""
        return [self.hooks(scope) for scope in reversed(target.both_scopes)]

    def why_hooks_are_off(self, target: Target) -> str:
        """If a setting of the host's turns hooks off, say which, and what to do. Doctor reports it."""
        return ""

    def server_command(self, target: Target) -> str | None:
        """Return the program that Recall's MCP server entry runs at this scope, if there is one."""
        config = self.mcp_config(target)
        return McpEntry(config.keys).command_in(_format_of(config).read(config.path))

    def skill_check(self, target: Target) -> Check:
        if any(self.skill(scope).path.is_file() for scope in target.both_scopes):
            return Check(subject="skill", status="ok", detail="Installed.")
        return Check(subject="skill", status="warning", detail=target.setup_advice)

    def is_present(self, target: Target) -> bool:
        on_path = shutil.which(self.program, path=target.environ.get("PATH", ""))
        return bool(on_path) or self.user_folder(target).is_dir()

    def edits(self, target: Target) -> Sequence[Edit]:
        config = self.mcp_config(target)
        server = McpEntry(config.keys, config.extra)
        return [
            self.hooks(target),
            _format_of(config)(config.path, "the MCP server", server.install, server.remove),
            self.skill(target),
        ]

    def hook_commands(self, target: Target) -> Sequence[str]:
        return [command for hooks in self.hooks_in_force(target) for _, command in hooks.wired()]

    def checks(self, target: Target) -> Sequence[Check]:
        if reason := self.why_hooks_are_off(target):
            events = Check(subject="events", status="fault", detail=reason)
        else:
            events = HookGroups.check(self.hooks_in_force(target))
        servers = [self.server_command(scope) for scope in target.both_scopes]
        return [events, McpEntry.check(target, servers), self.skill_check(target)]


def _format_of(config: McpConfig) -> type[JsonEdit | TomlEdit]:
    return TomlEdit if config.path.suffix == ".toml" else JsonEdit
