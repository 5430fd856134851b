"""`recall doctor --fix`."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from recall_core import StoreError, Transaction, journal
from recall_core.features.library.purge import purge
from recall_core.memories import curation
from recall_core.store import backups, erasure, roster
from recall_core.store.recovery import recover, soundness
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
        curation.erase(transaction, [transaction.get(ids["old 22"])])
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


@pytest.mark.parametrize("harm", ["header", "the rule's page"])
def test_a_roster_that_is_behind_or_garbled_costs_no_memory(sandbox, database, harm):
    recall, ids = sandbox.open(), dict(query(database, "SELECT text, id FROM memories"))
    roster.note(recall.home, {ids[RULE]: roster.ERASED})  # as when a backup is copied back after a clear
    if harm == "header":
        overwrite(database, 0, 100)
    else:
        backups.daily(recall.home)
        roster.note(recall.home, {ids[RULE]: "actlve"})
        wreck_pages_with(database, RULE)

    recover.recover(recall.home, recall.plugins, Transaction)

    assert dict(query(database, "SELECT text, id FROM memories WHERE state = 'active'")) == ids


def test_a_purge_removes_drafts_and_names_what_was_set_aside(sandbox):
    recall, database = sandbox.open(), sandbox.home / "recall.db"
    rule = sandbox.remember(RULE).memory
    overwrite(database, 0, 100)
    recover.recover(recall.home, recall.plugins, Transaction)
    for draft in ("recall.db.tmp", "backups/daily-1.tmp"):
        shutil.copy(database, sandbox.home / draft)
    (recall.home.journal / "failed").mkdir(parents=True)
    for name, text in (("a", RULE), ("b", "something else")):
        (recall.home.journal / f"failed/{name}.json").write_text(text)
    [named] = sandbox.home.glob("backups/damaged-*/recall.db")

    with pytest.raises(StoreError) as raised:
        purge(recall, [rule.id])

    assert str(raised.value).endswith(f"Delete {named}.")
    assert [path.read_text() for path in journal.failed(recall.home)] == ["[erased]", "something else"]
    named.unlink()
    assert b"pnpm" not in sandbox.bytes_on_disk()


def test_a_purge_reaches_every_backup_though_a_reader_holds_the_store(sandbox, monkeypatch):
    monkeypatch.setattr(erasure, "LOCK_WAIT_SECONDS", 0)
    recall, rule = sandbox.open(), sandbox.remember("never mention zanzibar").memory
    with recall.write() as transaction:
        backups.before_clear(recall.home, [rule])
        curation.erase(transaction, [rule])
    backups.daily(recall.home)  # it has no such row, but its index has the words

    with closing(sqlite3.connect(recall.home.database)) as reader:
        reader.executescript("BEGIN; SELECT * FROM memories")
        with pytest.raises(StoreError, match="Close the program"):
            purge(recall, [rule.id])

    assert [path for path in backups.every(recall.home) if b"zanzibar" in path.read_bytes()] == []
    sandbox.recall("compact")
    assert b"zanzibar" not in sandbox.bytes_on_disk()


def test_zeros_in_a_text_are_noticed_and_spoil_no_other_memory_of_a_backup(sandbox, database):
    recall, ids = sandbox.open(), dict(query(database, "SELECT substr(text, 1, 6), id FROM memories"))
    database.write_bytes(database.read_bytes().replace(b"old 1 w", b"old\0\0\0w"))
    assert recover.is_needed(recall.home)
    backups.daily(recall.home)
    wreck_pages_with(database, "old 23")

    recover.recover(recall.home, recall.plugins, Transaction)

    assert {*query(database, "SELECT id FROM memories")} == {(ids[k],) for k in ids.keys() - {"old 1 "}}
    assert (
        f"Lost: 1 memory, with these ids:\n  {ids['old 1 '][:8]}"
        in recover.report_of(recall.home).read_text()
    )
