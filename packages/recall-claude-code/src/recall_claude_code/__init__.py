"""Recall's adapter for Claude Code."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_claude_code.runtime import ClaudeCode
from recall_claude_code.tool_calls import FEEDBACK
from recall_core import Runtime, hookimpl

if TYPE_CHECKING:
    from typer import Typer

    from recall_core import ClassifyContext, HookContext, Outcome, Rule, Setting

__all__: list[str] = []


@hookimpl
def register_runtime() -> Runtime:
    return ClaudeCode()


@hookimpl
def register_commands() -> Typer:
    from recall_core import host_commands

    return host_commands(ClaudeCode())


@hookimpl
def on_outcome(event: Outcome, context: HookContext) -> None:
    """What the user types into a permission prompt raises no prompt hook, so have the transcript read now."""
    if context.runtime.name == ClaudeCode.name and event.status == "interrupted" and FEEDBACK in event.output:
        context.wake_worker()


@hookimpl
def register_settings() -> Sequence[Setting]:
    from recall_claude_code.settings import MODEL, TIMEOUT_MS

    return [MODEL, TIMEOUT_MS]


@hookimpl
def classify(text: str, context: ClassifyContext) -> Sequence[Rule] | None:
    return context.ask_model(text, ClaudeCode.name)
