"""Which of Claude Code's files hold Recall's hooks, MCP server and skill."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from recall_claude_code.locations import memory_folder, project_key
from recall_core import (
    Check,
    Edit,
    HookGroups,
    HookInstaller,
    JsonEdit,
    McpConfig,
    RecallError,
    Skill,
    Target,
)

EVENTS = (
    *("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"),
    *("PostToolUseFailure", "SubagentStop", "Stop", "PreCompact", "SessionEnd", "PostToolBatch"),
)
# It alone tells of a call that the user refused, and is not worth a third wait for each one that ran.
IN_BACKGROUND = ("PostToolBatch",)
# Recall keeps to two seconds by itself. This is for a process too stuck even for that.
TIMEOUT_SECONDS = 5
_GUEST_ADVICE = {
    "copilot": "Copilot CLI runs a project's Claude Code hooks too, and its adapter, recall-copilot, is "
    "missing or disabled. There, patches pass guards, and a rule that you type is only proposed. "
    "Install it from Recall's packages folder.",
    "cursor": "Cursor runs these hooks too, with payloads of its own, which Recall ignores: there nothing is "
    "learned, sent or enforced. `recall connect cursor` gives it read-only memory tools.",
}


class ClaudeCodeInstaller(HookInstaller):
    program = "claude"

    def user_folder(self, target: Target) -> Path:
        return _user_folder(target)

    def hooks(self, target: Target) -> HookGroups:
        return _hooks(_settings_file(target), target)

    def mcp_config(self, target: Target) -> McpConfig:
        keys = [*_state_keys(target), "mcpServers"]
        return McpConfig(path=_state_file(target), keys=keys, extra={"type": "stdio"})

    def skill(self, target: Target) -> Skill:
        return Skill(_folder(target) / "skills", target=target)

    def is_present(self, target: Target) -> bool:
        return super().is_present(target) or _state_file(target).is_file()

    def edits(self, target: Target) -> Sequence[Edit]:
        return [*super().edits(target), *_aligning_other_scope(target)]

    def removals(self, target: Target) -> Sequence[Edit]:
        return [*super().edits(target), *_mirrors(target)]

    def config_files(self, target: Target) -> Sequence[tuple[Path, Sequence[str]]]:
        files = [_settings_file(target)]
        if not target.is_global:
            files += [Path(target.project.worktree, name) for name in (".claude/settings.json", ".mcp.json")]
        return [*((file, ()) for file in files), (_state_file(target), _state_keys(target))]

    def hooks_in_force(self, target: Target) -> Sequence[HookGroups]:
        return [_hooks(file, target) for file in _settings_in_force(target)]

    def why_hooks_are_off(self, target: Target) -> str:
        switches = [(file, JsonEdit.read(file).get("disableAllHooks")) for file in _settings_in_force(target)]
        for file, is_off in reversed(switches):
            if is_off is not None:
                return f"{file} sets disableAllHooks. Remove that." if is_off else ""
        return ""

    def skill_check(self, target: Target) -> Check:
        worktree = target.project.worktree
        is_hidden = worktree != target.project.root and Path(worktree, ".claude", "skills").is_dir()
        if is_hidden and not self.skill(target.replace(is_global=True)).path.is_file():
            advice = "This worktree's own skills hide it. Run setup with --global."
            return Check(subject="skill", status="warning", detail=advice)
        return super().skill_check(target)

    def guests(self, target: Target) -> Mapping[str, Check]:
        checks = {"cursor": _guest_check("cursor", "cursor-agent", target)}
        if any(hooks.wired() for hooks in self.hooks_in_force(target)[1:]):  # Copilot skips the user's.
            checks["copilot"] = _guest_check("copilot", "copilot", target)
        return checks

    def next_step(self, target: Target) -> str:
        return "Start a new Claude Code session here, and trust the folder if it asks."


def _user_folder(target: Target) -> Path:
    return Path(target.environ.get("CLAUDE_CONFIG_DIR") or target.user_folder / ".claude")


def _state_file(target: Target) -> Path:
    return Path(target.environ.get("CLAUDE_CONFIG_DIR") or target.user_folder, ".claude.json")


def _folder(target: Target) -> Path:
    # The main checkout's is the one that Claude Code also reads from a subfolder or a linked worktree.
    return _user_folder(target) if target.is_global else Path(target.project.root, ".claude")


def _settings_file(target: Target) -> Path:
    # A project's settings.json is meant to be committed, and is not read from a subfolder.
    return _folder(target) / ("settings.json" if target.is_global else "settings.local.json")


def _settings_in_force(target: Target) -> list[Path]:
    """From the weakest to the strongest."""
    local, everywhere = map(_settings_file, target.both_scopes)
    return [everywhere, Path(target.project.worktree, ".claude", "settings.json"), local]


def _hooks(file: Path, target: Target, events: Sequence[str] = EVENTS) -> HookGroups:
    timeouts = dict.fromkeys(events, TIMEOUT_SECONDS)
    return HookGroups(file, target, target.hook_command(), timeouts, in_background=IN_BACKGROUND)


def _state_keys(target: Target) -> list[str]:
    return [] if target.is_global else ["projects", project_key(target.project)]


def _mirrors(target: Target) -> list[Edit]:
    from recall_claude_code.native import mirror  # only uninstall needs it

    projects = _user_folder(target) / "projects"
    folders = (
        sorted(projects.glob("*/memory")) if target.is_global else [memory_folder(projects, target.project)]
    )
    # Projects may share one folder through links.
    return [edit for folder in dict.fromkeys(map(Path.resolve, folders)) for edit in mirror.removals(folder)]


def _aligning_other_scope(target: Target) -> list[Edit]:
    """Claude Code runs a command once however many scopes list it, but only if they spell it alike."""
    other = _hooks(_settings_file(target.replace(is_global=not target.is_global)), target, events=())
    try:
        return [other] if other.wired() else []
    except RecallError:  # Claude Code ignores that file too, and doctor says so
        return []


def _guest_check(name: str, program: str, target: Target) -> Check:
    """Return what doctor says of another host that runs these hooks: a warning if it is installed."""
    check = Check(subject=f"hooks in {name}", status="ok", detail=_GUEST_ADVICE[name])
    on_path = shutil.which(program, path=target.environ.get("PATH", ""))
    return check.replace(status="warning") if on_path or (target.user_folder / f".{name}").is_dir() else check
