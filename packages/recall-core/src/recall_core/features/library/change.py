"""The commands that change memories, and `pause` and `resume`."""

import contextlib
import json
import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.explanation import GuardSummary
from recall_core.base.memory import SCOPE_FIELDS, Draft, Memory, MemoryType
from recall_core.base.text import counted, one_line, shorten
from recall_core.contexts import console
from recall_core.contexts.background import defer_from_command
from recall_core.contexts.console import EVERYDAY_PANEL, MEMORY_PANEL, EveryProjectFlag, JsonFlag, opened
from recall_core.journal.jobs import COMPARE, DERIVE, Job
from recall_core.memories import curation, enforcement, review, scopes
from recall_core.store import activity, projects
from recall_core.store.reader import Selection, Store

commands = typer.Typer()

FolderOption = Annotated[str | None, typer.Option(help="It holds only in this folder.")]
BranchOption = Annotated[str | None, typer.Option(help="It holds only on this branch, as main or release/*.")]
UntilOption = Annotated[
    str | None, typer.Option(metavar="DAY", help="Its last day, as 2026-12-20 or Friday.")
]


@commands.command(rich_help_panel=EVERYDAY_PANEL)
def store(
    ctx: typer.Context,
    text: str,
    type: Annotated[MemoryType, typer.Option("--type", "-t", help="Decides its priority.")] = "preference",
    universal: Annotated[bool, typer.Option("--global", help="For all your projects.")] = False,
    folder: FolderOption = None,
    branch: BranchOption = None,
    until: UntilOption = None,
    confidence: Annotated[
        float | None, typer.Option("--confidence", "-c", help="From 0 to 1. Only kept, in its metadata.")
    ] = None,
    metadata: Annotated[
        str | None, typer.Option("--metadata", "-m", metavar="JSON", help="An object to keep with it.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Remember a rule or a fact, as written."""
    recall = opened(ctx)
    kept = _metadata(metadata, confidence)
    draft = Draft(text=text, type=type, origin="user", universal=universal, metadata=kept)
    result = recall.remember(draft.replace(folder=_from_root(recall, folder), branch=branch, until=until))
    if result.memory is None:
        raise RecallError(f"Not stored. {result.reason}")
    memory = result.memory
    if result.redacted:
        console.warn("A credential was left out.")
    if as_json:
        console.print_json(
            {"action": result.action, "id": memory.id, "text": memory.text, "state": memory.state}
            | {
                "superseded": [older.id for older in result.superseded],
                "conflicts_with": memory.conflicts_with,
            }
            | {name: getattr(memory, name) for name in SCOPE_FIELDS}
            | {"enforcement": (summary := _summary(recall, memory)) and summary.as_data()}
        )
    elif result.action == "proposed":
        console.say(f"Proposed {memory.short_id}, because {result.reason}. It waits in `recall review`.")
        if recall.agent:
            console.say(f"The user can approve it by typing `recall keep {memory.short_id}`.")
    else:
        verb = "Already known as" if result.action == "reinforced" else "Stored"
        console.say(f"{verb} {memory.short_id}: {shorten(memory.text, 200)}")
        if summary := _summary(recall, memory):
            console.say(str(summary))
        if memory.scope:
            _say_scope(memory)
        _say_effects(
            result.superseded, has_conflict=bool(memory.conflicts_with) and result.action != "reinforced"
        )
    if result.action in ("created", "superseded") and memory.trusted:
        _ask_model_about(recall, memory)


@commands.command(rich_help_panel=MEMORY_PANEL)
def edit(
    ctx: typer.Context,
    id: str,
    text: Annotated[str | None, typer.Argument(help="The new wording. Without it, you are asked.")] = None,
    type: Annotated[MemoryType | None, typer.Option("--type", "-t", help="The new type.")] = None,
    folder: FolderOption = None,
    branch: BranchOption = None,
    until: UntilOption = None,
    no_folder: Annotated[bool, typer.Option("--no-folder", help="It holds in every folder.")] = False,
    no_branch: Annotated[bool, typer.Option("--no-branch", help="It holds on every branch.")] = False,
    no_until: Annotated[bool, typer.Option("--no-until", help="It has no last day.")] = False,
    universal: Annotated[
        bool | None, typer.Option("--global/--here", help="Move it to all your projects, or to this one.")
    ] = None,
) -> None:
    """Reword a memory, or change its type or scope. Its history keeps what it was."""
    recall = opened(ctx)
    recall.require_user("edit memories")
    scope = {
        **_limit("folder", _from_root(recall, folder), no_folder),
        **_limit("branch", branch, no_branch),
        **_limit("until", until, no_until),
    }
    if text is None and type is None and universal is None and not scope:
        if not sys.stdin.isatty():
            raise RecallError(f'Give the new wording, as in `recall edit {id} "..."`, --type or a scope.')
        with recall.read() as reader:
            text = ask_for_wording(reader.get(id).text)
    reword(recall, id, text, type, scope, universal)


@commands.command(rich_help_panel=EVERYDAY_PANEL)
def delete(
    ctx: typer.Context,
    ids: Annotated[list[str] | None, typer.Argument()] = None,
    for_good: Annotated[
        bool, typer.Option("--purge", help="Erase for good, with earlier wordings and every copy.")
    ] = False,
    texts: Annotated[
        list[str] | None,
        typer.Option(
            "--text", metavar="WORDS", help="With --purge: erase this everywhere. - reads it unseen."
        ),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With --text: do not ask.")] = False,
) -> None:
    """Stop using memories. `recall restore` brings them back."""
    from recall_core.features.library.purge import purge

    recall = opened(ctx)
    require_decider(recall, "delete memories")
    if texts and not for_good:
        raise typer.BadParameter("it erases for good, so it needs --purge", param_hint="--text")
    if not (ids or texts):
        raise typer.BadParameter("give a memory's id, or --purge --text WORDS", param_hint="IDS")
    if for_good:
        purge(recall, ids or (), texts or (), asks=not yes)
        return
    with recall.write() as transaction:
        deleted = [curation.delete(transaction, transaction.get(each), "user") for each in ids or ()]
        replaced = [older for memory in deleted for older in transaction.superseded_by(memory)]
    for memory in deleted:
        console.say(f"Deleted: {shorten(memory.text, 100)} (undo: recall restore {memory.short_id})")
    for older in replaced:
        console.say(
            f"It had replaced: {shorten(older.text, 100)} (bring it back: recall restore {older.short_id})"
        )


@commands.command(rich_help_panel=MEMORY_PANEL)
def restore(ctx: typer.Context, ids: list[str]) -> None:
    """Bring back memories that were deleted, rejected, superseded or demoted."""
    recall = opened(ctx)
    recall.require_user("restore memories")
    with recall.write() as transaction:
        restored = [curation.restore(transaction, transaction.get(each)) for each in ids]
        rivals = list(map(transaction.rival_of, restored))
    for memory, rival in zip(restored, rivals, strict=True):
        console.say(f"{memory.short_id} is {memory.state} again: {shorten(memory.text, 100)}")
        if rival:
            console.say(f"It may conflict with {rival.short_id}: {shorten(rival.text, 100)}")
            console.say("It wins where they differ, until you decide in `recall review`.")
        elif memory.conflicts_with:
            console.say("It may conflict with another rule: see `recall review`.")


@commands.command(rich_help_panel=MEMORY_PANEL)
def clear(
    ctx: typer.Context,
    type: Annotated[MemoryType | None, typer.Option("--type", "-t", help="Only this type.")] = None,
    every_project: EveryProjectFlag = False,
    force: Annotated[bool, typer.Option("--force", help="Do not ask.")] = False,
) -> None:
    """Remove this project's memories, after a backup. Universal ones go only with --global."""
    from recall_core.store import backups

    recall = opened(ctx)
    recall.require_user("clear memories")
    project = None if every_project else recall.project()
    scope = f"of {project.root}" if project else "of every project"

    def chosen(store: Store) -> list[Memory]:
        found = store.memories(Selection(project=project, state=None, type=type))
        return [memory for memory in found if every_project or memory.project_id]

    with recall.read() as store:
        for _, lines in recall.plugins.ask_for_many(
            "warn_of_clear", str, memories=chosen(store), store=store
        ):
            for line in lines:
                console.warn(line)
    if not force and not console.confirm(f"Remove all {type + ' ' if type else ''}memories {scope}?"):
        raise RecallError("Nothing was removed. Answer yes, or pass --force.")
    with recall.write() as transaction:
        doomed = chosen(transaction)
        backup = backups.before_clear(recall.home, doomed) if doomed else None
        curation.erase(transaction, doomed)
        if type is None:
            activity.forget(transaction, project, with_memories=True)
    console.say(f"Removed {counted(len(doomed), 'memory', 'memories')} {scope}.")
    if backup:
        console.say(f"Undo: recall import {shlex.quote(str(backup))}")


@commands.command(rich_help_panel=MEMORY_PANEL)
def pause(ctx: typer.Context) -> None:
    """Stop learning and delivering in this project."""
    console.say(f"Paused in {_set_paused(ctx, True)}. `recall resume` turns it on again.")


@commands.command(rich_help_panel=MEMORY_PANEL)
def resume(ctx: typer.Context) -> None:
    """Learn and deliver in this project again."""
    console.say(f"Recall is on in {_set_paused(ctx, False)}.")


def reword(
    recall: Recall,
    memory_id: str,
    text: str | None,
    type: MemoryType | None = None,
    scope: Mapping[str, str | None] | None = None,
    universal: bool | None = None,
) -> Memory:
    """Edit a memory, and say what that did to it and to other rules."""
    with recall.write() as transaction:
        before = transaction.get(memory_id)
        if universal is not None:
            project_id = None if universal else projects.register(transaction, recall.project()).id
            scope = {**(scope or {}), "project_id": project_id}
        memory = curation.edit(transaction, before, text, type, scope)
        superseded = review.superseded_in(transaction)
    console.say(f"{memory.short_id} now reads: {one_line(memory.text)}")
    if summary := _summary(recall, memory):
        console.say(str(summary))
    if memory.scope or not memory.has_scope_of(before):
        _say_scope(memory)
    _say_effects(superseded, has_conflict=memory.state == "active" and bool(memory.conflicts_with))
    if memory.state == "active" and memory.text != before.text:
        _ask_model_about(recall, memory)
    return memory


def require_decider(recall: Recall, action: str) -> None:
    """Like `Recall.require_user`, for an action that the user can also take without leaving the agent."""
    try:
        recall.require_user(action)
    except RecallError as error:
        typed = "`recall keep ID` or `recall drop ID`"
        raise RecallError(f"{error} They can also type {typed} to you, as a whole message.") from None


def ask_for_wording(current: str) -> str:
    """Let the user edit the text in place where the terminal allows it. An empty answer keeps it."""
    with contextlib.ExitStack() as undo:
        if sys.platform != "win32":
            with contextlib.suppress(ImportError):
                import readline

                readline.set_startup_hook(lambda: readline.insert_text(one_line(current)))
                undo.callback(readline.set_startup_hook)
        answer = input("Text: ").strip()
    return current if answer in ("", one_line(current)) else answer


def _summary(recall: Recall, memory: Memory) -> GuardSummary | None:
    with recall.read() as reader:
        return enforcement.summaries(reader, recall.settings, [memory]).get(memory.id)


def _say_scope(memory: Memory) -> None:
    if memory.has_expired:
        console.say(f"Its last day, {memory.until}, has passed, so it is neither sent nor enforced.")
    else:
        where = "its project" if memory.project_id else "all projects"
        console.say(f"It holds for {where}{f', only {memory.scope}' if memory.scope else ''}.")


def _limit(name: str, value: str | None, is_cleared: bool) -> dict[str, str | None]:
    """Return the field of a scope that a pair of options sets, if they set it."""
    if is_cleared and value:
        raise RecallError(f"Give only one of --{name} and --no-{name}.")
    if value is None and not is_cleared:
        return {}
    return {name: scopes.checked(name, value or "", clock.today())}


def _from_root(recall: Recall, folder: str | None) -> str | None:
    """Return a folder that was given as `.`, `./web`, `../web` or in full, as seen from the root."""
    if not folder or not (os.path.isabs(folder) or folder.replace(os.sep, "/").split("/")[0] in (".", "..")):
        return folder
    worktree = recall.project().worktree
    path = Path(os.path.realpath(os.path.join(recall.folder, folder)))
    if Path(worktree) not in path.parents:
        raise RecallError(f"{folder} is not a folder inside {worktree}. Give one such as apps/web.")
    return f"./{path.relative_to(worktree).as_posix()}"


def _say_effects(superseded: Sequence[Memory], *, has_conflict: bool) -> None:
    for older in superseded:
        console.say(f"It replaces: {shorten(older.text, 100)} (undo: recall restore {older.short_id})")
    if has_conflict:
        console.say("It may conflict with another rule. Both are kept until you decide in `recall review`.")


def _ask_model_about(recall: Recall, memory: Memory) -> None:
    """Have a model, if there is one, compare a rule with its neighbours and write its guards."""

    comparison = Job(task=COMPARE, data={"memory": memory.id})
    defer_from_command(recall, recall.project(), comparison, Job(task=DERIVE))


def _metadata(given: str | None, confidence: float | None) -> dict[str, Any]:
    try:
        metadata = {} if given is None else json.loads(given)
    except (ValueError, RecursionError):
        metadata = None
    if not isinstance(metadata, dict):
        raise RecallError("""Not stored. The metadata must be a JSON object, such as '{"topic": "ci"}'.""")
    if confidence is None:
        return metadata
    if not 0 <= confidence <= 1:
        raise RecallError(f"Not stored. The confidence cannot be {confidence:g}. Give a number from 0 to 1.")
    return metadata | {"confidence": confidence}


def _set_paused(ctx: typer.Context, paused: bool) -> str:
    recall = opened(ctx)
    recall.require_user("pause or resume Recall")
    project = recall.project()
    with recall.write() as transaction:
        transaction.set_paused(project, paused)
    return project.root
