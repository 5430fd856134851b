"""`recall review`: proposals, conflicts, agents' requests to delete, and guards that are often overridden."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import typer

from recall_core import console
from recall_core.app import Recall
from recall_core.console import EVERYDAY_PANEL, EveryProjectFlag, JsonFlag, opened
from recall_core.errors import RecallError
from recall_core.library.change import ask_for_wording
from recall_core.memory import Memory
from recall_core.store.portable import as_json as rows_of
from recall_core.store.reader import Store
from recall_core.text import one_line, shorten

Ids = Annotated[list[str] | None, typer.Argument(show_default=False)]
AllFlag = Annotated[bool, typer.Option("--all", help="Everything that waits.")]


class _Question(NamedTuple):
    reason: str
    approving: str
    rejecting: str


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
        questions = [(each, _question(recall, each)) for each in waiting]
        rows = [
            (each.short_id, asked.approving, f"{each.text} ({asked.reason})") for each, asked in questions
        ]
        console.table(("Id", "Approving would", "Text"), rows)
        console.say("Decide with `recall review approve ID` or `recall review reject ID`.")
    else:
        console.say("Nothing waits for review.")


@review.command()
def approve(
    ctx: typer.Context, ids: Ids = None, everything: AllFlag = False, every_project: EveryProjectFlag = False
) -> None:
    """Make proposals active, let the newer of two rules win, grant requests to delete, or confirm notes."""
    _decide(opened(ctx), _chosen(opened(ctx), ids, everything, every_project), is_approved=True)


@review.command()
def reject(
    ctx: typer.Context, ids: Ids = None, everything: AllFlag = False, every_project: EveryProjectFlag = False
) -> None:
    """Turn down proposals, keep both of two rules, or keep those that an agent asked to delete."""
    _decide(opened(ctx), _chosen(opened(ctx), ids, everything, every_project), is_approved=False)


def _waiting(recall: Recall, every_project: bool) -> list[Memory]:
    with recall.read() as store:
        return store.awaiting_review(None if every_project else recall.project())


def _chosen(recall: Recall, ids: list[str] | None, everything: bool, every_project: bool) -> list[Memory]:
    recall.require_user("approve or reject memories")
    if everything == bool(ids):
        raise RecallError("Give either ids or --all. `recall review list` shows what waits.")
    if everything:
        return _waiting(recall, every_project)
    with recall.read() as store:
        return list({memory.id: memory for memory in map(store.get, ids or ())}.values())


def _decide(recall: Recall, seen: Sequence[Memory], *, is_approved: bool) -> None:
    from recall_core import curation

    decide = curation.approve if is_approved else curation.reject
    with recall.write() as transaction:
        if changed := next((memory for memory in seen if transaction.get(memory.id) != memory), None):
            raise RecallError(
                f"{changed.short_id} changed just now, so nothing was decided. Look at it again."
            )
        was_waiting = {memory.id for memory in transaction.awaiting_review(None)}
        decided = []
        for memory in (transaction.get(each.id) for each in seen):
            # One decision can settle a later one, by superseding either side of a conflict.
            if memory.id not in was_waiting or _is_waiting(transaction, memory):
                decided.append(decide(transaction, memory))
        changed_ids = dict.fromkeys(change.memory_id for change in transaction.changes)
        replaced = [each for each in transaction.with_ids(list(changed_ids)) if each.state == "superseded"]
    for memory in decided:
        guard = ", with its guard off" if memory.guard_mode == "off" else ""
        console.say(f"{memory.short_id} is {memory.state}{guard}: {shorten(memory.text, 100)}")
    for memory in replaced:
        console.say(f"It replaces {memory.short_id}: {shorten(memory.text, 100)}")
    if not decided:
        console.say("Nothing waits for review.")


def _ask_about(recall: Recall, memory: Memory) -> bool:
    """False if the user wants to stop."""
    from recall_core import curation

    question = _question(recall, memory)
    quote = memory.quote if memory.quote != memory.text else None
    console.details(
        [
            ("Text", memory.text),
            ("Fix", memory.fix),
            ("From", quote),
            ("Held because", question.reason),
        ]
    )
    choices = f"[a]pprove ({question.approving}), [r]eject ({question.rejecting}), [e]dit, [s]kip, [q]uit: "
    while True:
        answer = input(choices).strip().lower()[:1]
        if answer == "e":
            text = ask_for_wording(memory.text)
            with recall.write() as transaction:
                memory = curation.edit(transaction, transaction.get(memory.id), text, None)
            console.say(one_line(memory.text))
        elif answer in ("a", "r", "s", "q"):
            if answer in "ar":
                _decide(recall, [memory], is_approved=answer == "a")
            return answer != "q"


def _is_waiting(store: Store, memory: Memory) -> bool:
    is_asked_about = memory.deletion_requested_at or memory.is_often_overridden
    return bool(memory.state == "proposed" or is_asked_about or store.rival_of(memory))


def _question(recall: Recall, memory: Memory) -> _Question:
    """In the order in which `curation` settles them."""
    if memory.deletion_requested_at:
        return _Question("an agent asked to delete it", "delete it", "keep it")
    with recall.read() as store:
        if older := store.rival_of(memory):
            reason = f'it may conflict with the older {older.short_id}, "{older.text}"; rejecting keeps both'
            return _Question(reason, "retire the older rule", "keep both")
    if memory.is_often_overridden:
        reason = f"you have overridden its guard {memory.overrides} times; rejecting keeps the guard"
        return _Question(reason, "turn its guard off", "keep the guard")
    approving = "keep it" if memory.project_id else "keep it for all projects"
    return _Question(memory.doubt or "it was proposed", approving, "turn it down")
