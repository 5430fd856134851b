"""Bare `recall`: what is enforced in this project, what waits, and what was stopped."""

import typer

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.project import Project
from recall_core.base.text import counted, one_line, shorten
from recall_core.cli.status import backlog_line, backlogs
from recall_core.contexts import console
from recall_core.hosts.diagnosis import is_wired
from recall_core.memories import enforcement, overruling
from recall_core.store import review_queue
from recall_core.store.reader import Selection, Store

RULES_SHOWN = 3
TEXT_LENGTH = 80
RECENT_DAYS = 7
MOST_STOPS_COUNTED = 1000

commands = typer.Typer()


@commands.command(hidden=True, rich_help_panel=console.SETUP_PANEL)
def overview(ctx: typer.Context) -> None:
    """Say what is enforced in this project, what waits and what was stopped. Bare `recall` runs this."""
    recall = console.opened(ctx)
    project = recall.project()
    with recall.read() as store:
        is_paused = store.is_paused(project)
        enforced = [] if is_paused else _enforced(recall, store, project)
        in_review = len(review_queue.ids(store, project))
        stopped = _stopped(store, project)
    waiting = [f"{in_review:,} for your review (`recall review`)"] if in_review else []
    waiting += map(backlog_line, backlogs(recall, project))
    agents = [runtime.title for runtime in recall.runtimes.values() if is_wired(recall, runtime)]
    sections = {
        "Project": [project.root],
        "Agents": [", ".join(agents) or "None is wired here (`recall setup`)"],
        "Enforced": enforced or ["Nothing, since Recall is paused here (`recall resume`)"],
        "Waiting": waiting or ["Nothing"],
        "Stopped": stopped,
    }
    console.details(
        ("" if number else label, line)
        for label, lines in sections.items()
        for number, line in enumerate(lines)
    )
    console.say("\n`recall --help` lists the commands.")


def _enforced(recall: Recall, store: Store, project: Project) -> list[str]:
    """Return a line of counts, and the newest rules that stop something."""
    if recall.settings.guards != "on":
        return [f"Nothing, since the guards setting is {recall.settings.guards} (`recall config`)"]
    unlisted = overruling.unlisted_ids(store, recall.settings, project)
    memories = [each for each in store.memories(Selection(project=project)) if each.id not in unlisted]
    if not memories and enforcement.has_adopted_files(store, project):
        return ["Nothing yet, since the adopted files gave no guard. Correct your agent to add a rule"]
    if not memories:
        return ["Nothing yet. Correct your agent, or run `recall adopt` for AGENTS.md and the like"]
    guarded = enforcement.enforced(store, recall.settings, memories)
    rules = [each for each in memories if each.id in guarded]
    return [
        f"{len(rules):,} of {counted(len(memories), 'memory', 'memories')} (`recall list`)",
        *(f"{rule.short_id} {_excerpt(rule.text)}" for rule in rules[:RULES_SHOWN]),
    ]


def _stopped(store: Store, project: Project) -> list[str]:
    """Return a line that counts the recent stops, and one for the latest."""
    since = clock.ago(RECENT_DAYS * 24 * 60 * 60)
    stops = [each for each in enforcement.stops(store, None, project, MOST_STOPS_COUNTED) if each.at >= since]
    if not stops:
        return [f"Nothing in the last {RECENT_DAYS} days"]
    last, at_least = stops[0], len(stops) >= MOST_STOPS_COUNTED
    count = f"{'At least ' if at_least else ''}{counted(len(stops), 'time', 'times')}"
    what = last.call or f"the end of a turn, for {last.owed}"
    return [
        f"{count} in the last {RECENT_DAYS} days (`recall guard stops`)",
        f"{clock.age(last.at)}, in {last.runtime}: {_excerpt(str(what))}",
    ]


def _excerpt(text: str) -> str:
    return shorten(one_line(text), TEXT_LENGTH)
