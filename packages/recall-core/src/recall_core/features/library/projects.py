"""`recall project`: the projects that the store knows."""

import os
from typing import Annotated

import typer

from recall_core.base import clock
from recall_core.base.home import Home
from recall_core.base.text import counted
from recall_core.contexts import console
from recall_core.contexts.console import MEMORY_PANEL, DryRunFlag, JsonFlag, opened
from recall_core.features.library import registry, regrouping
from recall_core.features.library.registry import Entry
from recall_core.features.library.regrouping import Name
from recall_core.store import projects

project = typer.Typer(
    no_args_is_help=True,
    help="Show, split and merge projects, and tidy their list.",
)
project.add_typer(regrouping.commands)
commands = typer.Typer()
commands.add_typer(project, name="project", rich_help_panel=MEMORY_PANEL)


@project.command()
def show(ctx: typer.Context, name: Name = None, as_json: JsonFlag = False) -> None:
    """Show a project, and what it is recognised by."""
    recall = opened(ctx)
    chosen = console.chosen_project(recall, name)
    with recall.read() as store:
        entry = registry.entry_of(recall.home, store, chosen) or Entry(id=None, root=chosen.root)
    if as_json:
        console.print_json(entry.as_dict())
        return
    remotes = [each for each in (*chosen.aliases, *chosen.hints) if each.startswith(("remote:", "pin:"))]
    console.details(
        [
            ("Project", os.path.basename(entry.root) or entry.root),
            ("Id", entry.id or "none until something is stored, or `recall project register`"),
            ("Root", entry.root),
            ("Known by", ", ".join(each.replace(":", " ", 1) for each in remotes)),
            ("Memories", f"{entry.active:,} active, of {entry.memories:,}"),
            ("Last used", entry.last_used_at and clock.age(entry.last_used_at)),
            ("State", entry.id and _state(entry)),
        ]
    )


@project.command("list")
def list_projects(
    ctx: typer.Context,
    everything: Annotated[bool, typer.Option("--all", help="Also the unregistered ones.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the projects, the last used first."""
    recall = opened(ctx)
    with recall.read() as store:
        known, here = registry.entries(recall.home, store), store.project_id(recall.project())
    shown = [entry for entry in known if everything or entry.registered]
    if as_json:
        console.print_json([entry.as_dict() for entry in shown])
        return
    rows = [
        (
            entry.id,
            f"{entry.active:,}",
            clock.age(entry.last_used_at) if entry.last_used_at else "-",
            _state(entry),
            f"{entry.root} (here)" if entry.id == here else entry.root,
        )
        for entry in shown
    ]
    if rows:
        console.table(("Id", "Active", "Last used", "State", "Root"), rows)
    else:
        console.say("No project is listed. One is added when something is stored for it.")
    if len(known) > len(shown):
        console.say(f"{len(known) - len(shown):,} unregistered; --all shows them.")


@project.command()
def register(ctx: typer.Context, name: Name = None) -> None:
    """Put a project on the list, and record where it is now. Using Recall there does the same."""
    recall = opened(ctx)
    recall.require_user("register projects")
    chosen = console.chosen_project(recall, name)
    with recall.write() as transaction:
        # A project that was found by name comes from the store, so there is nothing to update.
        known = None if chosen == recall.project() or chosen.git_dir else projects.find(transaction, chosen)
        stored = known or projects.register(transaction, chosen)
    registry.register(recall.home, stored.id)
    console.say(f"Registered {stored.root} as {stored.id}.")


@project.command()
def unregister(ctx: typer.Context, name: Name = None) -> None:
    """Take a project off the list until it is next used. Its memories stay in force."""
    recall = opened(ctx)
    recall.require_user("unregister projects")
    chosen = console.chosen_project(recall, name)
    with recall.read() as store:
        entry = registry.entry_of(recall.home, store, chosen)
    if entry is None or not entry.registered:
        console.say(f"{chosen.root} is not registered.")
        return
    _unregister(recall.home, entry)
    if not entry.paused:
        console.say("Recall still works there; `recall pause` in that folder turns it off.")


@project.command()
def clean(ctx: typer.Context, dry_run: DryRunFlag = False) -> None:
    """Unregister the projects whose folder is gone. Their memories are kept for a later clone."""
    recall = opened(ctx)
    if not dry_run:
        recall.require_user("unregister projects")
    with recall.read() as store:
        gone = [entry for entry in registry.entries(recall.home, store) if entry.registered and entry.gone]
    for entry in gone:
        if dry_run:
            console.say(f"Would unregister {_root_and_kept_memories(entry)}")
        else:
            _unregister(recall.home, entry)
    if not gone:
        console.say("No listed project has lost its folder.")


def _unregister(home: Home, entry: Entry) -> None:
    registry.unregister(home, entry)
    console.say(f"Unregistered {_root_and_kept_memories(entry)} (undo: recall project register {entry.id})")


def _root_and_kept_memories(entry: Entry) -> str:
    kept = counted(entry.memories, "memory", "memories")
    return f"{entry.root}, keeping its {kept}" if entry.memories else entry.root


def _state(entry: Entry) -> str:
    states = {
        "paused": entry.paused,
        "folder gone": entry.gone,
        "unregistered": not entry.registered,
        "awaits its repository": entry.waiting,
    }
    return ", ".join(name for name, holds in states.items() if holds) or "on"
