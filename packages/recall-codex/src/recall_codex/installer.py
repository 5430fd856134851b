"""Which of Codex's files hold Recall's hooks, MCP server and skill."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from recall_core import (
    Check,
    Edit,
    HookGroups,
    Installer,
    JsonEdit,
    McpConfig,
    McpEntry,
    Payload,
    Skill,
    Target,
    TomlEdit,
)

# Changing any of this in a later release would revoke the trust that users have given.
TIMEOUTS = {
    **dict.fromkeys(("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"), 5),
    **dict.fromkeys(("SubagentStop", "Stop", "PreCompact"), 5),
    "Interrupt": 3,
    "SessionEnd": 3,  # the most that Codex allows
}


class CodexInstaller(Installer):
    def is_present(self, target: Target) -> bool:
        return (
            bool(shutil.which("codex", path=target.environ.get("PATH", ""))) or _user_folder(target).is_dir()
        )

    def edits(self, target: Target) -> Sequence[Edit]:
        server = _server(target)
        return [
            _hooks(target),
            TomlEdit(_config(target), "the MCP server", server.install, server.remove),
            _skill(target),
        ]

    def removals(self, target: Target) -> Sequence[Edit]:
        """A linked worktree leaves the shared hooks to a main checkout that is set up too."""
        hooks, *own = self.edits(target)
        main = _config(target.replace(project=target.project.replace(worktree=target.project.root)))
        is_shared = main != _config(target) and _server(target).command_in(TomlEdit.read(main))
        return own if is_shared else [hooks, *own]

    def mcp_config(self, target: Target) -> McpConfig:
        return _mcp_config(target)

    def hook_commands(self, target: Target) -> Sequence[str]:
        return [command for hooks in _hooks_in_force(target) for _, command in hooks.wired()]

    def checks(self, target: Target) -> Sequence[Check]:
        servers = [_server(scope).command_in(TomlEdit.read(_config(scope))) for scope in target.both_scopes]
        has_skill = any(_skill(scope).path.is_file() for scope in target.both_scopes)
        return [
            _events_check(target),
            McpEntry.check(target, servers),
            Check(
                subject="skill",
                status="ok" if has_skill else "warning",
                detail="Installed." if has_skill else target.setup_advice,
            ),
            self._trust_check(target),
        ]

    def next_step(self, target: Target) -> str:
        project = "" if target.is_global else "trust this project, and "
        return (
            f"Codex runs no hook until you trust it. Start `codex` here, {project}approve Recall's hooks "
            'under "Hooks need review" (or /hooks). Until then `codex exec` skips them without a word.'
        )

    def _trust_check(self, target: Target) -> Check:
        """Codex's hash of a hook is its own affair, so this cannot see trust that has since lapsed."""
        trusted = TomlEdit.find(TomlEdit.read(_user_folder(target) / "config.toml"), "hooks", "state")
        keys = [key for hooks in _hooks_in_force(target) for key in _trust_keys(hooks.path, target)]
        if isinstance(trusted, dict) and all(key in trusted for key in keys):
            return Check(subject="trust", status="ok", detail="Codex has recorded trust for each hook.")
        return Check(
            subject="trust", status="warning", detail="Codex has not recorded that you trust each hook."
        )


def _events_check(target: Target) -> Check:
    for config in map(_config, target.both_scopes):
        if (is_on := TomlEdit.find(TomlEdit.read(config), "features", "hooks")) is False:
            return Check(
                subject="events", status="fault", detail=f"{config} sets features.hooks = false. Remove that."
            )
        if is_on:
            break
    return HookGroups.check(_hooks_in_force(target))


def _trust_keys(file: Path, target: Target) -> list[str]:
    events = Payload(JsonEdit.read(file)).table("hooks")
    return [
        f"{file}:{re.sub('(?<=.)(?=[A-Z])', '_', event).lower()}:{group_index}:{index}"
        for event in events
        for group_index, group in enumerate(events.tables(event))
        for index, hook in enumerate(group.tables("hooks"))
        if target.is_hook_command(hook.get("command"))
    ]


def _user_folder(target: Target) -> Path:
    return Path(target.environ.get("CODEX_HOME") or target.user_folder / ".codex")


def _config(target: Target) -> Path:
    return (
        _user_folder(target) if target.is_global else Path(target.project.worktree, ".codex")
    ) / "config.toml"


def _hooks(target: Target) -> HookGroups:
    # A linked worktree gets the main checkout's hooks, and never its own.
    folder = _user_folder(target) if target.is_global else Path(target.project.root, ".codex")
    # Codex runs the hooks of both scopes, and trusts each by its position in its file.
    return HookGroups(
        folder / "hooks.json", target, target.hook_command(target.scope), TIMEOUTS, keeps_places=True
    )


def _hooks_in_force(target: Target) -> list[HookGroups]:
    """A project's hooks are read only where there is a `.codex` folder."""
    local, everywhere = target.both_scopes
    return [_hooks(everywhere), *([_hooks(local)] if _config(local).parent.is_dir() else [])]


def _mcp_config(target: Target) -> McpConfig:
    # Codex filters a server's environment, and the server must find the same store as the hooks.
    return McpConfig(path=_config(target), keys=["mcp_servers"], extra={"env_vars": list(target.variables)})


def _server(target: Target) -> McpEntry:
    config = _mcp_config(target)
    return McpEntry(config.keys, config.extra)


def _skill(target: Target) -> Skill:
    top = target.user_folder if target.is_global else Path(target.project.worktree)
    return Skill(top / ".agents" / "skills", target=target)
