"""The tables `derived` and `lookup`: data worked out from each active memory, and the keys that find it."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.records import Record
from recall_core.base.text import checksum
from recall_core.store.reader import Store, memory_from

if TYPE_CHECKING:
    from recall_core.store.writer import Transaction

#: No derivation has this version, so a row that has it is worked out again.
OUTDATED = 0
#: Likewise, and its model's answer is from another store and has yet to be checked.
ARRIVED = -2

_JOINED = "derived CROSS JOIN memories ON seq = memory_seq"
_LISTED = "(SELECT value FROM json_each(?))"
_OF_IDS = f"memory_seq IN (SELECT seq FROM memories WHERE id IN {_LISTED})"
_IN_SCOPE = "(project_id = ? OR project_id IS NULL)"


class Derived(Record):
    """An active memory, with the data of one kind that was worked out from it."""

    memory: Memory
    number: int = 0
    #: Plain JSON.
    data: Any
    is_from_model: bool


class Row(NamedTuple):  # quicker to make than a Record, and an import makes two for each memory
    """A memory in any state, with the bookkeeping of its derived data."""

    memory: Memory
    number: int
    #: None if nothing is stored for it.
    version: int | None
    #: The `source_of` the memory when the data was worked out.
    source: str | None
    #: A model's answer about that text, as plain JSON.
    from_model: Any
    awaits_model: bool
    keys: Sequence[str]


def source_of(memory: Memory) -> str:
    """Return a checksum of all that data is derived from. Stores hold it, so it must not change."""
    return checksum(repr((memory.text, memory.fix, memory.type == "solution", memory.trusted, memory.guards)))


def look_up(
    store: Store, kind: str, project: Project, keys: Collection[str], *, per_key: int, limit: int
) -> tuple[dict[int, Any], Counter[str]]:
    """Find the memories that have the most and the rarest of the keys.

    Returns their data by number, and how many memories have each key. Only the newest `per_key` of a key are
    read, so the cost does not grow with the store.
    """
    newest = (
        "SELECT json_group_array(memory_seq) FROM (SELECT memory_seq FROM lookup "
        "WHERE kind = ?1 AND project_id = {} AND lookup.key = wanted.value ORDER BY memory_seq DESC LIMIT ?4)"
    )
    own, universal = newest.format("?2"), newest.format("''")
    sql = f"SELECT value, ({own}) AS own, ({universal}) AS universal FROM json_each(?3) AS wanted"
    sharing: Counter[str] = Counter()
    scores: dict[int, float] = {}
    wanted = json.dumps(list(keys), ensure_ascii=False)  # escaped, half a pair would come back as bad UTF-8
    for row in store.query(sql, [kind, store.project_id(project), wanted, per_key]):
        if not row["own"] == row["universal"] == "[]":
            found = json.loads(row["own"]) + json.loads(row["universal"])
            sharing[row["value"]] = min(len(found), per_key)
            scores |= {seq: scores.get(seq, 0) + len(found) ** -0.5 for seq in found}
    return data_of(store, kind, sorted(scores, key=lambda seq: (-scores[seq], -seq))[:limit]), sharing


def with_grade(key: str, grade: int) -> str:
    """Return a key as it is stored for `graded`. A grade is one digit."""
    return f"{key}\t{grade}"


def graded(
    store: Store, kind: str, project: Project, keys: Collection[str], per_key: int
) -> dict[str, dict[int, int]]:
    """Map each key that some memories have to their grades, by number. A key without a grade has 0.

    Only `per_key` are read, the highest grades and then the newest, so the cost does not grow with the store.
    """
    # Each match comes back as one number, ten times its `memory_seq` plus its grade.
    best = (
        "SELECT json_group_array(memory_seq * 10 + substr(found, length(wanted.value) + 2)) FROM ("
        "SELECT memory_seq, lookup.key AS found FROM lookup WHERE kind = ?1 AND project_id = {} "
        "AND lookup.key BETWEEN wanted.value AND wanted.value || char(9) || '9' "
        "ORDER BY lookup.key DESC, memory_seq DESC LIMIT ?4)"
    )
    own, universal = best.format("?2"), best.format("''")
    sql = f"SELECT value, ({own}) AS own, ({universal}) AS universal FROM json_each(?3) AS wanted"
    wanted = json.dumps(list(keys), ensure_ascii=False)
    return {
        row["value"]: dict(divmod(each, 10) for each in json.loads(row["own"]) + json.loads(row["universal"]))
        for row in store.query(sql, [kind, store.project_id(project), wanted, per_key])
        if not row["own"] == row["universal"] == "[]"
    }


def data_of(store: Store, kind: str, numbers: Sequence[int]) -> dict[int, Any]:
    sql = f"SELECT memory_seq, data FROM derived WHERE kind = ? AND memory_seq IN {_LISTED}"
    rows = store.query(sql, [kind, json.dumps(numbers)]) if numbers else []
    return {row["memory_seq"]: json.loads(row["data"]) for row in rows}


def has_any_key(store: Store, kind: str, keys: Sequence[str]) -> bool:
    """True if one of the keys finds a memory in any project."""
    projects = "SELECT id FROM projects UNION ALL SELECT ''"  # named, so that the index serves
    sql = f"SELECT 1 FROM lookup WHERE kind = ? AND project_id IN ({projects}) AND key IN {_LISTED} LIMIT 1"
    return bool(store.query(sql, [kind, json.dumps(keys)]))


def with_numbers(store: Store, kind: str, numbers: Collection[int]) -> list[Derived]:
    """Return the data of the memories that `look_up` found, newest first."""
    return _read(store, kind, f"memory_seq IN {_LISTED}", [json.dumps(list(numbers))]) if numbers else []


def with_scopes(store: Store, kind: str, numbers: Collection[int]) -> list[Derived]:
    """Like `with_numbers`, but leave out the memories that are known to have no folder, branch or date."""
    if not (numbers and store.has_scopes()):
        return with_numbers(store, kind, numbers)
    condition = f"memory_seq IN {_LISTED} AND coalesce(folder, branch, until) IS NOT NULL"
    return _read(store, kind, condition, [json.dumps(list(numbers))])


def with_ids(store: Store, kind: str, memory_ids: Iterable[str]) -> dict[str, Derived]:
    """Return the data of these memories by id, newest first, leaving out what is empty."""
    found = _read(store, kind, f"data != '[]' AND {_OF_IDS}", [json.dumps(list(memory_ids))])
    return {each.memory.id: each for each in found}


def stored_data(store: Store, kind: str, memory_id: str) -> Any:
    """Return a memory's data even if it is out of date, or None."""
    sql = "SELECT data FROM derived WHERE kind = ? AND memory_seq = (SELECT seq FROM memories WHERE id = ?)"
    return next((json.loads(row["data"]) for row in store.query(sql, [kind, memory_id])), None)


