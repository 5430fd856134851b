"""Recall's adapter for GitHub Copilot CLI."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core import hookimpl

if TYPE_CHECKING:
    from typer import Typer

    from recall_core import ClassifyContext, Rule, Runtime, Setting

__all__: list[str] = []


@hookimpl
def register_runtime() -> Runtime:
    from recall_copilot.runtime import Copilot  # Other hosts' hooks may import this package.

    return Copilot()


@hookimpl
def register_commands() -> Typer:
    from recall_core import host_commands

    return host_commands(register_runtime())


@hookimpl
def register_settings() -> Sequence[Setting]:
    from recall_copilot.settings import MODEL, TIMEOUT_MS

    return [MODEL, TIMEOUT_MS]


@hookimpl
def classify(text: str, context: ClassifyContext) -> Sequence[Rule] | None:
    return context.ask_model(text, "copilot")
