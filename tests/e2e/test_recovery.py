"""`recall doctor --fix`."""

import sqlite3
from contextlib import closing

import pytest

from recall_core import StoreError
from recall_core.store import backups, soundness
from support.killing import no_worker

RULE = "use pnpm here, not npm"
PAGE = 4096
OLD = [f"old {n} " + "wörd " * (700 if n == 3 else 60) for n in range(24)]


@pytest.fixture
def database(sandbox):
    """Several pages of memories in a backup, and then a rule that is in none."""
    sandbox.env["RECALL_LLM"] = "off"
    sandbox.load([{"text": text} for text in OLD])
    backups.daily(sandbox.open().home)
    sandbox.remember(RULE)
    return sandbox.home / "recall.db"


def query(path, sql):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(sql).fetchall()


def dump(path):
    tables = ("memories", "history", "projects", "project_aliases", "lookup", "memory_terms", "own", "keyed")
    return {table: query(path, f"SELECT * FROM {table}") for table in tables}


def overwrite(path, at, size=PAGE):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(b"\xa5" * size)


def wreck_pages_with(path, text):
    data = path.read_bytes()
    for at in range(0, len(data), PAGE):
        if text.encode() in data[at : at + PAGE]:
            overwrite(path, at)


@pytest.mark.parametrize("place", ["header", "first page", "root of the memories", "search index"])
def test_all_that_is_readable_is_kept_with_the_tables_of_a_plugin_that_is_gone(sandbox, database, place):
    query(database, "CREATE TABLE own (n INTEGER PRIMARY KEY, x REAL, y BLOB)")
    query(database, "INSERT INTO own VALUES (-7, 1.5, x'00ff')")
    query(database, "CREATE TABLE keyed (v, k PRIMARY KEY) WITHOUT ROWID")
    query(database, "INSERT INTO keyed SELECT text, id FROM memories")
    before, roots = dump(database), dict(query(database, "SELECT name, rootpage - 1 FROM sqlite_master"))
    page = {"root of the memories": roots["memories"], "search index": roots["memory_terms_data"]}.get(
        place, 0
    )
    overwrite(database, page * PAGE, 100 if place == "header" else PAGE)
    damaged = database.read_bytes()

    said = sandbox.recall("doctor", "--fix").stdout

    assert ("Read from the damaged store: 25 memories" in said, "Lost" in said) == (True, False)
    assert dump(database) == before
    assert [file.read_bytes() for file in sandbox.home.glob("backups/damaged-*/recall.db")] == [damaged]
    assert sandbox.tool(command="npm install").decision == "deny"


@pytest.mark.parametrize("harm", ["pages", "truncated", "emptied"])
def test_the_backup_fills_gaps_but_brings_back_nothing_that_was_removed(sandbox, database, harm):
    ids = {
        text[:6].strip(): memory_id for memory_id, text in query(database, "SELECT id, text FROM memories")
    }
    sandbox.recall("delete", ids["old 23"])
    with sandbox.open().write() as transaction:  # as `recall clear` does, which leaves the backups alone
        transaction.erase([transaction.get(ids["old 22"])])
    (sandbox.home / "backups/daily-99999999.db").write_bytes(b"newer, but damaged" * 999)
    if harm == "pages":
        wreck_pages_with(database, RULE), wreck_pages_with(database, "old 23")
    else:
        database.write_bytes(database.read_bytes()[: 2 * PAGE + 9 if harm == "truncated" else 0])
    with no_worker(sandbox):
        sandbox.prompt("never commit to main")

    said = sandbox.recall("doctor", "--fix").stdout

    assert f"Lost: 1 memory, with these ids:\n  {ids['use pn'][:8]}" in said
    assert f"{ids['old 23'][:8]} deleted" in said
    assert "from the journal: 1 entry" in said
    assert sorted(sandbox.texts("--all")) == sorted([*map(str.strip, OLD[:22]), "never commit to main"])


def test_commits_after_a_damaged_frame_of_the_log_are_recovered(sandbox):
    database, log = sandbox.home / "recall.db", sandbox.home / "recall.db-wal"
    sandbox.remember(RULE)
    earlier = database.read_bytes()
    with closing(sqlite3.connect(database)) as reader:  # keeps the log from being folded in
        reader.execute("SELECT * FROM memories").fetchall()
        for text in ("first", "second"):
            sandbox.remember(text)
        frames = log.read_bytes()
    database.write_bytes(earlier)
    log.write_bytes(frames)
    overwrite(log, 100, 8)

    assert "doctor --fix" in sandbox.recall("doctor", exits=1).stdout
    sandbox.recall("doctor", "--fix")

    assert sandbox.texts() == ["second", "first", RULE]


def test_a_store_that_is_sound_locked_or_newer_is_left_alone_and_an_agent_may_not_try(sandbox):
    sandbox.remember(RULE)
    database = sandbox.home / "recall.db"
    sound = database.read_bytes()

    assert "nothing was changed" in sandbox.recall("doctor", "--fix").stdout
    assert database.read_bytes() == sound
    with closing(sqlite3.connect(database, isolation_level=None)) as holder:
        holder.execute("PRAGMA locking_mode = EXCLUSIVE")
        holder.execute("BEGIN EXCLUSIVE")
        assert "locked" in sandbox.error("doctor", "--fix")
    query(database, "INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('core', 'later')")
    overwrite(database, 0, 100)
    newer = database.read_bytes()
    assert "Only the user" in sandbox.error("doctor", "--fix", env={"CLAUDECODE": "1"})
    assert "newer Recall" in sandbox.error("doctor", "--fix")
    assert (database.read_bytes(), (sandbox.home / "backups").exists()) == (newer, False)


def test_a_damaged_store_does_not_replace_a_sound_backup(sandbox, database):
    wreck_pages_with(database, "old 1 ")

    with pytest.raises(StoreError, match="doctor --fix"):
        backups.daily(sandbox.open().home)

    assert [soundness.is_damaged(path) for path in backups.every(sandbox.open().home)] == [False]
