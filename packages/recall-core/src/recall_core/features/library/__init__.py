"""Storing, finding, changing and reviewing memories: the commands and the agent's tools."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core.base.home_path import user_folder
from recall_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from typer import Typer

    from recall_core.app import Recall
    from recall_core.base.checks import Check
    from recall_core.base.events import SessionStart
    from recall_core.base.tool import Tool
    from recall_core.contexts.hook import HookContext


@hookimpl
def on_session_start(event: SessionStart, context: HookContext) -> None:
    if event.reason in ("start", "resume"):
        _tell_of_home_repository(context)


@hookimpl
def on_prompt(context: HookContext) -> None:
    _tell_of_home_repository(context)  # the session may be older than the upgrade


@hookimpl
def doctor_checks(recall: Recall) -> Sequence[Check]:
    from recall_core.features.library.home_repository import findings

    return findings(recall)


@hookimpl
def register_commands() -> Typer:
    from typer import Typer

    from recall_core.features.library import browse, change, projects, review

    commands = Typer()
    for module in (change, browse, review, projects):
        commands.add_typer(module.commands)
    return commands


@hookimpl
def register_tools() -> Sequence[Tool]:
    from recall_core.features.library.tools import TOOLS

    return TOOLS


def _tell_of_home_repository(context: HookContext) -> None:
    if not context.project.git_dir and os.path.lexists(os.path.join(user_folder(context.environ), ".git")):
        from recall_core.features.library.home_repository import tell_user  # few homes are repositories

        tell_user(context)
