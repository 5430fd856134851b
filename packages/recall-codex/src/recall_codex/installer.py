"""Which of Codex's files hold Recall's hooks, MCP server and skill."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from recall_core import (
    Check,
    Edit,
    HookGroups,
    HookInstaller,
    JsonEdit,
    McpConfig,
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


class CodexInstaller(HookInstaller):
    program = "codex"

    def user_folder(self, target: Target) -> Path:
        return Path(target.environ.get("CODEX_HOME") or target.user_folder / ".codex")

    def hooks(self, target: Target) -> HookGroups:
        # A linked worktree gets the main checkout's hooks, and never its own.
        folder = self.user_folder(target) if target.is_global else Path(target.project.root, ".codex")
        # Codex runs the hooks of both scopes, and trusts each by its position in its file.
        command = target.hook_command(target.scope)
        return HookGroups(folder / "hooks.json", target, command, TIMEOUTS, keeps_places=True)

    def mcp_config(self, target: Target) -> McpConfig:
        # Codex filters a server's environment, and the server must find the same store as the hooks.
        extra = {"env_vars": list(target.variables)}
        return McpConfig(path=self._config(target), keys=["mcp_servers"], extra=extra)

    def skill(self, target: Target) -> Skill:
        top = target.user_folder if target.is_global else Path(target.project.worktree)
        return Skill(top / ".agents" / "skills", target=target)

    def removals(self, target: Target) -> Sequence[Edit]:
        """A linked worktree leaves the shared hooks to a main checkout that is set up too."""
        hooks, *own = self.edits(target)
        main = target.replace(project=target.project.replace(worktree=target.project.root))
        is_shared = self._config(main) != self._config(target) and self.server_command(main)
        return own if is_shared else [hooks, *own]

    def hooks_in_force(self, target: Target) -> Sequence[HookGroups]:
        """A project's hooks are read only where there is a `.codex` folder."""
        local, everywhere = target.both_scopes
        scopes = [everywhere, local] if self._config(local).parent.is_dir() else [everywhere]
        return [self.hooks(scope) for scope in scopes]

    def why_hooks_are_off(self, target: Target) -> str:
        for config in map(self._config, target.both_scopes):
            if (is_on := TomlEdit.find(TomlEdit.read(config), "features", "hooks")) is False:
                return f"{config} sets features.hooks = false. Remove that."
            if is_on:
                break
        return ""

    def checks(self, target: Target) -> Sequence[Check]:
        return [*super().checks(target), self._trust_check(target)]

    def next_step(self, target: Target) -> str:
        project = "" if target.is_global else "trust this project, and "
        return (
            f"Codex runs no hook until you trust it. Start `codex` here, {project}approve Recall's hooks "
            'under "Hooks need review" (or /hooks). Until then `codex exec` skips them without a word.'
        )

    def _trust_check(self, target: Target) -> Check:
        """Codex's hash of a hook is its own affair, so this cannot see trust that has since lapsed."""
        trusted = TomlEdit.find(TomlEdit.read(self.user_folder(target) / "config.toml"), "hooks", "state")
        keys = [key for hooks in self.hooks_in_force(target) for key in _trust_keys(hooks.path, target)]
        if isinstance(trusted, dict) and all(key in trusted for key in keys):
            return Check(subject="trust", status="ok", detail="Codex has recorded trust for each hook.")
        return Check(
            subject="trust", status="warning", detail="Codex has not recorded that you trust each hook."
        )

    def _config(self, target: Target) -> Path:
        folder = self.user_folder(target) if target.is_global else Path(target.project.worktree, ".codex")
        return folder / "config.toml"


def _trust_keys(file: Path, target: Target) -> list[str]:
    events = Payload(JsonEdit.read(file)).table("hooks")
    return [
        f"{file}:{re.sub('(?<=.)(?=[A-Z])', '_', event).lower()}:{group_index}:{index}"
        for event in events
        for group_index, group in enumerate(events.tables(event))
        for index, hook in enumerate(group.tables("hooks"))
        if target.is_hook_command(hook.get("command"))
    ]
