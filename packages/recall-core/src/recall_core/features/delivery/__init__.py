"""Sending the agent its briefing, and the rules that have come since."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core.base.errors import StoreError
from recall_core.base.events import BeforeTool, Event, Outcome, Prompt, Reply, SessionStart
from recall_core.contexts.hook import HookContext
from recall_core.features.delivery import scoped
from recall_core.features.delivery.vague import question_about_vague_rule
from recall_core.hookspecs import hookimpl
from recall_core.memories.briefing import news

if TYPE_CHECKING:
    from recall_core.app import Recall
    from recall_core.base.tool import Tool

# The hooks that reply are `tryfirst`, so that other context cannot crowd the rules out of the host's cap.


@hookimpl(tryfirst=True)
def on_session_start(event: SessionStart, context: HookContext) -> Reply | None:
    context.session.forget(_briefed_key(event))  # if this reply is lost, the next event makes up for it
    return _with_team(event, context, _briefing(event, context))


@hookimpl(tryfirst=True)
def on_prompt(event: Prompt, context: HookContext) -> Reply | None:
    scoped_too = _with_scoped(event, context, _catch_up(event, context) or _new_rules(event, context))
    reply = _with_team(event, context, scoped_too) or Reply()
    # Ask only after a typed prompt, when a person is there to answer.
    if event.author == "person" and (question := question_about_vague_rule(context, reply.context)):
        return reply.replace(context="\n\n".join(filter(None, (reply.context, question))))
    return reply


@hookimpl  # Only what can stop a call goes first. This still comes before the plugins that are not built in.
def before_tool(event: BeforeTool, context: HookContext) -> Reply | None:
    if not context.runtime.capabilities.advises_tool_calls:
        return None
    return _with_scoped(event, context, _catch_up(event, context))


@hookimpl(tryfirst=True)
def on_outcome(event: Outcome, context: HookContext) -> Reply | None:
    if not context.runtime.capabilities.advises_tool_calls or event.call.kind == "subagent":
        return None
    reply = _catch_up(event, context)
    if any(word in event.call.command for word in ("checkout", "switch", "branch", "cd ")):
        reply = _with_scoped(event, context, reply)
    is_git = "git" in event.call.command or "gh " in event.call.command
    return _with_team(event, context, reply) if is_git else reply


@hookimpl
def on_upkeep(recall: Recall) -> None:
    from recall_core.memories import worth

    with recall.write() as transaction:
        worth.review_recent(transaction)


@hookimpl
def register_tools() -> Sequence[Tool]:
    from recall_core.features.delivery.tools import TOOLS

    return TOOLS


def _briefed_key(event: Event) -> str:
    """Return the session key that holds the store's revision at this agent's last briefing."""
    return f"briefed {event.subagent or ''}"


def _is_briefed(event: Event, context: HookContext) -> bool:
    return context.session.get(_briefed_key(event)) is not None


def _briefing(event: Event, context: HookContext) -> Reply | None:
    try:
        revision = context.store.revision()
        briefing = context.briefing()
        scoped.note_briefing(event, context)
        if _has_team(event, context):
            from recall_core.features.delivery import team  # most projects have none

            team.note_briefing(context, _team_key(event))
    except StoreError:  # dispatch has reported it
        context.session.forget(_briefed_key(event))
        return None
    return _reply_and_mark_briefed(event, context, briefing, revision)


def _with_scoped(event: Event, context: HookContext, reply: Reply | None) -> Reply | None:
    """Add to a reply what has changed in the rules that depend on the folder, the branch or the date."""
    sent = reply.context if reply else ""
    room = context.bytes_left - len(f"{sent}\n\n".encode())
    try:
        more = scoped.changes(event, context, room, lambda: _is_briefed(event, context))
    except StoreError:  # dispatch has reported it
        return reply
    return Reply(context="\n\n".join(filter(None, (sent, more)))) if more else reply


def _team_key(event: Event) -> str:
    return f"team {event.subagent or ''}"


def _has_team(event: Event, context: HookContext) -> bool:
    """True if the checkout has a file of a team's rules, or had one when this agent last heard."""
    return bool(
        context.plugins.team_files_in(context.project.worktree) or context.session.count(_team_key(event))
    )


def _with_team(event: Event, context: HookContext, reply: Reply | None) -> Reply | None:
    """Add to a reply what has changed in the team's rules, and what the user has to be told of them."""
    sent = reply.context if reply else ""
    try:
        if not _has_team(event, context):
            return reply
        from recall_core.features.delivery import team

        is_briefed = _is_briefed(event, context)
        told = team.announcement(event, context) if is_briefed or context.shows_notice else Reply()
        room = context.bytes_left - len(f"{sent}\n\n{told.context}\n\n".encode())
        more = team.changes(context, _team_key(event), room) if is_briefed else ""
    except StoreError:  # dispatch has reported it
        return reply
    return told.replace(context="\n\n".join(filter(None, (sent, more, told.context))))


def _reply_and_mark_briefed(event: Event, context: HookContext, text: str, revision: int) -> Reply:
    context.after_delivery(lambda: context.session.set(_briefed_key(event), revision))
    return Reply(context=text)


def _catch_up(event: Event, context: HookContext) -> Reply | None:
    """Send the briefing if this agent has not had it, as when the session's start was missed."""
    is_due = context.settings.enforce_mode != "off" and context.session.claim(_briefed_key(event))
    return _briefing(event, context) if is_due else None


def _new_rules(event: Prompt, context: HookContext) -> Reply | None:
    briefed_at = context.session.get(_briefed_key(event))
    if briefed_at is None or (revision := context.store.revision()) == briefed_at:
        return None
    fresh = news(
        context.store, context.own_folder, context.plugins, context.bytes_left, briefed_at, event.session
    )
    context.note_delivery(fresh.shown, "briefing")
    return _reply_and_mark_briefed(event, context, fresh.text, revision)
