"""Linked Markdown pages about the repository."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core import hookimpl

if TYPE_CHECKING:
    from pathlib import Path

    from typer import Typer

    from recall_core import Change, Traces


@hookimpl
def register_commands() -> Typer:
    from recall_repo.wiki.commands import commands

    return commands


@hookimpl
def on_memory_changed(changes: Sequence[Change], home_path: Path) -> None:
    if erased := {change.memory_id for change in changes if change.action == "erased"}:
        from recall_repo.wiki.folder import erase

        erase(home_path, erased)


@hookimpl
def on_purge(traces: Traces, home_path: Path) -> None:
    from recall_repo.wiki.folder import erase_traces

    erase_traces(home_path, traces)