def in_project(store: Store, kind: str, project: Project | None) -> list[Derived]:
    """Return the data in a project, or in all, newest first, leaving out what is empty."""
    scope, parameters = (_IN_SCOPE, [store.project_id(project)]) if project else ("1", [])
    return _read(store, kind, f"data != '[]' AND {scope}", parameters)


def can_be_looked_up(store: Store, memory: Memory) -> bool:
    """True if some key finds the memory, and no model has said that nothing should."""
    sql = (
        "SELECT from_model FROM derived WHERE kind IN (SELECT value FROM json_each(?)) AND keys != '[]' "
        "AND memory_seq = (SELECT seq FROM memories WHERE id = ?)"
    )
    rows = store.query(sql, [json.dumps(_kinds(store)), memory.id])
    return any(not row["from_model"] or any(json.loads(row["from_model"]).values()) for row in rows)


def awaiting_model(store: Store, kind: str, project: Project, limit: int = -1) -> list[Memory]:
    """Return the newest memories in a project that no model has been asked about."""
    sql = f"SELECT memories.* FROM {_JOINED} WHERE kind = ? AND awaits_model AND {_IN_SCOPE}"
    rows = store.query(f"{sql} ORDER BY memory_seq DESC LIMIT ?", [kind, store.project_id(project), limit])
    return [memory_from(row) for row in rows]


def any_awaits_model(store: Store, project: Project) -> bool:
    sql = f"SELECT 1 FROM {_JOINED} WHERE awaits_model AND {_IN_SCOPE} LIMIT 1"
    return bool(store.query(sql, [store.project_id(project)]))


def awaiting_among(store: Store, memory_ids: Iterable[str]) -> list[Memory]:
    """Return those of these memories that wait for a model, for any kind of data."""
    sql = f"SELECT memories.* FROM {_JOINED} WHERE kind IN {_LISTED} AND {_OF_IDS} AND awaits_model"
    rows = store.query(
        f"{sql} GROUP BY memory_seq", [json.dumps(_kinds(store)), json.dumps(list(memory_ids))]
    )
    return [memory_from(row) for row in rows]


def every_memory_id(store: Store) -> list[str]:
    """Return the id of every memory, in any state, newest first."""
    return [row["id"] for row in store.query("SELECT id FROM memories ORDER BY seq DESC")]


def ids_from_older_version(store: Store, kind: str, version: int, limit: int) -> list[str]:
    """Return the ids of the newest memories whose data is not empty and was derived by an older version."""
    sql = f"SELECT id FROM {_JOINED} WHERE kind = ? AND version BETWEEN 1 AND ? AND data != '[]'"
    return [row["id"] for row in store.query(f"{sql} ORDER BY seq DESC LIMIT ?", [kind, version - 1, limit])]


def rows_of(store: Store, kind: str, memory_ids: Sequence[str]) -> list[Row]:
    """Return a row for each of these memories that still exists."""
    sql = (
        "SELECT memories.*, version, derived.source AS derived_from, from_model, awaits_model, keys "
        "FROM json_each(?) CROSS JOIN memories ON memories.id = value "
        "LEFT JOIN derived ON kind = ? AND memory_seq = seq"
    )
    return [
        Row(
            memory=memory_from(row),
            number=row["seq"],
            version=row["version"],
            source=row["derived_from"],
            from_model=row["from_model"] and json.loads(row["from_model"]),
            awaits_model=bool(row["awaits_model"]),
            keys=json.loads(row["keys"]) if row["keys"] else (),
        )
        for row in store.query(sql, [json.dumps(memory_ids), kind])
    ]


