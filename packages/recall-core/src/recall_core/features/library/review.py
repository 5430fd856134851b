"""`recall review`: proposals, conflicts, agents' requests to delete, and held or often overridden guards."""

from collections.abc import Sequence
from typing import Annotated

import typer

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.memory import Memory
from recall_core.base.text import counted
from recall_core.contexts import console
from recall_core.contexts.console import EVERYDAY_PANEL, EveryProjectFlag, JsonFlag, opened
from recall_core.features.library.change import ask_for_wording, require_decider, reword
from recall_core.memories import deciding
from recall_core.memories import review as queue
from recall_core.store import review_queue
from recall_core.store.portable import as_json as rows_of

Ids = Annotated[list[str] | None, typer.Argument(show_default=False)]
AllFlag = Annotated[bool, typer.Option("--all", help="Everything that waits.")]

review = typer.Typer()
commands = typer.Typer()
commands.add_typer(review, name="review", rich_help_panel=EVERYDAY_PANEL)


@review.callback(invoke_without_command=True)
def go_through(
    ctx: typer.Context, every_project: EveryProjectFlag = False, as_json: JsonFlag = False
) -> None:
    """Go through what waits for your approval."""
    if ctx.invoked_subcommand:
        return
    recall = opened(ctx)
    waiting = _waiting(recall, every_project)
    if as_json or recall.agent or not waiting:
        list_waiting(ctx, every_project, as_json)
        return
    for position, memory in enumerate(waiting):
        try:
            console.say(f"\n{position + 1} of {len(waiting)}")
            if not _ask_about(recall, memory):
                return
        except EOFError:
            console.say("\n")
            list_waiting(ctx, every_project)
            return


@review.command("list")
def list_waiting(
    ctx: typer.Context, every_project: EveryProjectFlag = False, as_json: JsonFlag = False
) -> None:
    """List what waits, without asking."""
    recall = opened(ctx)
    waiting = _waiting(recall, every_project)
    if as_json:
        with recall.read() as store:
            console.print_json(rows_of(store, waiting))
    elif waiting:
        with recall.read() as store:
            questions = [(each, queue.question_about(store, each)) for each in waiting]
        rows = [(each.short_id, asked.approving, queue.describe(each, asked)) for each, asked in questions]
        console.table(("Id", "Approving would", "Text"), rows)
        console.say("Decide with `recall review approve ID` or `recall review reject ID`.")
    else:
        console.say("Nothing waits for review.")


@review.command()
def approve(
    ctx: typer.Context, ids: Ids = None, everything: AllFlag = False, every_project: EveryProjectFlag = False
) -> None:
    """Make proposals active, let the newer of two rules win, grant requests to delete, or confirm notes."""
    recall = opened(ctx)
    chosen = _chosen(recall, ids, everything, every_project)
    with recall.read() as store:
        # --all must not turn on a guard that would have stopped ordinary work, which the user has not seen.
        with_guards = [each for each in chosen if everything and each.waiting_guards]
        held = {each.id for each in with_guards if queue.question_about(store, each).examples}
    if len(held) < len(chosen) or not chosen:
        _decide(recall, [memory for memory in chosen if memory.id not in held], is_approved=True)
    if held:
        console.say(
            f"Left waiting: {counted(len(held), 'rule')} whose guards would have stopped ordinary work. "
            "See the examples in `recall review`, or approve each by its id."
        )


@review.command()
def reject(
    ctx: typer.Context, ids: Ids = None, everything: AllFlag = False, every_project: EveryProjectFlag = False
) -> None:
    """Turn down proposals, keep both of two rules, or keep those that an agent asked to delete."""
    _decide(opened(ctx), _chosen(opened(ctx), ids, everything, every_project), is_approved=False)


@commands.command(hidden=True, rich_help_panel=EVERYDAY_PANEL)
def keep(ctx: typer.Context, ids: Ids = None) -> None:
    """Put memories in force as your own, or keep them there. You can also type this to your agent."""
    _keep_or_drop(opened(ctx), "keep", ids)


@commands.command(hidden=True, rich_help_panel=EVERYDAY_PANEL)
def drop(ctx: typer.Context, ids: Ids = None) -> None:
    """Take memories out of force, and bring back what they just replaced. `recall keep` undoes it."""
    _keep_or_drop(opened(ctx), "drop", ids)


def _keep_or_drop(recall: Recall, verb: str, ids: list[str] | None) -> None:
    require_decider(recall, "keep or drop memories")
    if not ids:
        raise RecallError(
            f"In a terminal, give an id: `recall {verb} ID`. `recall review list` shows what waits."
        )
    with recall.write() as transaction:
        lines = deciding.carry_out(transaction, verb, queue.named(transaction, ids))
    for line in lines:
        console.say(line)


def _waiting(recall: Recall, every_project: bool) -> list[Memory]:
    with recall.read() as store:
        return review_queue.memories(store, None if every_project else recall.project(), with_quiet=True)


def _chosen(recall: Recall, ids: list[str] | None, everything: bool, every_project: bool) -> list[Memory]:
    require_decider(recall, "approve or reject memories")
    if everything == bool(ids):
        raise RecallError("Give either ids or --all. `recall review list` shows what waits.")
    if everything:
        return _waiting(recall, every_project)
    with recall.read() as store:
        return queue.named(store, ids or ())


def _decide(recall: Recall, seen: Sequence[Memory], *, is_approved: bool) -> None:
    for line in queue.decide(recall, seen, is_approved=is_approved).lines():
        console.say(line)


def _ask_about(recall: Recall, memory: Memory) -> bool:
    """Show one entry and carry out the user's answer. Returns False if the user wants to stop."""
    with recall.read() as store:
        question = queue.question_about(store, memory)
    quote = memory.quote if memory.quote != memory.text else None
    console.details(
        [
            ("Text", memory.text),
            ("Scope", memory.scope or None),
            ("Fix", memory.fix),
            ("Fact", memory.triple),
            ("Source", memory.source),
            ("From", quote),
            ("Held because", question.reason),
            *(("Would have stopped", each) for each in question.examples),
        ]
    )
    choices = f"[a]pprove ({question.approving}), [r]eject ({question.rejecting}), [e]dit, [s]kip, [q]uit: "
    while True:
        answer = input(choices).strip().lower()[:1]
        if answer == "e":
            memory = reword(recall, memory.id, ask_for_wording(memory.text))
            with recall.read() as store:
                if not queue.is_waiting(store, memory):  # the new words have settled the question
                    return True
        elif answer in ("a", "r", "s", "q"):
            if answer in "ar":
                _decide(recall, [memory], is_approved=answer == "a")
            return answer != "q"
