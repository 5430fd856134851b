"""`recall history index`, `off` and `forget`."""

import json
import sqlite3
import sys
from typing import Annotated

import typer

from recall_core import Recall, RecallError, as_text
from recall_history import database, search, switch
from recall_history.asking.commands import JsonFlag
from recall_history.indexing import forgetting, projects
from recall_history.records import Session

commands = typer.Typer()


@commands.command()
def index(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Turn the history on, and index what is new in every agent's transcripts."""
    from recall_history.indexing.runs import index_all  # It imports redaction and the shell's parser.

    recall: Recall = ctx.obj
    recall.require_user("turn on the history of their conversations")
    home = recall.home.path
    was_on = switch.is_on(home)
    with database.opened(home / switch.FILE_NAME, write=True) as db:
        switch.off_mark(home).unlink(missing_ok=True)
        indexer, expired = index_all(recall, db)
        [[total]] = db.execute("SELECT count(*) FROM sessions")
    if as_json:
        counts = {"sessions": len(indexer.sessions), "entries": indexer.entries, "expired": expired}
        print(json.dumps(counts | {"total_sessions": total, "skipped": dict(indexer.skipped)}, indent=2))
        return
    added = f"Indexed {_counted(indexer.entries, 'entry', 'entries')} of {_counted(len(indexer.sessions))}."
    print(f"{added if indexer.entries else 'Nothing is new.'} The history has {_counted(total)}.")
    for reason, count in indexer.skipped.items():
        print(f"Transcripts that {reason}: {count:,}.")
    if expired:
        print(f"Erased {_counted(expired)} older than {switch.DAYS.name}.")
    if not was_on:
        print("From now on it follows each turn. `recall history off` stops that.")


@commands.command()
def off(ctx: typer.Context) -> None:
    """Stop indexing. What the history has stays searchable."""
    recall: Recall = ctx.obj
    recall.require_user("turn off the history")
    if not switch.exists(recall.home.path):
        print("The history has never been on.")
        return
    switch.off_mark(recall.home.path).touch(mode=0o600)
    print("The history is off. `recall history forget --all` erases what it has.")


@commands.command()
def forget(
    ctx: typer.Context,
    session: Annotated[str | None, typer.Argument(help="A session's id, or its start.")] = None,
    project: Annotated[bool, typer.Option("--project", help="Every session of this project.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Every session of every project.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "--force", help="Do not ask at a terminal.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Erase sessions from the history for good. A new index does not bring them back."""
    recall: Recall = ctx.obj
    recall.require_user("erase the history")
    if [session is not None, project, everything].count(True) != 1:
        raise RecallError("Name one session, or give either --project or --all.")
    if not switch.exists(recall.home.path):
        if session is not None:
            raise RecallError("The history has never been on, so it has no session to forget.")
        print(
            "The history has never been on, and `recall history index` would still read these sessions. "
            "`recall pause` keeps a project out.",
            file=sys.stderr,
        )
        count = 0
    elif session is not None:
        with forgetting.changing(recall.home.path) as db:
            count = forgetting.forget_sessions(db, [_only_session(db, session)])
    else:
        count = _forget_project(recall, is_every=everything, asks=not yes and sys.stdin.isatty())
    print(
        json.dumps({"forgotten": count})
        if as_json
        else f"Forgot {_counted(count)}. The hosts' own transcripts stay."
    )


def _forget_project(recall: Recall, *, is_every: bool, asks: bool) -> int:
    whose = "every project" if is_every else as_text(recall.project().name)
    if asks and not typer.confirm(f"Erase the history of {whose}? It cannot be undone.", err=True):
        raise RecallError("Nothing was erased. Answer yes, or pass --yes.")
    project_id = None
    if not is_every:
        with recall.write() as transaction:
            project_id = transaction.register_project(recall.project())
    with forgetting.changing(recall.home.path) as db, recall.read() as store:
        projects.settle(db, store)
        return forgetting.forget_project(db, project_id)


def _only_session(db: sqlite3.Connection, name: str) -> Session:
    found = search.named(db, name, search.Filters())
    if not found:
        raise RecallError(f"The history has no session {name!r}. `recall history --global` lists them.")
    if found[1:]:
        raise RecallError(
            f"{len(found):,} sessions start with {name!r}, so nothing was erased. Give more of the id."
        )
    return found[0]


def _counted(count: int, singular: str = "session", plural: str = "sessions") -> str:
    return f"{count:,} {singular if count == 1 else plural}"
