"""Wiring Kiro: a hooks file on V3, an agent of Recall's on older engines, or the user's own agent."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from recall_core import Check, Document, Edit, Installer, JsonEdit, McpConfig, McpEntry, Target
from recall_kiro import agents, hook_entries, locations

Engine = Literal["v3", "v2", "classic"]

V3_TRIGGERS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd")
COMPACTION_TRIGGERS = ("PreCompact", "PostCompact")
FIRST_WITH_COMPACTION = (3, 1)

_TRUST = (
    "Kiro 3 loads a project's hooks, agents and MCP servers only once you trust the workspace; "
    "headless runs need --trust-workspace."
)
_FRESH = "Older Kiro needs one fresh conversation: a resumed one keeps the agent config that it began with."


class KiroInstaller(Installer):
    def __init__(self, engine: Engine | None = None, merge_into: str | None = None) -> None:
        """An empty `merge_into` means the default or only agent."""
        self._engine, self._merge_into = engine, merge_into

    def is_present(self, target: Target) -> bool:
        return bool(locations.program(target)) or locations.folder(target.replace(is_global=True)).is_dir()

    def edits(self, target: Target) -> Sequence[Edit]:
        if self._merge_into is not None:
            return [agents.merged(agents.choose(target, self._merge_into), target)]
        if not self._is_v3(target):
            return [agents.own_agent(target)]
        return [_hooks_file(target), _servers_file(target)]

    def removals(self, target: Target) -> Sequence[Edit]:
        """Whatever setup put in at this scope, for any engine."""
        edits = [_hooks_file(target), _servers_file(target)]
        for path, agent in agents.readable(target).items():
            wirings = hook_entries.wirings_in(agent, target)
            scope = next((each for each in target.both_scopes if agents.wiring(each) in wirings), None)
            if hook_entries.commands_in(agent, target) and (
                scope == target or path.is_relative_to(locations.folder(target))
            ):
                edits.append(agents.merged(path, scope or target))
        return edits

    def config_files(self, target: Target) -> Sequence[tuple[Path, Sequence[str]]]:
        patterns = ("hooks/*.json", "agents/*.json", "settings/mcp.json")
        return [(path, ()) for pattern in patterns for path in sorted(locations.folder(target).glob(pattern))]

    def mcp_config(self, target: Target) -> McpConfig:
        return McpConfig(path=_servers_file(target).path, keys=["mcpServers"])

    def hook_commands(self, target: Target) -> Sequence[str]:
        documents = [*_standalone(target), *agents.readable(target).values()]
        return [command for document in documents for command in hook_entries.commands_in(document, target)]

    def checks(self, target: Target) -> Sequence[Check]:
        wired = _wired_agents(target)
        shared = [JsonEdit.read(_servers_file(scope).path) for scope in target.both_scopes]
        servers = [agents.SERVER.command_in(document) for document in (*wired.values(), *shared)]
        checks = [McpEntry.check(target, servers)]
        if missing := hook_entries.missing_from([*_standalone(target), *wired.values()], target):
            detail = f"Not wired, or turned off: {', '.join(missing)}. {target.setup_advice}"
            checks.append(Check(subject="events", status="fault", detail=detail))
        elif narrowed := hook_entries.narrowed_in([*_standalone(target), *wired.values()], target):
            detail = f"Recall sees only some tool calls. Remove its `matcher` for {' and '.join(narrowed)}."
            checks.append(Check(subject="events", status="warning", detail=detail))
        if wired:
            names = ", ".join(agents.name_of(path, agent) for path, agent in wired.items())
            checks.append(Check(subject="agents", status="ok", detail=f"Wired while you chat with: {names}."))
        elif not self._is_v3(target):
            detail = (
                "This Kiro runs an older engine, which ignores the hooks file. Run `recall kiro setup` again."
            )
            checks.append(Check(subject="engine", status="warning", detail=detail))
        return checks

    def next_step(self, target: Target) -> str:
        path = self.edits(target)[0].path
        is_agent = path.parent.name == "agents"
        name = agents.name_of(path, JsonEdit.read(path))
        start = f"Run `kiro-cli chat --agent {name}`." if is_agent else "Start a new Kiro chat."
        return f"{start} {_FRESH} {_TRUST}"

    def _is_v3(self, target: Target) -> bool:
        if engine := self._engine or locations.chat_setting(target, "agentEngine").lower():
            return engine not in ("v1", "v2", "classic")
        version = locations.version(target)
        return version is None or version >= (3, 0)


def _hooks_path(target: Target) -> Path:
    return locations.folder(target) / "hooks" / "recall.json"


def _hooks_file(target: Target) -> JsonEdit:
    def add(document: Document) -> None:
        document.setdefault("version", "v1")
        JsonEdit.array(document, "hooks")
        knows_compaction = (locations.version(target) or FIRST_WITH_COMPACTION) >= FIRST_WITH_COMPACTION
        hook_entries.add(
            document, target, target.scope, V3_TRIGGERS + (COMPACTION_TRIGGERS if knows_compaction else ())
        )

    def remove(document: Document) -> None:
        hook_entries.remove(document, target)
        if set(document) == {"version"}:
            document.clear()

    return JsonEdit(_hooks_path(target), "hooks", add, remove)


def _servers_file(target: Target) -> JsonEdit:
    path = locations.folder(target) / "settings" / "mcp.json"
    return JsonEdit(path, "the MCP server", agents.SERVER.install, agents.SERVER.remove)


def _standalone(target: Target) -> list[Document]:
    return [JsonEdit.read(_hooks_path(scope)) for scope in target.both_scopes]


def _wired_agents(target: Target) -> dict[Path, Document]:
    return {
        path: agent
        for path, agent in agents.readable(target).items()
        if hook_entries.commands_in(agent, target)
    }
