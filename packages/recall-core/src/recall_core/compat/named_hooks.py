"""`recall hook run NAME...`: claude-recall's way to call a hook, passed on to `recall-hook`."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.home import Home
from recall_core.base.limits import MAX_PAYLOAD_BYTES
from recall_core.base.payload import Payload, parse
from recall_core.base.runtime import HookCall, Runtime
from recall_core.base.sessions import SessionState
from recall_core.contexts import console
from recall_core.contexts.console import SETUP_PANEL, opened
from recall_core.hosts.diagnosis import is_wired
from recall_core.hosts.installer import executable
from recall_core.log import describe

#: The event that each name stands for, in a payload that does not give its own.
EVENTS = {
    "correction-detector": "UserPromptSubmit",
    "rule-injector": "PreToolUse",
    "tool-outcome-watcher": "PostToolUse",
    "bash-failure-watcher": "PostToolUse",
    "rule-injection-resolver": "PostToolUse",
    "tool-failure": "PostToolUseFailure",
    "memory-stop": "Stop",
    "memory-sync": "Stop",
    "precompact-preserve": "PreCompact",
    "post-compact-reload": "SessionStart",
    "subagent-start": "SubagentStart",
    "subagent-stop": "SubagentStop",
    "session-end-checkpoint": "SessionEnd",
}

hook = typer.Typer(help="Run a hook by its claude-recall name.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(hook, name="hook", rich_help_panel=SETUP_PANEL)


@hook.command(context_settings={"ignore_unknown_options": True})
def run(
    ctx: typer.Context,
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME...", help=", ".join(EVENTS))] = None,
) -> None:
    """Handle the event on stdin once, however many names are given. Always exits 0."""
    try:
        _run(opened(ctx), names or [])
    except Exception as error:  # noqa: BLE001 - whatever breaks, the agent goes on
        console.warn(describe(error))


def _run(recall: Recall, names: Sequence[str]) -> None:
    if sys.stdin.isatty():
        raise RecallError("Give the event's JSON on stdin.")
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    while sys.stdin.buffer.read(1 << 20):
        pass  # drain the rest, or the host would see a broken pipe
    if not (known := [name for name in names if name in EVENTS]):
        raise RecallError(f"Name one of these hooks: {', '.join(EVENTS)}.")
    payload = parse(data)
    if not payload.text("hook_event_name"):
        payload["hook_event_name"] = EVENTS[known[0]]
        if known[0] == "post-compact-reload":
            payload.setdefault("source", "compact")
    runtime = _sender(recall, payload)
    if runtime is recall.agent and is_wired(recall, runtime):
        return  # the host is sending this event to `recall-hook` too
    # The names serve as a wiring name, so that the hook handles an event once however many names bring it.
    argv = [str(executable("recall-hook")), runtime.name, "+".join(known)]
    subprocess.run(argv, input=json.dumps(payload).encode(), env=recall.environ)


def _sender(recall: Recall, payload: Payload) -> Runtime:
    """Return the first runtime that finds an event in the payload, trying the host we run under first."""
    with tempfile.TemporaryDirectory(prefix="recall-") as scratch:  # a decoder may write session state
        call = HookCall(
            payload=payload,
            environ=recall.environ,
            session_state=lambda session: SessionState(Home(Path(scratch)), "trial", session),
        )
        for runtime in filter(None, [recall.agent, *recall.runtimes.values()]):
            try:
                if runtime.decode(call):
                    return runtime
            except Exception:  # noqa: BLE001 - it is another host's payload
                continue
    raise RecallError("No installed adapter finds an event in this payload. See `recall plugins`.")
