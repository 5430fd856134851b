"""The history file: what is added can be read back, and what is erased leaves no byte."""

import random
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import pytest

from recall_core import StoreError, Traces
from recall_core.language.traces import Trace
from recall_history import database, places, schema, switch
from recall_history.records import Entry, Session
from recall_history.search import Filters, changed_paths, entries_around, recent, search

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
# The index writes only where a term differs from the one before it, so look for the end of a word.
SECRET, ITS_END = "zq7harbourwhale", b"harbourwhal"


def session(name, **fields):
    return Session(host="pi", id=name, project="shop", **fields)


def said(text, kind="user", **fields):
    return Entry(kind=kind, text=text, at=NOON, **fields)


def add(db, owner, *entries):
    with database.transaction(db):
        database.add(db, owner, entries)


def found(db, query):
    return sorted(hit.session.id for hit in search(db, query, Filters(), 50))


def on_disk(path):
    return b"".join(file.read_bytes() for file in path.parent.iterdir()).lower()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "home" / switch.FILE_NAME


@pytest.fixture
def db(path):
    with database.opened(path, write=True) as db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA secure_delete = OFF")  # some builds have it on, which would hide a fault
        yield db


@pytest.fixture
def with_secret(db, path):
    """Enough turns for the index to merge its segments, with the secret in every field of one session."""
    for turn in range(40):
        add(db, session(f"other{turn % 4}"), said(f"turn {turn} of other work " * 9))
        if turn % 10 == 0:
            add(
                db,
                session("secret", folder=f"/srv/{SECRET}", root=f"/{SECRET}"),
                said(f"deploy to {SECRET} now"),
                said(f"{'long text ' * 50} {SECRET}", "agent"),
                said("ssh prod", "command", error=f"cannot reach {SECRET}"),
                said(f"hosts/{SECRET}.yml", "change"),
            )
    assert ITS_END in on_disk(path)


def test_entries_are_read_back_whole_and_numbered_across_turns(db):
    texts = ["  Why\nSQLite? ", "長い説明。" * 200, "nul \0 inside", "src/db.py"]
    add(db, session("one", folder="/shop"), said(texts[0]), said(" \n"), said(texts[1], "agent"))
    failed = said(texts[2], "command", outcome="exit 1", error="no such file")
    add(db, session("one", root="/"), failed, Entry(kind="change", text=texts[3], at=NOON + timedelta(1)))

    [stored] = recent(db, Filters())
    entries = entries_around(db, stored, 2, 10**30, 10**30)

    described = {"folder": "/shop", "root": "/", "title": "Why SQLite?"}
    assert stored == session("one", **described, started=NOON, ended=NOON + timedelta(1), entries=4)
    assert [(entry.number, entry.text) for entry in entries] == list(enumerate(texts, 1))
    assert (entries[2].outcome, entries[2].error, entries[2].at) == ("exit 1", "no such file", NOON)
    assert [entry.number for entry in entries_around(db, stored, 2, 0, 1)] == [2, 3]
    assert changed_paths(db, stored) == ["src/db.py"]


def test_half_a_surrogate_pair_is_stored_as_a_question_mark(db):
    add(db, session("one", title="a\ud83d"), said("cut off \ud83d"))

    assert [(hit.session.title, hit.excerpt) for hit in search(db, "cut", Filters(), 1)] == [
        ("a?", "cut off ?")
    ]


def test_a_session_without_entries_is_not_stored(db):
    add(db, session("one"), said(" "))

    assert recent(db, Filters()) == []


def test_a_turn_costs_no_more_in_a_long_session_than_in_a_short_one(db):
    def steps(name):
        counted = []
        db.set_progress_handler(lambda: counted.append(1), 1)
        database.add(db, session(name), [said("one more turn")])
        db.set_progress_handler(None, 1)
        return len(counted)

    add(db, session("short"), said("hello"))
    add(db, session("long"), *(said(f"turn {number}") for number in range(2000)))

    with database.transaction(db):
        assert steps("long") < 2 * steps("short")


def test_a_failed_transaction_changes_nothing(db):
    add(db, session("one"), said("kept"))

    with suppress(KeyError), database.transaction(db):
        database.replace(db, session("one"), [said("lost")])
        raise KeyError

    assert (found(db, "kept"), found(db, "lost")) == (["one"], [])


@pytest.mark.usefixtures("with_secret")
@pytest.mark.parametrize("others", [[], ["other0", "other1", "other2"]], ids=["a few", "most"])
def test_removed_sessions_leave_no_byte(db, path, others):
    with database.transaction(db):
        removed = database.remove(db, map(session, ["secret", "unknown", *others]))

    assert removed == 1 + len(others)
    assert ITS_END not in on_disk(path)
    assert found(db, "other work") == sorted({"other0", "other1", "other2", "other3"} - set(others))