def replace(transaction: Transaction, kind: str, old: Sequence[Row], new: Sequence[tuple[Row, Any]]) -> None:
    """Delete the `old` rows with their keys, and store each `new` row with its data and keys."""
    transaction.ids_to_weigh.update(row.memory.id for row in old)
    run = transaction.db.conn.executemany
    run("DELETE FROM lookup WHERE (kind, project_id, key, memory_seq) = (?, ?, ?, ?)", _keys(kind, old))
    stored = [(kind, row.number) for row in old if row.version is not None]
    run("DELETE FROM derived WHERE (kind, memory_seq) = (?, ?)", stored)
    run("INSERT INTO derived VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (_columns(kind, *each) for each in new))
    run("INSERT OR IGNORE INTO lookup VALUES (?, ?, ?, ?)", _keys(kind, [row for row, _ in new]))


def keep_answer(transaction: Transaction, kind: str, memory: Memory, answer: Any) -> None:
    """Store a model's answer, unless the memory has been reworded since the model was asked."""
    transaction.db.execute(
        f"UPDATE derived SET version = {OUTDATED}, awaits_model = 0, from_model = ? "
        f"WHERE kind = ? AND source = ? AND {_OF_IDS}",
        [json.dumps(answer) if answer else None, kind, source_of(memory), json.dumps([memory.id])],
    )


def keep_arrived_answer(transaction: Transaction, kind: str, memory: Memory, answer: Any) -> None:
    """Store what a model said in another store. The rest of the row is worked out as the transaction ends."""
    transaction.db.execute(
        f"INSERT INTO derived SELECT ?1, seq, {ARRIVED}, ?2, '[]', ?3, 0, '[]' FROM memories WHERE id = ?4 "
        f"ON CONFLICT (kind, memory_seq) DO UPDATE SET version = {ARRIVED}, source = ?2, data = '[]', "
        "from_model = ?3, awaits_model = 0",
        [kind, source_of(memory), json.dumps(answer) if answer else None, memory.id],
    )


def delete(transaction: Transaction, memory_ids: Sequence[str]) -> None:
    """Delete the rows of every kind for these memories."""
    if not memory_ids:
        return
    for table in ("derived", "lookup"):
        transaction.db.execute(f"DELETE FROM {table} WHERE {_OF_IDS}", [json.dumps(memory_ids)])


def copy_of(store: Store, memory_ids: Sequence[str]) -> list[dict[str, Any]]:
    """Return the rows of every kind for these memories, for `put_back`."""
    sql = f"SELECT * FROM derived WHERE kind IN {_LISTED} AND {_OF_IDS}"
    return store.query(sql, [json.dumps(_kinds(store)), json.dumps(memory_ids)])


def put_back(transaction: Transaction, rows: Iterable[Mapping[str, Any]]) -> None:
    """Restore models' answers. The rest of each row is worked out again as the transaction ends."""
    transaction.db.conn.executemany(
        f"INSERT INTO derived VALUES (:kind, :memory_seq, {OUTDATED}, :source, :data, :from_model, "
        f":awaits_model, '[]') ON CONFLICT (kind, memory_seq) DO UPDATE SET version = {OUTDATED}, "
        "source = :source, data = :data, from_model = :from_model, awaits_model = :awaits_model",
        map(dict, rows),
    )


def _read(store: Store, kind: str, condition: str, parameters: Sequence[Any]) -> list[Derived]:
    """Read what is derived from active memories, passing over any that was worked out from an older text."""
    columns = "memories.*, derived.source AS derived_from, data, from_model"
    sql = f"SELECT {columns} FROM {_JOINED} WHERE kind = ? AND state = 'active' AND {condition}"
    return [
        Derived(
            memory=memory,
            number=row["seq"],
            data=json.loads(row["data"]),
            is_from_model=bool(row["from_model"]),
        )
        for row in store.query(f"{sql} ORDER BY memory_seq DESC", [kind, *parameters])
        if source_of(memory := memory_from(row)) == row["derived_from"]
    ]


def _kinds(store: Store) -> list[str]:
    """Return every kind. A query that names them can use the table's index, which starts with the kind."""
    kinds = [""]
    while kind := store.query("SELECT min(kind) AS kind FROM derived WHERE kind > ?", kinds[-1:])[0]["kind"]:
        kinds.append(kind)
    return kinds[1:]


def _keys(kind: str, rows: Iterable[Row]) -> list[tuple[str, str, str, int]]:
    """Return rows of `lookup` in the order of its index, which is much quicker to write."""
    return sorted((kind, row.memory.project_id or "", key, row.number) for row in rows for key in row.keys)


def _columns(kind: str, row: Row, data: Any) -> tuple[object, ...]:
    from_model = None if row.from_model is None else json.dumps(row.from_model)
    keys = json.dumps(row.keys)
    return kind, row.number, row.version, row.source, json.dumps(data), from_model, row.awaits_model, keys
