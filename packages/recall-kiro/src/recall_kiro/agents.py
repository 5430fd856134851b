"""Recall inside a Kiro agent file: its own `recall.json`, or one of the user's."""

from __future__ import annotations

import os
from pathlib import Path

from recall_core import Document, JsonEdit, McpEntry, OwnFile, RecallError, Target, checksum
from recall_kiro import hook_entries, locations

SERVER = McpEntry(["mcpServers"])
OWN_NAME = "recall"

_ACCESS = "@recall"
# Only these run without asking. Storing and deleting still need the user's word.
_READ_ONLY = ("load_rules", "search_memory", "load_checkpoint", "search_history", "read_history")
_OWN_AGENT: Document = {
    "name": OWN_NAME,
    "description": f"Kiro's tools, with memory. {OwnFile.MARK}.",
    "tools": ["*"],
    "includeMcpJson": True,
}


def own_agent(target: Target) -> JsonEdit:
    def create(agent: Document) -> None:
        if not agent:
            agent.update(_OWN_AGENT)
        elif not (_is_own(agent) or _is_for_memory(agent, target)):
            raise RecallError(f"It is your own agent, so use `--merge-into {OWN_NAME}`.")
        _merge(agent, target)

    path = locations.folder(target) / "agents" / f"{OWN_NAME}.json"
    return JsonEdit(path, "the agent", create, lambda agent: _unmerge(agent, target))


def merged(path: Path, target: Target) -> JsonEdit:
    summary = "hooks, the MCP server and tool access"
    return JsonEdit(path, summary, lambda agent: _merge(agent, target), lambda agent: _unmerge(agent, target))


def wiring(target: Target) -> str:
    """A project's setup can merge into a user-level agent, and only that project's uninstall undoes it."""
    return "user-agent" if target.is_global else f"agent-of-{checksum(target.project.root)[:8]}"


def readable(target: Target) -> dict[Path, Document]:
    """The agents that this scope sees, the project's first. One that does not parse matters only if wired."""
    found = {}
    for path in _files(target):
        try:
            found[path] = JsonEdit.read(path)
        except RecallError:
            if path.is_file() and os.access(path, os.R_OK) and b"recall-hook" in path.read_bytes():
                raise
    return found


def name_of(path: Path, agent: Document) -> str:
    return str(agent.get("name") or path.stem)


def choose(target: Target, name: str) -> Path:
    """The agent with that name; without one, the default agent or the only one."""
    agents, choices = readable(target), dict[str, Path]()
    for path in _files(target):
        if not _is_own(agents.get(path, {})):
            choices.setdefault(name_of(path, agents.get(path, {})), path)
    default = locations.chat_setting(target, "defaultAgent")
    name = name or ("" if default in ("kiro_default", OWN_NAME) else default)
    name = name or (next(iter(choices)) if len(choices) == 1 else "")
    if chosen := choices.get(name) or next(
        (path for path in choices.values() if name in (path.stem, path.name)), None
    ):
        return chosen
    problem = f"There is no JSON agent named {name}." if name else "Say which agent to merge into."
    if not choices:
        raise RecallError("There is no JSON agent of yours to merge into. Run setup without --merge-into.")
    raise RecallError(f"{problem} Give --merge-into one of: {', '.join(choices)}.")


def _files(target: Target) -> list[Path]:
    scopes = [target] if target.is_global else target.both_scopes
    return list(
        dict.fromkeys(
            path for scope in scopes for path in sorted(locations.folder(scope).glob("agents/*.json"))
        )
    )


def _is_own(agent: Document) -> bool:
    return agent.get("name") == OWN_NAME and OwnFile.MARK in str(agent.get("description"))


def _is_for_memory(agent: Document, target: Target) -> bool:
    """claude-recall's agent has the same name as ours, so Recall joins it."""
    has_its_server = JsonEdit.find(agent, "mcpServers", "claude-recall")
    return bool(has_its_server or hook_entries.commands_in(agent, target))


def _merge(agent: Document, target: Target) -> None:
    """No marker keys: an unknown one can make Kiro reject the whole agent."""
    # An agent that is wired already stays with whoever wired it, unless this is for every project.
    wirings = [*([] if target.is_global else hook_entries.wirings_in(agent, target)), wiring(target)]
    hook_entries.add(agent, target, wirings[0], hook_entries.AGENT_TRIGGERS)
    SERVER.install(agent)
    if not any(entry in ("*", _ACCESS) for entry in JsonEdit.array(agent, "tools")):
        agent["tools"].append(_ACCESS)
    if agent.get("permissions") and not any(map(_matches_of_ours, _rules(agent))):
        rule = {"capability": "mcp", "match": [f"recall/{tool}" for tool in _READ_ONLY], "effect": "allow"}
        JsonEdit.array(agent, "permissions", "rules").append(rule)
    if "allowedTools" in agent or not agent.get("permissions"):
        allowed = JsonEdit.array(agent, "allowedTools")
        allowed += [entry for entry in _allowed_tools() if entry not in allowed]


def _unmerge(agent: Document, target: Target) -> None:
    if not hook_entries.commands_in(agent, target):
        return
    hook_entries.remove(agent, target)
    SERVER.remove(agent)
    JsonEdit.discard(agent, ["tools"], [_ACCESS])
    JsonEdit.discard(agent, ["allowedTools"], _allowed_tools())
    # Kiro's rewrite turns allowedTools into rules, and may put ours in one with the user's.
    for rule in _rules(agent):
        if (ours := _matches_of_ours(rule)) == rule["match"]:
            JsonEdit.discard(agent, ["permissions", "rules"], [rule])
        else:
            JsonEdit.discard(rule, ["match"], ours)
    # Our own agent goes, unless the user has made something of it.
    if _is_own(agent) and set(agent) <= {*_OWN_AGENT, "kiroUpgrade", "permissions"}:
        agent.clear()


def _allowed_tools() -> list[str]:
    return [f"{_ACCESS}/{tool}" for tool in _READ_ONLY]


def _rules(agent: Document) -> list[Document]:
    """Those that allow MCP tools."""
    rules = JsonEdit.find(agent, "permissions", "rules")
    return [
        rule
        for rule in (rules if isinstance(rules, list) else ())
        if (JsonEdit.find(rule, "capability"), JsonEdit.find(rule, "effect")) == ("mcp", "allow")
        and isinstance(rule.get("match"), list)
        and rule["match"]
    ]


def _matches_of_ours(rule: Document) -> list[str]:
    return [match for match in rule["match"] if f"@{str(match).removeprefix('@')}" in _allowed_tools()]
