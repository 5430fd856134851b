"""The code graph. `index.opened` is the way in: `reading` outlines each file, and `linking` joins them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core import hookimpl

if TYPE_CHECKING:
    from typer import Typer

    from recall_core import Recall, Tool


@hookimpl
def on_upkeep(recall: Recall) -> None:
    from recall_repo.graph.cache import prune

    prune(recall)


@hookimpl
def register_commands() -> Typer:
    from recall_repo.graph.commands import commands

    return commands


@hookimpl
def register_context_tools() -> Sequence[Tool]:
    from recall_repo.graph.tools import TOOLS

    return TOOLS
