"""Handing work to the next agent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core import hookimpl

if TYPE_CHECKING:
    from pathlib import Path

    from typer import Typer

    from recall_core import Change, Tool, Traces

#: In tokens.
DEFAULT_BUDGET = 4096


@hookimpl
def register_commands() -> Typer:
    from recall_repo.handoff.commands import commands

    return commands


@hookimpl
def register_context_tools() -> Sequence[Tool]:
    from recall_repo.handoff.tools import TOOLS

    return TOOLS


@hookimpl
def on_memory_changed(changes: Sequence[Change], home_path: Path) -> None:
    if erased := {change.memory_id for change in changes if change.action == "erased"}:
        from recall_repo.handoff.records import erase

        erase(home_path, erased)


@hookimpl
def on_purge(traces: Traces, home_path: Path) -> None:
    from recall_repo.handoff.records import erase_traces

    erase_traces(home_path, traces)