@pytest.mark.usefixtures("with_secret")
def test_masking_leaves_no_byte_and_keeps_the_rest(db, path):
    with database.transaction(db):
        assert database.mask(db, Traces([Trace(SECRET)])) == 1

    [hit] = search(db, "deploy", Filters(), 5)
    assert (hit.excerpt, hit.session.entries) == ("deploy to [erased] now", 16)
    assert ITS_END not in on_disk(path)
    assert SECRET not in str(entries_around(db, hit.session, 1, 0, 16))  # a long text is compressed on disk


def test_masking_reaches_a_title_that_was_cut_inside_the_trace(db, path):
    add(db, session("one"), said("x" * (database.TITLE_LENGTH - len(SECRET)) + f" {SECRET}"))

    with database.transaction(db):
        database.mask(db, Traces([Trace(SECRET)]))

    assert ITS_END not in on_disk(path)


@pytest.mark.usefixtures("with_secret")
def test_masking_reaches_what_a_replaced_session_left_behind(db, path):
    with database.transaction(db):
        database.replace(db, session("secret"), [said("rewritten")])
    with database.transaction(db):
        assert database.mask(db, Traces([Trace(SECRET)])) == 0

    assert ITS_END not in on_disk(path)


@pytest.mark.usefixtures("with_secret")
def test_a_session_is_erased_even_if_words_are_now_split_differently(db, path, monkeypatch):
    monkeypatch.setattr(places, "index_terms", lambda text: text.split()[:1])

    with database.transaction(db):
        database.remove(db, [session("secret")])

    assert ITS_END not in on_disk(path)


@pytest.mark.usefixtures("with_secret")
def test_an_erasure_that_a_reader_holds_up_says_so_and_is_finished_by_the_next_write(db, path):
    db.execute("PRAGMA busy_timeout = 0")
    with database.opened(path) as reader:
        recent(reader, Filters())
        with pytest.raises(StoreError, match="still in its file"), database.transaction(db):
            database.remove(db, [session("secret")])
        assert found(reader, SECRET) == ["secret"]

    add(db, session("next"), said("hello"))

    assert ITS_END not in on_disk(path)


def test_the_index_agrees_with_the_entries_after_any_changes(db):
    rng, words, expected = random.Random(1), [f"word{number}" for number in range(12)], {}
    for _ in range(80):
        name, texts = rng.choice("abcde"), rng.sample(words, 2)
        entries = [said(f"{'filler ' * rng.randrange(60)}{text}") for text in texts]
        with database.transaction(db):
            match rng.choice(["add", "add", "replace", "remove"]):
                case "add":
                    database.add(db, session(name), entries)
                    expected[name] = [*expected.get(name, []), *texts]
                case "replace":
                    database.replace(db, session(name), entries)
                    expected[name] = texts
                case _:
                    database.remove(db, [session(name)])
                    expected.pop(name, None)
        word = rng.choice(words)
        assert found(db, word) == sorted(name for name, texts in expected.items() if word in texts)
        assert places.count_of(db, word) == sum(texts.count(word) for texts in expected.values())


def test_reading_creates_no_file_and_writing_creates_a_private_one(path):
    with database.opened(path) as db:
        assert (found(db, "anything"), path.parent.exists()) == ([], False)
    with database.opened(path, write=True):
        assert {stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()} == {0o600}


def test_many_writers_can_create_the_file_at_once(path):
    def write(name):
        with database.opened(path, write=True) as db:
            add(db, session(name), said("hello"))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, "abcdef"))

    with database.opened(path) as db:
        assert found(db, "hello") == list("abcdef")


def test_an_older_file_is_migrated_with_what_it_holds(db, path, monkeypatch):
    add(db, session("one"), said("hello"))
    monkeypatch.setattr(database, "MIGRATIONS", (*schema.MIGRATIONS, ("CREATE TABLE later (a)",)))

    with database.opened(path) as reader:
        assert (found(reader, "hello"), reader.execute("SELECT * FROM later").fetchall()) == (["one"], [])


@pytest.mark.parametrize("write", [False, True])
def test_a_newer_or_damaged_file_is_refused_untouched(tmp_path, write):
    newer, damaged = tmp_path / "newer.db", tmp_path / "damaged.db"
    with closing(sqlite3.connect(newer)) as db:
        db.execute("PRAGMA user_version = 99")
    damaged.write_bytes(b"not a database" * 100)

    for path, advice in ((newer, "Upgrade Recall"), (damaged, "is damaged")):
        before = path.read_bytes()
        with pytest.raises(StoreError, match=advice), database.opened(path, write=write):
            pass
        assert path.read_bytes() == before
