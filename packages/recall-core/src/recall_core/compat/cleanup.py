"""`recall cleanup test-pollution`: claude-recall's tests once wrote to the real database, which imports."""

import re

import typer

from recall_core.base.memory import Memory
from recall_core.base.text import shorten
from recall_core.contexts import console
from recall_core.contexts.console import MEMORY_PANEL, DryRunFlag, opened
from recall_core.memories import curation
from recall_core.memories.enforcement import is_guarded
from recall_core.store import listings
from recall_core.store.reader import Store

# The whole text must match: "Test preference 2 before each release" is somebody's rule.
_FIXTURE = r"(?i)((session )?test preference \d+(-\d+)?|test memory content|memory with complex metadata)\.?"

cleanup = typer.Typer(no_args_is_help=True, help="Delete what was never meant to be remembered.")
commands = typer.Typer()
commands.add_typer(cleanup, name="cleanup", rich_help_panel=MEMORY_PANEL)


@cleanup.command("test-pollution")
def delete_leftovers(ctx: typer.Context, dry_run: DryRunFlag = False) -> None:
    """Delete test fixtures such as "Test preference 1775766122953", in every project. It can be undone."""
    recall = opened(ctx)
    console.require_plugin(recall, "library")
    if dry_run:
        with recall.read() as store:
            found = _leftovers(store)
    else:
        recall.require_user("delete memories")
        with recall.write() as transaction:
            found = [curation.delete(transaction, memory, "user") for memory in _leftovers(transaction)]
    for memory in found:
        text = shorten(memory.text, 100)
        undo = f"(undo: recall restore {memory.short_id})"
        console.say(f"Would delete {memory.short_id}: {text}" if dry_run else f"Deleted: {text} {undo}")
    if not found:
        console.say("No memory is a test's leftover.")


def _leftovers(store: Store) -> list[Memory]:
    """Return the memories that read like test fixtures, unless repeated, restored or enforced."""
    candidates = listings.containing(store, ["test ", "memory with "])
    fixtures = [memory for memory in candidates if re.fullmatch(_FIXTURE, memory.text)]
    return [
        memory
        for memory in fixtures
        if not (is_guarded(store, memory) or memory.guards or (memory.trusted and memory.times_taught > 1))
        and all(step.action != "restored" for step in store.history(memory.id))
    ]
