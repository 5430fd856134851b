"""Moving memories between stores.

`recall export` is here. `recall import` is in `cli.imports`, which joins these readers to `compat`'s.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from recall_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from sqlite_utils import Migrations
    from typer import Typer

    from recall_core.app import Recall
    from recall_core.contexts.worker import WorkerContext


@hookimpl
def register_commands() -> Typer:
    from recall_core.features.transfer.commands import commands

    return commands


@hookimpl
def register_migrations() -> Migrations:
    from recall_core.features.transfer.backlog import migrations

    return migrations


@hookimpl
def on_upkeep(recall: Recall) -> None:
    from recall_core.features.transfer import backlog

    backlog.work_in_upkeep(recall)


@hookimpl
def on_session_end(context: WorkerContext) -> None:
    from recall_core.features.transfer import backlog

    backlog.work_after_turn(context)
