"""The record of tool calls, of what was delivered with them, and of how they turned out."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

from recall_core import journal
from recall_core.base import clock
from recall_core.base.events import BeforeTool, Outcome, ToolCall
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.records import Record
from recall_core.base.text import checksum
from recall_core.store import plugin_tables, projects
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.store.daily import Total
    from recall_core.store.writer import Transaction

#: `asked` is a question before a call that a rule wants approved; `appealed` is one about a stopped call.
Delivery = Literal["briefing", "prompt", "advice", "warned", "stopped", "asked", "appealed", "overridden"]

KEPT_SECONDS = 30 * 24 * 3600
KEPT_ROWS = 20_000
KEPT_CALLS_PER_PROJECT = 2000
#: A second copy of a journal entry follows the first within seconds, or at the next start after a crash.
KEPT_MARKS = 1000


class PastCall(Record):
    at: str
    worktree: str
    cwd: str
    call: ToolCall


def mark_applied(transaction: Transaction, name: str) -> bool:
    """Record that a journal entry is being applied. False if it has been applied before."""
    is_new = transaction.db.execute("INSERT OR IGNORE INTO applied_entries VALUES (?)", [name]).rowcount
    sql = "DELETE FROM applied_entries WHERE rowid <= (SELECT max(rowid) FROM applied_entries) - ?"
    transaction.db.execute(sql, [KEPT_MARKS])
    return bool(is_new)


def was_applied(store: Store, name: str) -> bool:
    return bool(store.query("SELECT 1 FROM applied_entries WHERE name = ?", [name]))


def record(transaction: Transaction, entry: journal.Entry) -> list[str]:
    """Record an entry's tool call and deliveries. Returns the ids of the rules that the user overrode."""
    event = entry.event
    if not (entry.deliveries or entry.sent_bytes or isinstance(event, BeforeTool | Outcome)):
        return []
    place = {"at": entry.at, "project_id": projects.register(transaction, entry.project).id}
    if entry.sent_bytes:
        _add_to_day(transaction, entry.at, place["project_id"], "hook bytes", entry.sent_bytes)
    if isinstance(event, BeforeTool) and (event.call.command or event.call.files):
        call = json.dumps(event.call, default=Record.as_dict)
        row = {"worktree": entry.project.worktree, "cwd": event.cwd, "call": call}
        transaction.db.table("tool_calls").insert(place | row)
    overridden = _resolve(transaction, event, entry.at) if isinstance(event, Outcome) else []
    mark = mark_of(event.call) if isinstance(event, BeforeTool) else None
    known = {each.id for each in transaction.with_ids([memory_id for memory_id, _ in entry.deliveries])}
    for memory_id, how in (each for each in entry.deliveries if each[0] in known):
        add_to_tally(transaction, memory_id, how, entry.at)
        if how == "stopped":
            _add_to_day(transaction, entry.at, place["project_id"], "stopped")
        if how == "overridden":
            _add_to_day(transaction, entry.at, place["project_id"], "overridden")
            overridden.append(memory_id)
        if how != "briefing":  # each session would add a hundred rows that say little
            delivery = {
                "memory_id": memory_id,
                "runtime": entry.runtime,
                "session": event.session,
                "how": how,
            }
            # Without a mark, a stopped call cannot be taken for a later one that ran.
            transaction.db.table("deliveries").insert(
                place | delivery | {"call_mark": None if how == "stopped" else mark}
            )
    return overridden


def mark_failed(transaction: Transaction, outcome: Outcome, at: str) -> None:
    """Record as failed a call whose output shows a failure, though its host reported none."""
    for row in _set_outcome(transaction, outcome, was=outcome.status, now="failed"):
        add_to_tally(transaction, row["memory_id"], outcome.status, at, -1)
        add_to_tally(transaction, row["memory_id"], "failed", at)


def tallies(store: Store, memory_ids: Sequence[str]) -> dict[str, dict[str, int]]:
    """Count, for each memory, its deliveries of each kind and the outcomes of those calls."""
    found: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for row in tally_rows(store, memory_ids):
        found[row["memory_id"]][row["name"]] = row["count"]
    return found


def deliveries_of(store: Store, memory_id: str, limit: int) -> list[dict[str, Any]]:
    """Return a memory's latest deliveries. Briefings are not among them, since they are only counted."""
    return store.query(
        "SELECT * FROM deliveries WHERE memory_id = ? ORDER BY seq DESC LIMIT ?", [memory_id, limit]
    )


def totals(store: Store, project: Project | None) -> dict[str, int]:
    """Sum each tally over a project's memories and the universal ones, or over all memories."""
    sql = (
        "SELECT name, sum(count) AS total FROM tallies CROSS JOIN memories ON id = memory_id "
        "WHERE ?1 OR project_id IS NULL OR project_id = ?2 GROUP BY name"
    )
    rows = store.query(sql, [project is None, project and store.project_id(project)])
    return defaultdict(int, {row["name"]: row["total"] for row in rows})


def pass_on_tallies(transaction: Transaction, older: Memory, newer: Memory) -> None:
    for row in tally_rows(transaction, [older.id]):
        delete_tally(transaction, older.id, row["name"])
        add_to_tally(transaction, newer.id, row["name"], row["last_at"], row["count"])


def past_calls(store: Store, project: Project) -> Iterator[PastCall]:
    """Yield a project's recorded tool calls, oldest first."""
    sql = "SELECT * FROM tool_calls WHERE project_id = ? ORDER BY seq"
    for row in store.query(sql, [store.project_id(project)]):
        yield PastCall.from_dict(row | {"call": journal.parse_tool_call(json.loads(row["call"]))})


