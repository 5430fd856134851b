"""Who wrote a prompt. The payload does not say, and only a person's words may become a rule."""

from __future__ import annotations

from recall_core import HookCall, checksum

_NOTIFICATION = "<task-notification"
_PASTE_START, _PASTE_END = "<pasted_content", "</pasted_content"
_SCHEDULING_TOOLS = ("CronCreate", "ScheduleWakeup")
# Any other entry point, such as the SDK's or a CI action's, is driven by a program.
INTERACTIVE = ("cli", "claude-vscode", "claude-desktop")
_SCHEDULED_KEY = "scheduled prompts"


def is_automatic(prompt: str, call: HookCall, session: str) -> bool:
    """True for a task's notification or a scheduled prompt."""
    return prompt.lstrip().startswith(_NOTIFICATION) or _mark(prompt) in _scheduled(call, session)


def is_interactive(call: HookCall) -> bool:
    return (call.environ.get("CLAUDE_CODE_ENTRYPOINT") or "cli") in INTERACTIVE


def note_schedule(call: HookCall, session: str) -> None:
    """A scheduled prompt looks typed when it fires, so keep what each Stop says is still to come."""
    marks = [_mark(cron.text("prompt")) for cron in call.payload.tables("session_crons")]
    if "session_crons" in call.payload and marks != _scheduled(call, session):
        call.session_state(session).set(_SCHEDULED_KEY, marks)


def note_scheduling(call: HookCall, session: str) -> None:
    """An interrupted turn has no Stop to list what it scheduled."""
    if call.payload.text("tool_name") in _SCHEDULING_TOOLS:
        mark = _mark(call.payload.table("tool_input").text("prompt"))
        call.session_state(session).set(_SCHEDULED_KEY, [*_scheduled(call, session), mark])


def without_pastes(prompt: str) -> str:
    """A paste ends only at the closing tag with its own id, so pasted text cannot close it early."""
    typed, position = [], 0
    while (start := prompt.find(_PASTE_START, position)) >= 0:
        typed.append(prompt[position:start])
        attributes = prompt[start + len(_PASTE_START) : start + 200].partition(">")[0]
        closing = f"{_PASTE_END}{attributes}>"
        end = prompt.find(closing, start)
        if end < 0:  # not in the form we know: take all up to the last closing tag, or the end
            end, closing = prompt.rfind(f"{_PASTE_END}>", start), f"{_PASTE_END}>"
        position = end + len(closing) if end >= 0 else len(prompt)
    return "\n\n".join(filter(None, map(str.strip, [*typed, prompt[position:]])))


def _scheduled(call: HookCall, session: str) -> list[str]:
    return list(call.session_state(session).get(_SCHEDULED_KEY, []))


def _mark(prompt: str) -> str:
    return checksum(prompt.strip())
