"""Recall's adapter for Kiro CLI, whose hooks the Kiro IDE runs too."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core import HookContext, Reply, Runtime, Setting, hookimpl
from recall_kiro.settings import MODEL, REFRESH_INTERVAL, TIMEOUT_MS

if TYPE_CHECKING:
    from typer import Typer

    from recall_core import Check, ClassifyContext, Recall, Rule

__all__: list[str] = []

_NAME = "kiro"  # `Kiro.name`, without importing the runtime
_PROMPTS_KEY = "prompts since the briefing"


@hookimpl
def register_runtime() -> Runtime:
    from recall_kiro.runtime import Kiro  # every host's prompts import this module

    return Kiro()


@hookimpl
def register_commands() -> Typer:
    from recall_core import host_commands
    from recall_kiro.commands import commands

    return host_commands(register_runtime(), commands)


@hookimpl
def register_settings() -> Sequence[Setting]:
    return [MODEL, TIMEOUT_MS, REFRESH_INTERVAL]


@hookimpl
def on_session_start(context: HookContext) -> None:
    if context.runtime.name == _NAME:
        context.session.forget(_PROMPTS_KEY)


@hookimpl
def on_prompt(context: HookContext) -> Reply | None:
    """Kiro has no channel beside a tool call, and older engines compact without saying so."""
    interval = context.settings.value_of(REFRESH_INTERVAL)
    if context.runtime.name != _NAME or not interval:
        return None
    prompts = context.session.get(_PROMPTS_KEY, 0) + 1
    context.session.set(_PROMPTS_KEY, prompts if prompts < interval else 0)
    return Reply(context=context.briefing()) if prompts >= interval else None


@hookimpl
def doctor_checks(recall: Recall) -> Sequence[Check]:
    from recall_core import SessionState
    from recall_kiro import gaps

    return list(gaps.warnings(SessionState(recall.home, _NAME, gaps.HOST)))


@hookimpl
def classify(text: str, context: ClassifyContext) -> Sequence[Rule] | None:
    return context.ask_model(text, _NAME)
