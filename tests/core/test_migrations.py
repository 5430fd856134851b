import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlite_utils import Database, Migrations

from recall_core import Selection, StoreError, journal
from recall_core.features.library.purge import purge
from recall_core.store import database as opening
from recall_core.store import reader, schema

PLUGIN = """
from sqlite_utils import Migrations
migrations = Migrations("extra")
@migrations()
def create(db):
    db.execute("CREATE TABLE extra (x)")
    db.execute("INSERT INTO extra VALUES (1)")
    {}
@hookimpl
def register_migrations(): return migrations
"""


def query(path, sql):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(sql).fetchall()


def store_in_parallel(sandbox):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: sandbox.recall("store", f"rule {n}"), range(8)))


def test_the_readers_version_is_the_number_of_migrations():
    with closing(Database(memory=True)) as empty:
        assert len(schema.migrations.pending(empty)) == reader.SCHEMA_VERSION


@pytest.mark.alone
def test_many_processes_create_one_store(sandbox):
    store_in_parallel(sandbox)

    assert len(sandbox.texts()) == 8
    assert not (sandbox.home / "backups").exists()


@pytest.mark.alone
def test_many_processes_migrate_an_old_store_once_after_a_backup(sandbox):
    sandbox.remember("from before")
    sandbox.install_plugin("extra", PLUGIN.format(""))

    store_in_parallel(sandbox)

    assert len(sandbox.texts()) == 9
    assert query(sandbox.home / "recall.db", "SELECT * FROM extra") == [(1,)]
    [backup] = (sandbox.home / "backups").iterdir()
    assert query(backup, "SELECT text FROM memories") == [("from before",)]
    assert query(backup, "SELECT name FROM sqlite_master WHERE name = 'extra'") == []


def test_a_plugins_failing_migration_leaves_nothing_and_stops_nothing(sandbox):
    sandbox.install_plugin("extra", PLUGIN.format("raise ValueError('half way')"))

    sandbox.recall("store", "rule")

    assert sandbox.texts() == ["rule"]
    assert query(sandbox.home / "recall.db", "SELECT name FROM sqlite_master WHERE name = 'extra'") == []
    assert "half way" in sandbox.recall("doctor").stdout


@pytest.mark.parametrize("fails", [False, True])
def test_a_later_release_migrates_on_first_read_or_changes_nothing(sandbox, monkeypatch, fails):
    sandbox.remember("from before")
    later = Migrations("core")
    later()(schema.create_tables)
    later()(schema.add_places)

    @later()
    def shout(db):
        db.execute("UPDATE memories SET text = upper(text)")
        assert not fails

    monkeypatch.setattr(schema, "migrations", later)
    for module in (reader, opening):
        monkeypatch.setattr(module, "SCHEMA_VERSION", 3)

    if fails:
        with pytest.raises(AssertionError):
            sandbox.open().read()
        assert sandbox.texts() == ["from before"]
    else:
        with sandbox.open().read() as store:
            assert [memory.text for memory in store.memories(Selection())] == ["FROM BEFORE"]
        assert "newer Recall" in sandbox.error("list")


@pytest.mark.parametrize(
    "sign",
    [
        "PRAGMA user_version = 99",
        "INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('core', 'later')",
    ],
)
def test_a_newer_store_is_refused_untouched(sandbox, sign):
    sandbox.remember("rule")
    database = sandbox.home / "recall.db"
    query(database, sign)
    before = database.read_bytes()

    with pytest.raises(StoreError, match="newer Recall"):
        sandbox.remember("another")
    sandbox.prompt("never commit to main")

    assert "newer Recall" in sandbox.error("flush")
    assert database.read_bytes() == before
    assert len(journal.due(sandbox.open().home)) == 1


def test_a_purge_finds_a_memory_that_is_only_in_a_backup_of_an_older_version(sandbox, monkeypatch):
    memory = sandbox.remember("never deploy to zanzibar").memory
    sandbox.recall("clear", "--force")
    later = Migrations("core")
    later()(schema.create_tables)
    later()(schema.add_places)
    later(name="nothing")(lambda db: None)
    monkeypatch.setattr(schema, "migrations", later)
    for module in (reader, opening):
        monkeypatch.setattr(module, "SCHEMA_VERSION", 3)

    purge(sandbox.open(), [memory.id])

    assert b"zanzibar" not in sandbox.bytes_on_disk()
