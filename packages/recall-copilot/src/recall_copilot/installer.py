"""Which of Copilot's files hold Recall's hooks, MCP server and skill."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from recall_copilot import files
from recall_copilot.runtime import DECODERS
from recall_core import Check, Edit, HookInstaller, HookLists, McpConfig, Payload, Skill, Target

# Recall keeps to two seconds by itself. This is for a process too stuck even for that.
TIMEOUT_SECONDS = 5
_TRUST_ADVICE = "Start `copilot` here and trust the folder. Until then it skips the project's hooks silently."
_SERVER_ADVICE = (
    "This project's .mcp.json hides any other file of MCP servers in it, so setup adds no server. "
    "For memory tools, run `recall copilot setup --global`."
)


class CopilotInstaller(HookInstaller):
    program = "copilot"

    def user_folder(self, target: Target) -> Path:
        return Path(target.environ.get("COPILOT_HOME") or target.user_folder / ".copilot")

    def hooks(self, target: Target) -> HookLists:
        # With capitalised events it sends what it sends to Claude Code's hooks, so a repeat can be seen.
        path = self._folder(target) / "hooks" / "recall.json"
        timeouts = dict.fromkeys(DECODERS, TIMEOUT_SECONDS)
        extra = {"powershell": _for_powershell(target)} if sys.platform == "win32" else {}
        command = target.hook_command(target.scope)
        return HookLists(path, target, command, timeouts, header={"version": 1}, extra=extra)

    def mcp_config(self, target: Target) -> McpConfig:
        path = self._folder(target) / ("mcp-config.json" if target.is_global else "mcp.json")
        return McpConfig(path=path, keys=["mcpServers"], extra={"type": "stdio", "tools": ["*"]})

    def skill(self, target: Target) -> Skill:
        return Skill(self._folder(target) / "skills", "recall-", target=target)

    def edits(self, target: Target) -> Sequence[Edit]:
        hooks, server, skill = super().edits(target)
        return [hooks, skill] if _has_shared_servers(target) else [hooks, server, skill]

    def removals(self, target: Target) -> Sequence[Edit]:
        return super().edits(target)

    def why_hooks_are_off(self, target: Target) -> str:
        shared = Path(target.project.worktree, ".github", "copilot")
        own = self.user_folder(target) / "settings.json"
        for path in (shared / "settings.local.json", shared / "settings.json", own):
            if (is_off := _read(path).get("disableAllHooks")) is not None:
                return f"{path} sets disableAllHooks. Remove that." if is_off else ""
        return ""

    def checks(self, target: Target) -> Sequence[Check]:
        checks = list(super().checks(target))
        if advice := self._server_advice(target):
            warning = Check(subject="MCP server", status="warning", detail=advice)
            checks = [warning if check.subject == warning.subject else check for check in checks]
        if not self.hooks(target.replace(is_global=True)).wired():
            checks.append(self._trust_check(target))
        return checks

    def next_step(self, target: Target) -> str:
        if target.is_global:
            return "Start a new Copilot session."
        return f"{_TRUST_ADVICE} {self._server_advice(target)}".strip()

    def _folder(self, target: Target) -> Path:
        return self.user_folder(target) if target.is_global else Path(target.project.worktree, ".github")

    def _server_advice(self, target: Target) -> str:
        local, everywhere = target.both_scopes
        return _SERVER_ADVICE if _has_shared_servers(local) and not self.server_command(everywhere) else ""

    def _trust_check(self, target: Target) -> Check:
        listed = _read(self.user_folder(target) / "config.json").get("trustedFolders")
        folders = map(str, listed if isinstance(listed, list) else ())
        if any(Path(target.project.worktree).is_relative_to(Path(each).resolve()) for each in folders):
            return Check(subject="trust", status="ok", detail="Copilot trusts this folder.")
        return Check(subject="trust", status="warning", detail=f"This folder is not trusted. {_TRUST_ADVICE}")


def _has_shared_servers(target: Target) -> bool:
    return not target.is_global and Path(target.project.worktree, ".mcp.json").exists()


def _for_powershell(target: Target) -> str:
    """Return a command that cannot fail, since Copilot refuses a call whose hook does.

    It has been tried only in PowerShell on Linux.
    """
    program = re.sub(r"[`$]", r"`\g<0>", target.hook_program.as_posix())
    return f'try {{ & "{program}" {target.runtime_name} {target.scope} }} catch {{}}; exit 0'


def _read(path: Path) -> Payload:
    """Read a file of settings. Copilot starts its own with lines of comment."""
    return Payload.parse(re.sub(rb"(?m)^\s*//.*", b"", files.read(str(path))))
