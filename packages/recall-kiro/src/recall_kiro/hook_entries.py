"""Recall's hooks in Kiro's two shapes: a list of named entries, or an agent's older map by event."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from recall_core import Document, JsonEdit, Target

# The only ones that an agent file accepts in both shapes.
AGENT_TRIGGERS = ("agentSpawn", "userPromptSubmit", "preToolUse", "postToolUse", "stop")
TIMEOUT_SECONDS = 5


def commands_in(document: Document, target: Target) -> list[str]:
    return [holder["command"] for _, _, holder in _ours(document, target)]


def wirings_in(document: Document, target: Target) -> list[str]:
    parsed = filter(None, map(target.parse_hook_command, commands_in(document, target)))
    return [command.wiring for command in parsed if command.wiring]


def missing_from(documents: Sequence[Document], target: Target) -> list[str]:
    entries = [found for document in documents for found in _ours(document, target)]
    wired = {_canonical(trigger) for trigger, entry, _ in entries if entry.get("enabled", True)}
    return [trigger for trigger in AGENT_TRIGGERS if _canonical(trigger) not in wired]


def narrowed_in(documents: Sequence[Document], target: Target) -> list[str]:
    """Return the tool events for which each of Recall's hooks has a matcher, and so misses some tools."""
    entries = [found for document in documents for found in _ours(document, target)]
    whole = {
        _canonical(trigger) for trigger, entry, _ in entries if entry.get("matcher") in (None, "", "*", ".*")
    }
    triggers = (trigger for trigger, _, _ in entries if trigger.endswith("ToolUse"))
    return sorted({trigger for trigger in triggers if _canonical(trigger) not in whole})


def add(document: Document, target: Target, wiring: str, triggers: Sequence[str]) -> None:
    """In the shape that is there. No matcher, since each engine reads one differently."""
    command, wired = target.hook_command(wiring), set()
    for trigger, _, holder in _ours(document, target):
        holder["command"] = command
        wired.add(_canonical(trigger))
    for trigger in (trigger for trigger in triggers if _canonical(trigger) not in wired):
        if isinstance(document.get("hooks"), list):
            action = {"type": "command", "command": command}
            document["hooks"].append(
                {
                    "name": f"recall-{trigger}",
                    "trigger": trigger,
                    "action": action,
                    "timeout": TIMEOUT_SECONDS,
                }
            )
        else:
            entry = {"command": command, "timeout_ms": TIMEOUT_SECONDS * 1000}
            JsonEdit.array(document, "hooks", trigger).append(entry)


def remove(document: Document, target: Target) -> None:
    """By command: when Kiro rewrites an agent, it changes the shape and the names."""
    for trigger, entry, _ in list(_ours(document, target)):
        path = ["hooks"] if isinstance(document.get("hooks"), list) else ["hooks", trigger]
        JsonEdit.discard(document, path, [entry])


def _ours(document: Document, target: Target) -> Iterator[tuple[str, Document, Document]]:
    """Each hook's trigger, its entry, and the object that holds its command."""
    hooks = document.get("hooks")
    for event, entries in hooks.items() if isinstance(hooks, dict) else [("", hooks)]:
        for entry in entries if isinstance(entries, list) else ():
            holder = entry if event else JsonEdit.find(entry, "action")
            if target.is_hook_command(JsonEdit.find(holder, "command")):
                yield event or str(entry.get("trigger")), entry, holder


def _canonical(trigger: str) -> str:
    return trigger.lower().replace("agentspawn", "sessionstart")
