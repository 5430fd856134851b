"""An outside adapter whose sessions are rows in SQLite, which the host updates in place."""

import os
import random
import sqlite3
import time
from contextlib import closing

import pytest

from recall_core import read_database
from recall_core.hosts import databases
from recall_core.hosts.transcripts import Transcript
from recall_core.testing import AdapterConformance
from recall_history.indexing import reading
from support.past_sessions import bytes_in_home, index, sessions, steps, texts

ADAPTER = """
    import os
    from recall_core import Message, SessionEnd, ToolCall, ToolRecord, read_database

    def query(path, sql):
        database, session = os.path.split(path)
        return read_database(database, ["steps"], sql, [session])

    class Rows(Runtime):
        name = title = "rows"
        def decode(self, call):
            return [SessionEnd(reason="turn", **call.payload)]
        def encode(self, call, reply): return Response()
        def list_transcripts(self, environ):
            database = environ["HOME"] + "/host.db"
            found = read_database(database, ["steps"], "SELECT DISTINCT session, folder FROM steps")
            return [(f"{database}/{row['session']}", row["folder"]) for row in found]
        def transcript_version(self, path):
            [row] = query(path, "SELECT max(updated) AS at, count(*) AS size FROM steps WHERE session = ?")
            return row["at"], row["size"]
        def transcript_rows(self, path):
            return query(path, "SELECT * FROM steps WHERE session = ? AND kind != 'streaming' ORDER BY id")
        def read_transcript(self, path, rows):
            return [part for row in rows for part in self.read_session(path, row) if type(part) is Message]
        def read_session(self, path, row):
            at, text, result = row.text("at"), row.text("text"), row.text("result")
            if row.text("kind") in ("person", "agent"):
                yield Message(text=text, author=row["kind"], at=at)
            elif row.text("kind") == "shell":
                call = ToolCall(kind="shell", name="sh", command=text)
                status = ("ok" if result == "ok" else "failed") if result else None
                yield ToolRecord(id=str(row.get("id")), at=at, call=call, status=status, output=result)

    @hookimpl
    def register_runtime(): return Rows()
"""
SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE steps (id INTEGER PRIMARY KEY, session, folder, kind, text, result, at, updated);
    CREATE TABLE credential (token);
    INSERT INTO credential VALUES ('opensesame');
