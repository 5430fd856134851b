"""Which of Gemini CLI's files hold Recall's hooks, MCP server and skill."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from recall_core import Check, HookGroups, HookInstaller, JsonEdit, McpConfig, Skill, Target
from recall_gemini import configuration
from recall_gemini.runtime import Gemini

HOOK_NAME = "recall"
TIMEOUTS_MS = dict.fromkeys(Gemini.decoders, 5000)

_TRUST = "Gemini CLI runs no hook in a folder until you trust it. Start `gemini` here, and trust the folder."
_ROOT_ONLY = (
    "It reads a project's settings only when it starts in the project's top folder; "
    "`recall gemini setup --global` covers the others."
)


class _ScopedSkill(Skill):
    """Gemini CLI warns of two skills with one name, and loads those of both scopes, and Codex's too."""

    def __init__(self, folder: Path, target: Target) -> None:
        super().__init__(folder, "mcp_recall_", target=target)
        self._name = f"name: recall-memory-{target.scope}"

    def installed(self, text: str | None) -> str:
        return super().installed(text).replace("name: recall-memory", self._name, 1)


class GeminiInstaller(HookInstaller):
    program = "gemini"

    def user_folder(self, target: Target) -> Path:
        return configuration.user_folder(target.environ)

    def hooks(self, target: Target) -> HookGroups:
        # Both scopes get the same name and command, which Gemini CLI then runs once.
        command, extra = target.hook_command(), {"name": HOOK_NAME}
        return HookGroups(self._settings(target), target, command, TIMEOUTS_MS, extra=extra)

    def mcp_config(self, target: Target) -> McpConfig:
        return McpConfig(path=self._settings(target), keys=["mcpServers"])

    def skill(self, target: Target) -> Skill:
        return _ScopedSkill(self._folder(target) / "skills", target)

    def why_hooks_are_off(self, target: Target) -> str:
        if configuration.setting(target.project.worktree, target.environ, "hooksConfig", "enabled") is False:
            return "Gemini CLI's settings have hooksConfig.enabled = false. Remove that."
        for file in map(self._settings, target.both_scopes):
            disabled = JsonEdit.find(JsonEdit.read(file), "hooksConfig", "disabled")
            if isinstance(disabled, list) and HOOK_NAME in disabled:
                return f'{file} lists "{HOOK_NAME}" in hooksConfig.disabled. Remove that.'
        return ""

    def checks(self, target: Target) -> Sequence[Check]:
        checks = list(super().checks(target))
        is_in_subfolder = target.folder and Path(target.project.worktree).resolve() in target.folder.parents
        if is_in_subfolder and not self.hooks(target.replace(is_global=True)).wired():
            detail = f"Gemini CLI runs no hook if it starts here. {_ROOT_ONLY}"
            checks.append(Check(subject="folder", status="warning", detail=detail))
        return checks

    def next_step(self, target: Target) -> str:
        is_everywhere = target.is_global or self.hooks(target.replace(is_global=True)).wired()
        return _TRUST if is_everywhere else f"{_TRUST} {_ROOT_ONLY}"

    def _folder(self, target: Target) -> Path:
        return self.user_folder(target) if target.is_global else Path(target.project.worktree, ".gemini")

    def _settings(self, target: Target) -> Path:
        return configuration.settings_in(self._folder(target))
