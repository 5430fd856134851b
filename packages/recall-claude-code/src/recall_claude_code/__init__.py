"""Recall's adapter for Claude Code."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_claude_code.runtime import ClaudeCode
from recall_claude_code.tool_calls import FEEDBACK
from recall_core import Runtime, hookimpl

if TYPE_CHECKING:
    from typer import Typer

    from recall_core import ClassifyContext, HookContext, Outcome, Rule, SessionEnd, Setting, WorkerContext

__all__: list[str] = []


@hookimpl
def register_runtime() -> Runtime:
    return ClaudeCode()


@hookimpl
def register_commands() -> Typer:
    from recall_claude_code.native import commands as skills
    from recall_core import host_commands

    commands = host_commands(ClaudeCode())
    commands.add_typer(skills.commands, name="skills", rich_help_panel="Managing memories")
    return commands


@hookimpl
def on_outcome(event: Outcome, context: HookContext) -> None:
    """What the user types into a permission prompt raises no prompt hook, so have the transcript read now."""
    if context.runtime.name == ClaudeCode.name and event.status == "interrupted" and FEEDBACK in event.output:
        context.wake_worker()


@hookimpl(trylast=True)  # after the plugins that learn from the session
def on_session_end(event: SessionEnd, context: WorkerContext) -> None:
    if context.runtime_name == ClaudeCode.name:
        from recall_claude_code.native import mirror

        mirror.update(event, context)


@hookimpl
def register_settings() -> Sequence[Setting]:
    from recall_claude_code.settings import MIRROR, MODEL, TIMEOUT_MS

    return [MODEL, TIMEOUT_MS, MIRROR]


@hookimpl
def classify(text: str, context: ClassifyContext) -> Sequence[Rule] | None:
    return context.ask_model(text, ClaudeCode.name)
