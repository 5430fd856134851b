"""Finding sessions by a query and filters, as they were typed."""

import os
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from recall_core import Project, RecallError
from recall_history import search
from recall_history.asking import periods
from recall_history.asking.answers import Excerpt, Summary, excerpt_of, summary_of
from recall_history.asking.periods import Mention, Period
from recall_history.asking.reach import Asker
from recall_history.query import has_subject
from recall_history.records import Session
from recall_history.search import Filters, Hit

#: A question that is no older may be the one that is being answered.
_OPEN_QUESTION = timedelta(minutes=15)
_PROMPT_LENGTH = 240
_CUT_SHORT = (
    "The search stopped early, since the quoted words are common, so it may have missed sessions. "
    "Add a rarer word or a period."
)


class Match(Summary):
    hit: Excerpt | None


@dataclass(frozen=True)
class Found:
    sessions: list[Match]
    #: How the query was read, or why there are no sessions.
    remark: str = ""
    #: More sessions may match, but the search gave up looking for a quoted phrase.
    is_cut_short: bool = False

    @property
    def note(self) -> str:
        """All that is to be said beside the sessions."""
        return f"{self.remark} {_CUT_SHORT}".strip() if self.is_cut_short else self.remark


def find(asker: Asker, project: Project | None, query: str, typed: Mapping[str, str], limit: int) -> Found:
    """Return the sessions that match best or, if the query is about nothing but a time, the latest.

    `typed` may have `since`, `until`, `agent` and `file`. A period in the query narrows it too.
    """
    now = datetime.now(UTC).astimezone().replace(tzinfo=None)
    period = periods.between(typed.get("since", ""), typed.get("until", ""), now)
    filters = Filters(
        projects=asker.projects(project),
        since=period.start,
        until=period.end,
        host=_host(asker, typed.get("agent", "")),
        file=_path(typed.get("file", "")),
    )
    if reason := asker.why_empty():
        return Found([], reason)
    if mention := periods.mentioned_in(query, now):
        return _with_period(asker, query, mention, filters, limit)
    asks_for_an_account = query.lstrip().lower().startswith("what") and not has_subject(query)
    if asks_for_an_account or not query.strip():
        return Found(_latest(asker, filters, limit))
    return _best(asker, query, filters, limit)


def _with_period(asker: Asker, query: str, mention: Mention, filters: Filters, limit: int) -> Found:
    """Look in the period that a query names, and beyond it if that finds nothing or may not be meant."""
    start, end = mention.period.within(Period(filters.since, filters.until))
    narrowed, when = replace(filters, since=start, until=end), _described(mention.period)
    if not has_subject(mention.rest):
        latest = _latest(asker, narrowed, limit)
        return Found(latest, f"{'Sessions' if latest else 'No session is'} from {when}.")
    inside = _best(asker, mention.rest, narrowed, limit)
    if len(inside.sessions) == limit or (inside.sessions and not mention.is_doubtful):
        return replace(inside, remark=f"Only matches from {when}.")
    others = replace(filters, without=[match["id"] for match in inside.sessions])
    room = limit - len(inside.sessions)
    outside = _best(asker, query, others, room)
    if not outside.sessions:
        outside = _best(asker, mention.rest, others, room)
    remark = ""
    if inside.sessions:
        remark = f"Matches from {when} come first."
    elif outside.sessions:
        remark = f"Nothing from {when} matches; these are from other times."
    return Found(inside.sessions + outside.sessions, remark, inside.is_cut_short or outside.is_cut_short)


def _best(asker: Asker, query: str, filters: Filters, limit: int) -> Found:
    """Search for sessions. The one that is asking has the query's very words, so it goes last."""
    found = search.search(asker.db, query, filters, limit + 1)
    hits: list[Hit] = found
    if asker.is_agent:
        at_hand = asker.sessions_at_hand()
        shown = hits[: max(limit, 2)]
        hits = sorted(shown, key=lambda hit: hit.session.id in at_hand or _is_open_question(asker.db, hit))
    sessions: list[Match] = [
        {
            **summary_of(asker.db, hit.session, search.changed_paths(asker.db, hit.session)),
            "hit": excerpt_of(hit.entry, hit.excerpt, hit.highlights),
        }
        for hit in hits[:limit]
    ]
    return Found(sessions, is_cut_short=found.is_cut_short and len(sessions) < limit)


def _is_open_question(db: sqlite3.Connection, hit: Hit) -> bool:
    """True if the hit is a session's last prompt, and a question of a moment ago.

    Not every host tells its MCP server which session is asking.
    """
    entry = hit.entry
    if entry.kind != "user" or "?" not in entry.text or datetime.now(UTC) - entry.at > _OPEN_QUESTION:
        return False
    later = search.entries_around(db, hit.session, entry.number + 1, 0, hit.session.entries)
    return all(each.kind != "user" for each in later)


def _latest(asker: Asker, filters: Filters, limit: int) -> list[Match]:
    return [_within(asker.db, session, filters) for session in search.recent(asker.db, filters, limit)]


def _within(db: sqlite3.Connection, session: Session, filters: Filters) -> Match:
    """Describe a session by what it did in the period. One that is resumed for days has many subjects."""
    since, until = filters.period
    if since <= session.started.timestamp() and session.ended.timestamp() < until:
        return {**summary_of(db, session, search.changed_paths(db, session)), "hit": None}
    every = search.entries_around(db, session, 1, 0, session.entries)
    entries = [entry for entry in every if since <= entry.at.timestamp() < until]
    paths = sorted({entry.text for entry in entries if entry.kind == "change"})
    first = next((entry for entry in entries if entry.kind == "user"), next(iter(entries), None))
    hit = excerpt_of(first, _start_of(first.text), ()) if first else None
    return {**summary_of(db, session, paths), "hit": hit}


def _start_of(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _PROMPT_LENGTH else f"{line[:_PROMPT_LENGTH]}…"


def _host(asker: Asker, typed: str) -> str | None:
    """Return the host that a name or its start means. Its adapter need no longer be installed."""
    if not (name := "-".join(typed.lower().split())):
        return None
    stored = (host for [host] in asker.db.execute("SELECT DISTINCT host FROM sessions"))
    hosts: Sequence[str] = sorted({*asker.recall.runtimes, *stored})
    meant = [name] if name in hosts else [host for host in hosts if host.startswith(name)]
    if len(meant) != 1:
        raise RecallError(f"agent cannot be {typed[:60]!r}. Use one of: {', '.join(hosts)}.")
    return meant[0]


def _path(typed: str) -> str | None:
    path = os.path.expanduser(typed.strip().replace("\0", ""))
    names_one_place = path.rstrip("/") == "." or path.startswith("..") or os.path.isabs(path)
    return os.path.abspath(path) if names_one_place else path or None


def _described(period: Period) -> str:
    first = period.start and f"{period.start:%a %Y-%m-%d}"
    last = period.end and f"{period.end - timedelta(seconds=1):%a %Y-%m-%d}"
    if first and last:
        return first if first == last else f"{first} to {last}"
    return f"{first} on" if first else f"{last} or earlier"