def call_at(store: Store, at: str) -> ToolCall | None:
    rows = store.query("SELECT call FROM tool_calls WHERE at = ? LIMIT 1", [at])
    return journal.parse_tool_call(json.loads(rows[0]["call"])) if rows else None


def times_of_objections(store: Store, project: Project) -> set[str]:
    """Return the time of each of a project's calls that a rule stopped, asked about or warned of."""
    sql = "SELECT at FROM deliveries WHERE project_id = ? AND how NOT IN ('prompt', 'advice')"
    return {row["at"] for row in store.query(sql, [store.project_id(project)])}


def forget(transaction: Transaction, project: Project | None, *, with_memories: bool = False) -> None:
    """Delete all that core and plugins have recorded in a project, or in every one."""
    plugin_tables.tell(transaction, "on_forget", project=project, with_memories=with_memories)
    scope = [project is None, project and transaction.project_id(project)]
    for table in ("tool_calls", "deliveries", "daily_totals"):
        transaction.db.execute(f"DELETE FROM {table} WHERE ? OR project_id = ?", scope)


def forget_commands(transaction: Transaction, commands: Sequence[str]) -> None:
    sql = "DELETE FROM tool_calls WHERE json_extract(call, '$.command') IN (SELECT value FROM json_each(?))"
    transaction.db.execute(sql, [json.dumps(commands)])


def prune(transaction: Transaction) -> dict[str, int]:
    """Delete old events, plugins' too, and return how many of each kind went."""
    numbered = (
        "SELECT seq, row_number() OVER (PARTITION BY project_id ORDER BY seq DESC) AS n FROM tool_calls"
    )
    surplus = transaction.db.execute(
        f"DELETE FROM tool_calls WHERE seq IN (SELECT seq FROM ({numbered}) WHERE n > ?)",
        [KEPT_CALLS_PER_PROJECT],
    ).rowcount
    return {
        "tool calls": surplus + keep_recent(transaction, "tool_calls", KEPT_ROWS),
        "deliveries": keep_recent(transaction, "deliveries", KEPT_ROWS),
        **plugin_tables.prune(transaction),
    }


def keep_recent(transaction: Transaction, table: str, max_rows: int) -> int:
    """Delete the rows that are older than `KEPT_SECONDS` or beyond `max_rows`, and return how many.

    The cap also catches rows that only seem recent because the clock was wrong.
    """
    old = transaction.db.execute(f"DELETE FROM {table} WHERE at < ?", [clock.ago(KEPT_SECONDS)]).rowcount
    newest = f"SELECT rowid FROM {table} ORDER BY rowid DESC LIMIT {max_rows}"
    return old + transaction.db.execute(f"DELETE FROM {table} WHERE rowid NOT IN ({newest})").rowcount


def mark_of(call: ToolCall) -> str:
    """Return a checksum that identifies a call: of its id, or of its content if the host gives no id."""
    return checksum(call.id or repr((call.name, call.command, [file.path for file in call.files])))


def _resolve(transaction: Transaction, outcome: Outcome, at: str) -> list[str]:
    """Note how a call ended beside its deliveries. Returns the ids of the rules that it overrode."""
    overridden = []
    for row in _set_outcome(transaction, outcome, was=None, now=outcome.status):
        add_to_tally(transaction, row["memory_id"], outcome.status, at)
        if row["how"] == "appealed" and outcome.status != "interrupted":  # it ran, so the user said yes
            add_to_tally(transaction, row["memory_id"], "overridden", at)
            _add_to_day(transaction, at, row["project_id"], "overridden")
            overridden.append(row["memory_id"])
    return overridden


def _set_outcome(
    transaction: Transaction, outcome: Outcome, was: str | None, now: str
) -> list[dict[str, Any]]:
    """Change the outcome of a call's deliveries, and return those that were changed."""
    # The index of unresolved deliveries is used only if its NULL is spelled out.
    condition = f"session = ? AND call_mark = ? AND outcome {'= ?' if was else 'IS NULL'}"
    values = [outcome.session, mark_of(outcome.call), *filter(None, [was])]
    rows = transaction.query(f"SELECT * FROM deliveries WHERE {condition}", values)
    if rows:
        transaction.db.execute(f"UPDATE deliveries SET outcome = ? WHERE {condition}", [now, *values])
    return rows


def _add_to_day(transaction: Transaction, at: str, project_id: str, name: Total, count: int = 1) -> None:
    from recall_core.store import daily  # hooks import this module, and never count

    daily.add(transaction, at, project_id, name, count)


def tally_rows(store: Store, memory_ids: Sequence[str]) -> list[dict[str, Any]]:
    sql = "SELECT * FROM tallies WHERE memory_id IN (SELECT value FROM json_each(?))"
    return store.query(sql, [json.dumps(memory_ids)])


def delete_tally(transaction: Transaction, memory_id: str, name: str) -> None:
    transaction.ids_to_weigh.add(memory_id)
    transaction.db.execute("DELETE FROM tallies WHERE (memory_id, name) = (?, ?)", [memory_id, name])


def add_to_tally(transaction: Transaction, memory_id: str, name: str, at: str, count: int = 1) -> None:
    if name != "briefing":  # it is no evidence, and comes by the hundred
        transaction.ids_to_weigh.add(memory_id)
    transaction.db.execute(
        "INSERT INTO tallies VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT (memory_id, name) DO UPDATE SET count = count + ?3, last_at = max(last_at, ?4)",
        [memory_id, name, count, at],
    )
