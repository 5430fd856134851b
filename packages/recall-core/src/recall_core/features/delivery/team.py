"""Telling the agent when a team's rules come and go, and the user what waits or has given way.

The session keeps the ids of the team's rules that held when its agent last heard.
"""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterable
from pathlib import Path

from recall_core.base.events import Event, Prompt, Reply
from recall_core.base.home import write_atomically
from recall_core.base.text import checksum, counted, shorten
from recall_core.contexts.hook import HookContext
from recall_core.memories import places, team
from recall_core.memories.briefing import TEAM_HEADING, listed
from recall_core.memories.frame import as_text
from recall_core.memories.overruling import overruled

ARRIVED_HEADING = f"These stored notes apply from now on. {TEAM_HEADING}"
ENDED_HEADING = "These team rules no longer apply:"
MAX_SHOWN = 3
MAX_RULE_LENGTH = 100
MAX_TOLD = 10_000


def note_briefing(context: HookContext, key: str) -> None:
    """Start afresh from a briefing, and have the worker store the rules that hold without it."""
    context.session.set(key, list(team.lines(context.store, context.project)))
    if team.unstored(context.store, context.project):
        context.wake_worker()


def changes(context: HookContext, key: str, room: int) -> str:
    """Return what a pull, a switch or the user's decision has changed since this agent last heard."""
    store, project = context.store, context.project
    before, now = set(context.session.get(key, ())), team.lines(store, project)
    if before == now.keys():
        return ""
    if team.unstored(store, project):
        context.wake_worker()
    gone = team.with_ids(store, project, sorted(before - now.keys()))
    ended = listed(ENDED_HEADING, [rule for rule in gone if not rule.rule_file], room // 2)
    new = team.with_ids(store, project, [each for each in now if each not in before])
    freed = [rule for rivals in places.rivals_of(store, project, gone).values() for rule, _ in rivals]
    sent = {memory_id for memory_id, _ in context.deliveries}
    due = {rule.id: rule for rule in (*new, *freed) if not (rule.rule_file or rule.id in sent)}
    holding = context.holding_at(context.own_folder, list(due.values()))
    arrived = listed(ARRIVED_HEADING, holding, room - len(f"{ended.text}\n\n".encode()))
    context.note_delivery(arrived.shown, "briefing")
    context.after_delivery(lambda: context.session.set(key, list(now)))
    return "\n\n".join(filter(None, (ended.text, arrived.text)))


def announcement(event: Event, context: HookContext) -> Reply:
    """Return what the user has not been told in this project. If they would not see it, the agent tells."""
    is_relayed = not context.shows_notice and isinstance(event, Prompt) and event.author == "person"
    if not (context.shows_notice or is_relayed):
        return Reply()
    path = context.home.state / "told" / checksum(context.project.root)
    told = _read(path)
    known = set(told)
    lines = team.notices(context.store, context.project) | dict(_about_conflicts(context))
    untold = {checksum(key): line for key, line in lines.items() if checksum(key) not in known}
    if not untold:
        return Reply()
    context.after_delivery(lambda: _write(path, [*told, *untold]))
    distinct = list(dict.fromkeys(untold.values()))
    text = " ".join(distinct[:MAX_SHOWN])
    if rest := distinct[MAX_SHOWN:]:
        text += f" {counted(len(rest), 'more conflict')}: see `recall doctor`."
    if is_relayed:
        return Reply(context=f"Tell the user, who cannot see this: {as_text(text)}")
    return Reply(notice=text)


def _about_conflicts(context: HookContext) -> Iterable[tuple[str, str]]:
    for rule, winner in overruled(context.store, context.project):
        own, theirs = (shorten(each.text, MAX_RULE_LENGTH) for each in (rule, winner))
        where = f"{winner.source}:{team.line_of(winner)}"
        yield (
            f"{rule.id} {rule.text} {winner.id}",
            f'Recall: the team\'s rule "{theirs}" ({where}) holds here where it conflicts with "{own}" '
            f"({rule.short_id}). `recall drop {winner.short_id}` turns the team's off for you.",
        )


def _read(path: Path) -> list[str]:
    try:
        return list(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return []


def _write(path: Path, keys: list[str]) -> None:
    with contextlib.suppress(OSError):
        write_atomically(path, json.dumps(keys[-MAX_TOLD:]).encode())
