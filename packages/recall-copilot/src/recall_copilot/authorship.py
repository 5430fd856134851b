"""Who wrote a prompt. Its payload looks the same from a person, a script, a slash command or a hook."""

from __future__ import annotations

import os
import re

from recall_copilot import files
from recall_core import HookCall, Payload, Prompt, read_tail

NOTIFICATION = "<system_notification>"
_COPILOTS_OWN = (NOTIFICATION, "[Scheduled prompt #", "You have not yet marked the task as complete")
_HEADLESS_FLAG = r"-[a-z]*p|--(?:prompt|acp|server|headless|environment-host)\b"
#: Other sessions add to the history too, and a prompt may have waited in a queue.
_RECENT_LINES = 20
#: It keeps whole pastes.
_MAX_HISTORY_BYTES = 32 << 20


def is_attended(call: HookCall) -> bool:
    """True if Copilot runs interactively, at a terminal.

    The history cannot show that: it has no sessions or times, so it would vouch for `copilot -p yes` too.
    """
    host = call.host_process("copilot", "@github/copilot")
    if not (host and host.reads_terminal):
        return False
    return not any(re.match(_HEADLESS_FLAG, word) for word in host.arguments)


def is_automatic(prompt: Prompt, call: HookCall) -> bool:
    """True for a sub-agent's task, Copilot's own prompts, and the reason that any stop hook gave."""
    text = prompt.text.strip()
    if prompt.subagent or text.startswith(_COPILOTS_OWN):
        return True
    transcript = prompt.transcript or ""
    stops = _stop_hook_rows(transcript)
    if stops and stops[-1].text("type") == "hook.start":  # What those hooks said is still to be written.
        files.catch_up(transcript, call.payload.text("timestamp"))
        stops = _stop_hook_rows(transcript)
    return any(row.table("data").table("output").text("reason").strip() == text for row in stops if text)


def as_typed(prompt: Prompt, call: HookCall) -> Prompt:
    """Return what the person typed of an interactive session's prompt, going by the input box's history.

    A slash command sends a prompt that Copilot or a skill's author wrote, and only its argument was typed.
    """
    text = prompt.text.removeprefix("[[PLAN]]").strip()
    if files.awaited(lambda: text in _history(call)):
        return prompt.replace(text=text)
    command, _, argument = next(iter(_history(call)), "").partition(" ")
    host = call.host_process("copilot", "@github/copilot")
    if not command.startswith("/") or (host and text in host.arguments):
        return prompt.replace(author="unverified")
    is_expanded = argument and argument in text
    return prompt.replace(text=argument, is_partial=True) if is_expanded else prompt.replace(author="machine")


def _stop_hook_rows(transcript: str) -> list[Payload]:
    rows = (Payload.parse(line) for line in files.read(transcript).split(b"\n") if b'"agentStop"' in line)
    return [
        row for row in rows if row.table("data").text("hookType") == "agentStop" and not row.get("agentId")
    ]


def _history(call: HookCall) -> list[str]:
    """Return the lines that were last typed, newest first."""
    path = os.path.join(files.home(call.environ), "command-history-state.json")
    lines = Payload.parse(read_tail(path, _MAX_HISTORY_BYTES)).get("commandHistory")
    return [str(line).strip() for line in lines[:_RECENT_LINES]] if isinstance(lines, list) else []