"""


class Host:
    """It has the database open only while it writes."""

    def __init__(self, sandbox):
        sandbox.install_plugin("rows", ADAPTER)
        self.sandbox, self.database = sandbox, sandbox.user / "host.db"
        self.path = f"{self.database}/one"
        self._now = time.time() - 600
        with closing(self.connect()) as db:
            db.executescript(SCHEMA)

    def connect(self):
        return sqlite3.connect(self.database, isolation_level=None, timeout=0)

    def add(self, kind, text, result="", session="one"):
        at = "strftime('%Y-%m-%dT%H:%M:%f', ?6, 'unixepoch')"
        sql = f"INSERT INTO steps VALUES (NULL, ?1, ?2, ?3, ?4, ?5, {at}, ?6)"
        return self._write(sql, session, str(self.sandbox.project), kind, text, result)

    def change(self, step, column, value):
        self._write(f"UPDATE steps SET {column} = ?2, updated = ?3 WHERE id = ?1", step, value)

    def end_turn(self):
        self.sandbox.send(
            "rows", {"session": "one", "cwd": str(self.sandbox.project), "transcript": self.path}
        )
        self.sandbox.recall("flush")

    def _write(self, sql, *values):
        self._now += 1
        with closing(self.connect()) as db:
            db.execute("PRAGMA synchronous = OFF")
            return db.execute(sql, [*values, self._now]).lastrowid


@pytest.fixture
def host(sandbox, monkeypatch):
    made = Host(sandbox)
    monkeypatch.syspath_prepend(sandbox.root / "site")
    return made


def test_the_history_follows_rows_that_change_in_place(sandbox, host):
    host.add("person", "run the tests")
    call, answer = host.add("shell", "make test"), host.add("streaming", "They fa")
    index(sandbox)
    assert steps(sandbox) == [("user", "run the tests"), ("command", "make test")]

    host.change(call, "result", "Error: no rule for test")
    host.change(answer, "text", "They failed.")
    host.change(answer, "kind", "agent")
    index(sandbox)

    assert steps(sandbox) == [
        ("user", "run the tests"),
        ("command", "make test", "failed", "Error: no rule for test"),
        ("agent", "They failed."),
    ]
    assert [(each.host, each.id) for each in sessions(sandbox)] == [("rows", "one")]
    assert [path.name for path in sandbox.user.glob("host.db*")] == ["host.db"]
    assert b"opensesame" not in bytes_in_home(sandbox)


def test_the_history_reads_only_the_new_rows_of_a_session_that_has_changed(sandbox, host, monkeypatch):
    host.add("person", "first")
    host.add("person", "elsewhere", session="two")
    index(sandbox)
    opened, lines, open_file, read_row = [], [], reading.TranscriptFile, reading.read_session_row
    monkeypatch.setattr(
        reading, "TranscriptFile", lambda *given: opened.append(given[1]) or open_file(*given)
    )
    monkeypatch.setattr(
        reading, "read_session_row", lambda *given: lines.append(given[2]) or read_row(*given)
    )

    host.add("agent", "second")
    index(sandbox)

    assert (opened, [b"second" in line for line in lines]) == ([host.path], [True])


def test_a_forgotten_session_does_not_come_back_when_it_grows(sandbox, host):
    first = host.add("person", "the zanzibar plan")
    host.add("person", "another session", session="two")
    index(sandbox)

    sandbox.recall("history", "forget", "one", "--yes")
    host.change(first, "result", "touched")
    host.add("agent", "more of zanzibar")
    index(sandbox)

    assert texts(sandbox) == ["another session"]
    assert b"zanzibar" not in bytes_in_home(sandbox)


def test_one_session_that_cannot_be_read_costs_no_other(sandbox, host):
    host.add("person", b"bytes are not JSON")
    host.add("person", "fine", session="two")

    assert (index(sandbox).skipped, texts(sandbox)) == ({"could not be read": 1}, ["fine"])


def test_whatever_changes_between_readings_nothing_is_missed_or_kept_twice(sandbox, host):
    rng, calls, said, swept = random.Random(0), {}, [], set()
    transcript = Transcript(sandbox.open().runtime("rows"), host.path)
    for number in range(40):
        if calls and rng.random() < 0.4:  # What follows the row moves, in either direction.
            host.change(rng.choice(list(calls)), "result", "Error " + "x" * rng.randrange(900))
        elif rng.random() < 0.5:
            calls[host.add("shell", f"make {number}")] = f"make {number}"
        else:
            said.append(f"message {number}")
            host.add("person", said[-1])
        if number % 4 == 3:
            index(sandbox)
            swept |= {message.text for message in transcript.messages(1 << 20)}

    assert sorted(texts(sandbox)) == sorted([*said, *calls.values()])
    assert (swept, list(transcript.messages(1 << 20))) == (set(said), [])


def test_learn_goes_on_from_where_it_stopped_also_after_an_earlier_row_shrank(sandbox, host):
    def learn():
        report = sandbox.json("learn", "--host", "rows")
        return report["prompts"], [each["text"] for each in report["proposals"]]

    call = host.add("shell", "make", "x" * 300)
    host.add("person", "always use pnpm, not npm")
    assert learn() == (1, ["always use pnpm, not npm"])

    host.add("person", "never force-push to main")
    assert learn() == (1, ["never force-push to main"])

    host.change(call, "result", "ok")
    host.add("person", "always run ruff before committing")
    host.add("agent", "y" * 300)
    assert learn() == (3, ["always run ruff before committing"])


def test_the_end_of_a_turn_sweeps_the_session_and_adds_it_to_the_history(sandbox, host):
    host.add("agent", "hello")
    index(sandbox)
    host.add("person", "always use pnpm, not npm")

    host.end_turn()

    assert sandbox.texts() == ["always use pnpm, not npm"]
    assert texts(sandbox) == ["hello", "always use pnpm, not npm"]


@pytest.mark.parametrize(
    "name",
    [
        "test_a_past_session_is_found_and_read",
        "test_supplied_rows_are_steady_and_say_each_thing_once",
        "test_a_damaged_row_of_a_transcript_is_survived",
    ],
)
def test_the_conformance_suite_takes_a_database(sandbox, host, name):
    class Suite(AdapterConformance):
        runtime, transcript_session = "rows", "one"

        def write_transcript(self, sandbox):
            host.add("person", "build it")
            host.add("shell", "make", "Error: no rule")
            host.add("agent", "It failed.")
            return host.path

    getattr(Suite(), name)(sandbox)


def test_a_query_neither_waits_for_the_host_nor_holds_it_up(host):
    with closing(host.connect()) as db:
        db.execute("INSERT INTO steps (text) VALUES ('only in the log')")
        db.execute("BEGIN IMMEDIATE")
        db.execute("INSERT INTO steps (text) VALUES ('not committed')")

        assert read_database(host.database, ["steps"], "SELECT text FROM steps") == [
            {"text": "only in the log"}
        ]

        db.execute("COMMIT")
        assert db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
    assert not os.path.exists(f"{host.database}-wal")


def test_a_query_is_made_again_if_the_host_starts_meanwhile(host, monkeypatch):
    query = databases._query
    with closing(host.connect()) as db:

        def overtaken(*given):
            rows = query(*given)
            db.execute("INSERT OR IGNORE INTO steps (id) VALUES (1)")
            return rows

        monkeypatch.setattr(databases, "_query", overtaken)

        assert read_database(host.database, ["steps"], "SELECT id FROM steps") == [{"id": 1}]


@pytest.mark.parametrize(
    "sql", ["SELECT * FROM credential", "SELECT (SELECT token FROM credential)", "DELETE FROM steps"]
)
def test_a_query_only_reads_and_only_the_tables_that_it_names(host, sql):
    with pytest.raises(OSError, match=r"prohibited|not authorized"):
        read_database(host.database, ["steps"], sql)


def test_a_query_may_use_json_each_and_a_with_clause(host):
    sql = "WITH few AS (SELECT value FROM json_each('[1, 2, 3]') LIMIT 2) SELECT count(*) AS n FROM few"

    assert read_database(host.database, ["steps"], sql) == [{"n": 2}]


def test_a_missing_or_damaged_database_is_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_database(tmp_path / "a?b.db", ["steps"], "SELECT * FROM steps")
    (tmp_path / "a?b.db").write_text("some other file " * 100)
    with pytest.raises(OSError, match="not a database"):
        read_database(tmp_path / "a?b.db", ["steps"], "SELECT * FROM steps")
