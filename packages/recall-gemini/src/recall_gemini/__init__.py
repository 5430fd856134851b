"""Recall's adapter for Gemini CLI."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core import Runtime, hookimpl
from recall_gemini.runtime import Gemini

if TYPE_CHECKING:
    from typer import Typer

    from recall_core import ClassifyContext, Rule, Setting

__all__: list[str] = []


@hookimpl
def register_runtime() -> Runtime:
    return Gemini()


@hookimpl
def register_commands() -> Typer:
    from recall_core import host_commands

    return host_commands(Gemini())


@hookimpl
def register_settings() -> Sequence[Setting]:
    from recall_gemini.settings import MODEL, TIMEOUT_MS

    return [MODEL, TIMEOUT_MS]


@hookimpl
def classify(text: str, context: ClassifyContext) -> Sequence[Rule] | None:
    return context.ask_model(text, Gemini.name)
