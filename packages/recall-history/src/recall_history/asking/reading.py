"""Reading one session."""

import os
import shlex
from collections.abc import Sequence
from typing import TypedDict

from recall_core import RecallError
from recall_history import search
from recall_history.asking.answers import Summary, local, short_id, summary_of
from recall_history.asking.reach import Asker
from recall_history.records import Entry, Kind, Session

#: How many entries are shown at a time, and how many of them come before the one that was asked for.
PAGE_LENGTH = 30
LEAD_IN = 5
_CANDIDATES_NAMED = 5


class Line(TypedDict):
    entry: int
    kind: Kind
    at: str
    text: str
    outcome: str
    error: str


class Page(Summary):
    entries: list[Line]
    #: What to read around for the part before and the part after, if there is one.
    earlier: int | None
    later: int | None
    #: The shell command that resumes it, or else "" and the reason.
    resume: str
    not_resumable: str


def session_named(asker: Asker, name: str) -> Session:
    """Return the session whose id starts so, with or without `HOST:` before it. Raises `RecallError`."""
    filters = search.Filters(projects=asker.projects(None if asker.may_see_all else asker.recall.project()))
    if reason := asker.why_empty():
        raise RecallError(reason)
    found = search.named(asker.db, name.strip(), filters)
    if not found:
        where = "The history" if asker.may_see_all else "This project's history"
        raise RecallError(f"{where} has no session whose id starts with {name[:60]!r}.")
    if found[1:]:
        names = ", ".join(repr(short_id(asker.db, session)) for session in found[:_CANDIDATES_NAMED])
        raise RecallError(f"{len(found):,} sessions start with {name[:60]!r}. Give more of the id: {names}.")
    return found[0]


def check_entry(session: Session, number: int) -> None:
    """Raise `RecallError` unless the session has an entry of that number."""
    if not 1 <= number <= session.entries:
        raise RecallError(f"That session has no such entry. Its entries are 1 to {session.entries}.")


def page_of(asker: Asker, session: Session, around: int | None, *, is_whole: bool = False) -> Page:
    """Return the part of a session that is around an entry, or else its start, or the whole of it."""
    if around is not None:
        check_entry(session, around)
    first = 1 if is_whole else max(1, (around or 1) - LEAD_IN)
    last = session.entries if is_whole else min(first + PAGE_LENGTH - 1, session.entries)
    entries = search.entries_around(asker.db, session, first, 0, last - first)
    resume, not_resumable = _resumption(asker, session)
    return {
        **summary_of(asker.db, session, search.changed_paths(asker.db, session)),
        "entries": lines_of(entries),
        "earlier": max(1, first - PAGE_LENGTH + LEAD_IN) if first > 1 else None,
        "later": min(last + 1 + LEAD_IN, session.entries) if last < session.entries else None,
        "resume": resume,
        "not_resumable": not_resumable,
    }


def lines_of(entries: Sequence[Entry]) -> list[Line]:
    return [
        {
            "entry": entry.number,
            "kind": entry.kind,
            "at": local(entry.at),
            "text": entry.text,
            "outcome": entry.outcome,
            "error": entry.error,
        }
        for entry in entries
    ]


def _resumption(asker: Asker, session: Session) -> tuple[str, str]:
    """Return the command that resumes a session, or else why there is none."""
    if not (runtime := asker.recall.runtimes.get(session.host)):
        return "", f"No adapter for {session.host} is installed."
    if not (words := runtime.resume_command(session.id)):
        return "", f"{runtime.title} has no command for that."
    if all(runtime.session_id(path) != session.id for path, _ in runtime.list_sessions(asker.recall.environ)):
        return "", f"Its transcript is gone from {runtime.title}."
    if not os.path.isdir(session.folder):
        return "", f"Its folder is gone. Make it again, and there run: {shlex.join(words)}"
    return f"{shlex.join(['cd', session.folder])} && {shlex.join(words)}", ""
