"""A team's rules, which travel with the repository in its `recall.toml`."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core import StoreError, hookimpl

if TYPE_CHECKING:
    from sqlite_utils import Migrations
    from typer import Typer

    from recall_core import Check, Event, Project, Recall, Setting, TeamFile, WorkerContext

FILE_NAME = "recall.toml"


@hookimpl
def register_team_file() -> type[TeamFile]:
    from recall_team.in_force import RecallToml

    return RecallToml


@hookimpl
def register_settings() -> Sequence[Setting]:
    from recall_team.variable import SETTING

    return [SETTING]


@hookimpl
def register_migrations() -> Migrations:
    from recall_team.tables import migrations

    return migrations


@hookimpl
def register_commands() -> Typer:
    from recall_team.commands import commands

    return commands


@hookimpl
def register_user_commands() -> Sequence[str]:
    return ["trust|share|unshare"]


@hookimpl
def on_recorded(event: Event, context: WorkerContext) -> None:
    from recall_team import variable

    if variable.is_on(context.project, context.settings):
        from recall_team.trusting import store_for_variable

        store_for_variable(event, context)


@hookimpl
def list_backlogs(project: Project, recall: Recall) -> Sequence[Mapping[str, Any]]:
    from recall_team.health import backlogs

    with contextlib.suppress(StoreError):  # core reports it
        return list(backlogs(recall, project))
    return []


@hookimpl
def doctor_checks(recall: Recall) -> Sequence[Check]:
    from recall_team.health import checks

    with contextlib.suppress(StoreError):
        return list(checks(recall))
    return []
