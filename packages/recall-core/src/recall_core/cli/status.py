"""What Recall is doing: `status`, `log` and `flush`."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from recall_core import journal
from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import Checkpoint
from recall_core.base.project import Project
from recall_core.base.runtime import Runtime
from recall_core.contexts import console
from recall_core.contexts.console import SETUP_PANEL, JsonFlag, opened
from recall_core.hosts.installer import target_for
from recall_core.memories import overruling
from recall_core.store import review_queue
from recall_core.store.reader import Selection

_BACKLOG_FIELDS = {"subject": str, "count": int, "detail": str, "command": str}

commands = typer.Typer()


@commands.command(rich_help_panel=SETUP_PANEL)
def status(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Show this project's state at a glance."""
    recall = opened(ctx)
    project = recall.project()
    with recall.read() as store:
        checkpoint = store.checkpoint(project)
        unlisted = overruling.unlisted_ids(store, recall.settings, project)
        facts: dict[str, Any] = {
            "project": project.root,
            "project_id": store.project_id(project),
            "paused": store.is_paused(project),
            "active": store.count(Selection(project=project)) - len(unlisted),
            "awaiting_review": len(review_queue.memories(store, project)),
            "checkpoint_at": checkpoint and checkpoint.updated_at,
            "checkpoint_automatic": checkpoint and checkpoint.automatic,
            "journal": len(journal.due(recall.home)),
            "home": str(recall.home.path),
            "store": str(recall.home.database),
            "hosts": [host_status(recall, runtime) for runtime in recall.runtimes.values()],
        }
    facts["backlogs"] = backlogs(recall, project)
    if as_json:
        console.print_json(facts)
        return
    console.details(
        [
            ("Project", project.root + (" (paused; `recall resume` turns it on)" if facts["paused"] else "")),
            ("Memories", f"{facts['active']:,} active"),
            ("Review", f"{facts['awaiting_review']:,} waiting" if facts["awaiting_review"] else None),
            *((each["subject"].capitalize(), backlog_line(each)) for each in facts["backlogs"]),
            ("Checkpoint", checkpoint and _checkpoint_line(checkpoint)),
            ("Journal", f"{facts['journal']:,} to apply" if facts["journal"] else None),
            *((host["title"], _host_line(host)) for host in facts["hosts"]),
            ("Home", facts["home"]),
            ("Store", facts["store"] if recall.home.database.parent != recall.home.path else None),
        ]
    )


@commands.command(rich_help_panel=SETUP_PANEL)
def log(
    ctx: typer.Context,
    limit: Annotated[int, typer.Option("--limit", "-l", min=1, help="How many of the latest lines.")] = 30,
    as_json: JsonFlag = False,
) -> None:
    """Show what was learned in the background, and what failed."""
    lines = opened(ctx).log.lines()[-limit:]
    if as_json:
        console.print_json([line.as_dict() for line in lines])
    elif lines:
        rows = [(clock.readable(line.at), line.level, line.source, line.message) for line in lines]
        console.table(("When", "Level", "Source", "Message"), rows)
    else:
        console.say("The log is empty.")


@commands.command(rich_help_panel=SETUP_PANEL)
def flush(ctx: typer.Context) -> None:
    """Wait until all background work is done."""
    from recall_core import apply

    apply.flush(opened(ctx))


def backlogs(recall: Recall, project: Project) -> list[dict[str, Any]]:
    """Return the work that plugins have waiting in a project."""
    found = []
    for plugin, rows in recall.plugins.ask_for_many("list_backlogs", Mapping, project=project, recall=recall):  # type: ignore[type-abstract]
        with recall.plugins.isolated(plugin, "list_backlogs"):
            found += [{name: kind(row[name]) for name, kind in _BACKLOG_FIELDS.items()} for row in rows]
    return found


def backlog_line(backlog: Mapping[str, Any]) -> str:
    return f"{backlog['detail']} (`{backlog['command']}`)"


def host_status(recall: Recall, runtime: Runtime) -> dict[str, Any]:
    """Describe one host. `wired` is None if it has no installer or its files cannot be read."""
    try:
        installer = runtime.installer()
        is_wired = installer and bool(installer.hook_commands(target_for(recall, runtime)))
    except RecallError:
        is_wired = None
    return {
        "name": runtime.name,
        "title": runtime.title,
        "wired": is_wired,
        "last_call": recall.log.last_call(runtime.name),
    }


def _checkpoint_line(checkpoint: Checkpoint) -> str:
    how = "saved automatically" if checkpoint.automatic else "saved"
    return f"{how} {clock.age(checkpoint.updated_at)}"


def _host_line(host: dict[str, Any]) -> str:
    wiring = {
        True: "wired",
        False: f"not wired here (`recall {host['name']} setup`)",
        None: "see `recall doctor`",
    }
    called = f"last called {clock.age(host['last_call'])}" if host["last_call"] else "has never called"
    return f"{wiring[host['wired']]}; {called}"
