"""Sending the agent its briefing, and the rules that have come since."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core.base.errors import StoreError
from recall_core.base.events import BeforeTool, Event, Outcome, Prompt, Reply, SessionStart
from recall_core.contexts.hook import HookContext
from recall_core.features.delivery.vague import about_vague_rules
from recall_core.hookspecs import hookimpl
from recall_core.memories.briefing import news

if TYPE_CHECKING:
    from recall_core.base.tool import Tool

# Each goes first, so that another plugin's context cannot crowd the rules out of the host's cap.


@hookimpl(tryfirst=True)
def on_session_start(event: SessionStart, context: HookContext) -> Reply | None:
    context.session.forget(_briefed_key(event))  # if this reply is lost, the next event makes up for it
    return _briefing(event, context)


@hookimpl(tryfirst=True)
def on_prompt(event: Prompt, context: HookContext) -> Reply | None:
    reply = _catch_up(event, context) or _news(event, context) or Reply()
    # Only here is it known that a person is there to answer.
    if event.author == "person" and (question := about_vague_rules(context, reply.context)):
        return reply.replace(context="\n\n".join(filter(None, (reply.context, question))))
    return reply


@hookimpl(tryfirst=True)
def before_tool(event: BeforeTool, context: HookContext) -> Reply | None:
    return _catch_up(event, context) if context.runtime.capabilities.advises_tool_calls else None


@hookimpl(tryfirst=True)
def on_outcome(event: Outcome, context: HookContext) -> Reply | None:
    can_advise = context.runtime.capabilities.advises_tool_calls and event.call.kind != "subagent"
    return _catch_up(event, context) if can_advise else None


@hookimpl
def register_tools() -> Sequence[Tool]:
    from recall_core.features.delivery.tools import TOOLS

    return TOOLS


def _briefed_key(event: Event) -> str:
    """Under it is the store's revision when this agent was last told its rules."""
    return f"briefed {event.subagent or ''}"


def _briefing(event: Event, context: HookContext) -> Reply | None:
    try:
        revision = context.store.revision()
        briefing = context.briefing()
    except StoreError:  # dispatch has reported it
        context.session.forget(_briefed_key(event))
        return None
    return _telling(event, context, briefing, revision)


def _telling(event: Event, context: HookContext, text: str, revision: int) -> Reply:
    context.after_delivery(lambda: context.session.set(_briefed_key(event), revision))
    return Reply(context=text)


def _catch_up(event: Event, context: HookContext) -> Reply | None:
    is_due = context.settings.enforce_mode != "off" and context.session.claim(_briefed_key(event))
    return _briefing(event, context) if is_due else None


def _news(event: Prompt, context: HookContext) -> Reply | None:
    told = context.session.get(_briefed_key(event))
    if told is None or (revision := context.store.revision()) == told:
        return None
    fresh = news(context.store, context.project, context.plugins, context.bytes_left, told, event.session)
    context.note_delivery(fresh.shown, "briefing")
    return _telling(event, context, fresh.text, revision)
