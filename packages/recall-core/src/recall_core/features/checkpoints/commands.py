"""`recall checkpoint save|load|clear`."""

from typing import Annotated

import typer

from recall_core.base.text import counted
from recall_core.contexts import console
from recall_core.contexts.console import MEMORY_PANEL, JsonFlag, ProjectOption, opened
from recall_core.features.checkpoints import output, rows, storage

checkpoint = typer.Typer(
    help="Keep unfinished work for the next session in this worktree.", no_args_is_help=True
)
commands = typer.Typer()
commands.add_typer(checkpoint, name="checkpoint", rich_help_panel=MEMORY_PANEL)


@checkpoint.command()
def save(
    ctx: typer.Context,
    completed: Annotated[str, typer.Option(help="What is done.")],
    remaining: Annotated[str, typer.Option(help="What is left.")],
    blockers: Annotated[str, typer.Option(help="What is in the way.")] = "",
    notes: Annotated[str, typer.Option(help="Anything else.")] = "",
    project: ProjectOption = None,
) -> None:
    """Save where the work stands, replacing the last manual checkpoint."""

    recall = opened(ctx)
    chosen = console.chosen_project(recall, project, may_be_new=True)
    storage.save(recall, chosen, completed=completed, remaining=remaining, blockers=blockers, notes=notes)
    console.say(f"Checkpoint saved for {chosen.worktree}.")


@checkpoint.command()
def load(ctx: typer.Context, project: ProjectOption = None, as_json: JsonFlag = False) -> None:
    """Show the checkpoints: the manual one, and then the automatic ones."""
    recall = opened(ctx)
    chosen = console.chosen_project(recall, project)
    with recall.read() as store:
        found = store.checkpoints(chosen)
    if as_json:
        console.print_json(output.as_json(found, output.fields_of))
        return
    if not found:
        console.say("There is no checkpoint in this worktree. `recall checkpoint save` makes one.")
    for number, each in enumerate(found):
        if number:
            console.say("")
        console.details(output.details_of(each))


@checkpoint.command()
def clear(ctx: typer.Context, project: ProjectOption = None) -> None:
    """Remove this worktree's checkpoints, manual and automatic."""
    from recall_core.apply import apply_waiting_events

    recall = opened(ctx)
    apply_waiting_events(recall)  # or a change that is still in the journal would bring one back
    chosen = console.chosen_project(recall, project)
    with recall.write() as transaction:
        count = rows.drop(transaction, chosen)
    console.say(
        f"Removed {counted(count, 'checkpoint')}." if count else "There was no checkpoint in this worktree."
    )
