"""`recall project split` and `recall project merge`."""

import os
from collections.abc import Sequence
from functools import cache
from typing import Annotated

import typer

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.project import Project, home_folder, locate
from recall_core.base.sessions import SessionState
from recall_core.contexts import console
from recall_core.contexts.console import DryRunFlag, opened
from recall_core.features.library.home_repository import left_behind
from recall_core.memories import splitting
from recall_core.memories.splitting import Share
from recall_core.store import checkouts, projects, separation, taught_in
from recall_core.store.projects import StoredProject
from recall_core.store.reader import Store

Name = Annotated[
    str | None, typer.Argument(metavar="[ID]", help="An id, path or folder name. Without it, this project.")
]

commands = typer.Typer()


@commands.command()
def split(
    ctx: typer.Context,
    name: Name = None,
    here: Annotated[
        list[str] | None,
        typer.Option("--here", metavar="MEMORY", help="Give this memory to the current folder. Repeatable."),
    ] = None,
    dry_run: DryRunFlag = False,
) -> None:
    """Make each checkout a project of its own, with the memories that were taught in it."""
    recall = opened(ctx)
    if not dry_run:
        recall.require_user("split projects")
    # Without a name it is not settled first, which could split it on less evidence than there is here.
    chosen = recall.project() if name is None else console.chosen_project(recall, name)
    transcripts = _transcripts(recall)  # before the write lock, since there may be thousands
    with recall.write() as transaction:
        stored = projects.find(transaction, chosen) if name else _meant(recall, transaction, here or ())
        shares = _plan(recall, transaction, stored, transcripts, here or ()) if stored else []
        if stored and shares[1:] and not dry_run:
            splitting.carry_out(transaction, stored, shares)
        if stored and not dry_run:
            taught_in.mark_unknown(transaction, stored.id)
    if len(shares) < 2:
        console.say(
            f"Nothing to split: no memory of {stored.root if stored else chosen.root} is known to be from "
            "another folder, and it has no other checkout. `--here MEMORY` gives one to this folder."
        )
        return
    console.say(f"{'Would split' if dry_run else 'Split'} into {len(shares)} projects:")
    for share in shares:
        console.say(f"  {splitting.described(share)}")


@commands.command()
def merge(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(metavar="ID", help="The other project's id, path or folder name.")],
) -> None:
    """Join another project that has the same remote to this one. Conflicting rules wait in review."""
    recall = opened(ctx)
    recall.require_user("merge projects")
    named = console.chosen_project(recall, name)
    with recall.write() as transaction:
        own, other = projects.register(transaction, recall.project()), projects.find(transaction, named)
        if other is None:
            raise RecallError(
                f"Nothing is stored for {named.root}. `recall project list` shows the projects."
            )
        if other.id != own.id:
            _require_shared_remote(transaction, recall.project(), other)
            projects.merge(transaction, other, into=own)
    console.say(f"{own.root} and {named.root} are one project.")


def _require_shared_remote(store: Store, current: Project, other: StoredProject) -> None:
    """Refuse a merge that the next hook would undo."""
    theirs = checkouts.on_disk(store, other.id, [other.root]) or [projects.as_project(store, other)]
    if not any(current.remotes & each.remotes for each in theirs):
        raise RecallError(
            f"{current.root} and {other.root} share no remote, so nothing was changed. Give them the same "
            "one first, or pin both with `project_id`."
        )


def _meant(recall: Recall, store: Store, here: Sequence[str]) -> StoredProject | None:
    """Return the project to split when none is named: that of `--here`, this one, or the home folder's."""
    stored = projects.find(store, recall.project())
    if here:
        return projects.with_id(store, store.get(here[0]).project_id) or stored
    if stored and len(checkouts.names(store, stored.id)) > 1:
        return stored
    return left_behind(store, recall.project(), recall.environ) or stored


def _plan(
    recall: Recall, store: Store, stored: StoredProject, transcripts: dict[str, str], here: Sequence[str]
) -> list[Share]:
    home, place = home_folder(recall.environ), cache(lambda folder: locate(folder, None, recall.environ))
    current = place(recall.project().worktree)
    own = checkouts.on_disk(
        store, stored.id, [stored.root, current.root, *checkouts.worktrees_used(store, stored.id)]
    )
    is_home = any(each.root == home for each in own)
    folders = _folders_of_sessions(recall, store, stored, transcripts, is_home=is_home)
    sessions = {key: place(folder) for key, folder in folders.items() if os.path.isdir(folder)}
    own = checkouts.on_disk(store, stored.id, [each.root for each in (*own, *sessions.values())])
    if not own:
        return []
    chosen = {_own_memory(store, stored, each): current for each in here}
    claimed = [each for each in sessions.values() if is_home and each.root.startswith(home + os.sep)]
    roots = {each.root for each in own}
    others = {each.root: each for each in (*claimed, *chosen.values()) if each.root not in roots}
    shares = splitting.plan(store, stored, [[each] for each in own], sessions, list(others.values()), chosen)
    return [share for share in shares if share.is_checkout or share.taught]


def _own_memory(store: Store, stored: StoredProject, given: str) -> str:
    memory = store.get(given)
    if memory.project_id != stored.id:
        raise RecallError(f"{memory.short_id} is not a memory of {stored.root}, so nothing was changed.")
    return memory.id


def _folders_of_sessions(
    recall: Recall, store: Store, stored: StoredProject, transcripts: dict[str, str], *, is_home: bool
) -> dict[str, str]:
    """Return where each session that taught a memory began: by its scratch, its transcript or the store."""
    recorded = taught_in.folders_of_sessions(store, stored.id, is_home=is_home)
    sessions = {(each.runtime, each.session): each for each in separation.own_memories(store, stored.id)}
    found = {}
    for (runtime, session), memory in sessions.items():
        if runtime and session:
            key = taught_in.session_of(memory)
            # A transcript's name usually ends with its session's id.
            named = (folder for stem, folder in transcripts.items() if stem.endswith(session))
            folder = SessionState(recall.home, runtime, session).get("folder") or next(
                named, recorded.get(key)
            )
            if isinstance(folder, str):
                found[key] = folder
    return found


def _transcripts(recall: Recall) -> dict[str, str]:
    """Return the folder of each of the hosts' transcripts, by its path without the ending."""
    found: dict[str, str] = {}
    for runtime in recall.runtimes.values():
        with recall.plugins.isolated(runtime.name, "list_transcripts"):
            listed = runtime.list_transcripts(recall.environ)
            found |= {os.path.splitext(path)[0]: folder for path, folder in listed if os.path.isabs(folder)}
    return found
