"""Noticing that an adopted file has changed. A project that has adopted none loads nothing more."""

from __future__ import annotations

import contextlib
import re
from typing import TYPE_CHECKING

from recall_core.base.errors import StoreError
from recall_core.base.events import BeforeTool, Event, Outcome, Reply, SessionStart
from recall_core.base.project import Project
from recall_core.features.guards.followed import tables
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.contexts.hook import HookContext

_CHANGES_BRANCH = r"\b(?:git|gh)\b.*\b(?:switch|checkout|pull|merge|rebase|reset|restore|stash)\b"


def at_session_start(event: SessionStart, context: HookContext) -> Reply | None:
    """Have the worker follow any change, and brief the agent."""
    with contextlib.suppress(StoreError):  # dispatch reports it
        if is_following := has_adopted(context.store, context.project):
            context.wake_worker()  # even with no change here: finding a new file takes git
        if is_following or context.plugins.team_files_in(context.project.worktree):
            from recall_core.features.guards.followed.briefing import briefing

            return Reply(context=briefing(context, event.cwd))
    return None


def is_time_to_look(event: Event) -> bool:
    """True for the events at which the files are compared, which leaves out most tool calls."""
    if isinstance(event, Outcome):
        return bool(re.search(_CHANGES_BRANCH, event.call.command[:2000]))
    return not isinstance(event, BeforeTool)


def after_command(event: Outcome, context: HookContext) -> None:
    """Wake the worker if git has brought in other rules, so that they need not wait for the turn's end."""
    if is_time_to_look(event) and has_adopted(context.store, context.project):
        from recall_core.features.guards.followed.lines import have_changed

        if have_changed(context.store, context.project):
            context.wake_worker()


def has_adopted(store: Store, project: Project) -> bool:
    return bool(tables.files(store, store.project_id(project)))
