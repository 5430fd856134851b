"""Searching the history: filters, phrases, excerpts, odd queries, and the limits of a large history."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from recall_history import database, ranking, terms
from recall_history.records import Entry, Session
from recall_history.search import Filters, named, recent, search

MONDAY = datetime(2026, 3, 2, tzinfo=UTC)


def day(number):
    return MONDAY + timedelta(number)


def said(text, on=0, kind="user"):
    return Entry(kind=kind, text=text, at=day(on))


def add(db, name, *entries, host="pi", project="shop"):
    entries = [said(entry) if isinstance(entry, str) else entry for entry in entries]
    with database.transaction(db):
        database.add(db, Session(host=host, id=name, project=project, folder="/home/dev/shop"), entries)


def found(db, query, **filters):
    return [hit.session.id for hit in search(db, query, Filters(**filters), 100)]


def listed(db, **filters):
    return [session.id for session in recent(db, Filters(**filters))]


@pytest.fixture
def db(tmp_path):
    with database.opened(tmp_path / "history.db", write=True) as db:
        db.execute("PRAGMA synchronous = OFF")
        yield db


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "cba"),
        ({"projects": ["shop"]}, "ba"),
        ({"projects": []}, ""),
        ({"host": "codex"}, "b"),
        ({"without": ["b"]}, "ca"),
        ({"since": day(1)}, "cb"),
        ({"until": day(1)}, "a"),
        ({"projects": ["shop"], "since": day(1), "host": "pi"}, ""),
    ],
)
def test_filters_choose_sessions_and_of_equals_the_last_active_is_first(db, filters, expected):
    add(db, "c", said("cache", 2), project="blog")
    add(db, "a", said("cache", 0))
    add(db, "b", said("cache", 1), host="codex")

    assert found(db, "cache", **filters) == listed(db, **filters) == list(expected)


def test_a_period_applies_to_what_matched_and_not_to_the_session(db):
    add(
        db,
        "long",
        said("kafka first", 0),
        said("redis", 4),
        said("a late report on kafka", 1),
        said("end", 5),
    )

    assert found(db, "kafka", since=day(4)) == found(db, '"kafka first"', since=day(1)) == []
    assert found(db, "redis", since=day(4), until=day(5)) == ["long"]
    assert [hit.entry.number for hit in search(db, "kafka", Filters(since=day(1)), 5)] == [3]
    assert listed(db, since=day(2), until=day(4)) == []
    assert listed(db, since=day(1), until=day(2)) == ["long"]


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        *((file, "ba") for file in ("src/db/store.py", "./src/db/store.py", "store.py", "db/store.py")),
        *((file, "ba") for file in ("src", "src/db/", "src\\db", "/home/dev/shop/src/db/store.py")),
        *((file, "") for file in ("tore.py", "store", "sr", "%", "store_py", "read.py", "/elsewhere/src")),
        ("shop/src", "b"),
    ],
)
def test_a_changed_file_is_named_by_its_path_its_end_or_a_folder(db, file, expected):
    add(db, "a", "cache in read.py", said("src/db/store.py", 0, "change"))
    add(db, "b", "cache", said("/home/dev/shop/src/db/store.py", 1, "change"))

    assert listed(db, file=file) == list(expected)
    assert set(found(db, "cache", file=file)) == set(expected)


def test_an_id_that_two_hosts_have_is_told_apart_by_the_host(db):
    add(db, "abc", "one")
    add(db, "abc", "two", host="codex")

    assert [session.host for session in named(db, "codex:ab", Filters())] == ["codex"]
    assert named(db, "codex:", Filters()) == []


def test_a_session_is_named_by_its_id_or_the_start_of_it(db):
    for name in ("abc", "abcd", "abx"):
        add(db, name, "hello")

    ids = {start: sorted(each.id for each in named(db, start, Filters())) for start in ("abc", "ab", "%", "")}

    assert ids == {"abc": ["abc"], "ab": ["abc", "abcd", "abx"], "%": [], "": []}


def test_other_projects_do_not_sway_a_projects_scores(db):
    add(db, "a", "kafka lag", "more")
    add(db, "b", "kafka")
    before = search(db, "kafka lag", Filters(projects=["shop"]), 5)
    add(db, "c", *["lag"] * 30, project="blog")

    assert search(db, "kafka lag", Filters(projects=["shop"]), 5) == before


def test_words_that_stand_together_beat_the_same_words_far_apart(db):
    filler = "and so on " * 100
    add(db, "together", f"{filler} lag in kafka {filler}")
    add(db, "apart", said(f"lag in {filler} {filler} kafka", 1))

    assert found(db, "kafka lag") == ["together", "apart"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"connection pool"', "ab"),
        ("“Connection Pool”", "ab"),
        ('"pool connection"', ""),
        ('"connection pool" "too small"', "a"),
        ('"connection pool" "nowhere at all"', ""),
        ('"to be"', "c"),
        ('"nection pool"', ""),
        ('"connection pool', "abc"),
        ('"" pool', "abc"),
    ],
)
def test_a_quoted_phrase_must_occur(db, query, expected):
    add(db, "a", "The connection pool is too small.")
    add(db, "b", "CONNECTION_POOL=5 is small too")
    add(db, "c", "The pool has to be given a connection", "pool it")

    assert sorted(found(db, query)) == list(expected)


def test_a_phrase_is_found_and_shown_wherever_it_falls_in_a_long_entry(db):
    for shift in range(60):
        add(db, str(shift), f"{'ab ' * (50 + shift)}the connection to the pool is closed {'cd ' * 200}")

    hits = search(db, '"connection to the pool"', Filters(), 100)

    assert len(hits) == 60
    for hit in hits:
        assert [hit.excerpt[start:end] for start, end in hit.highlights] == ["connection", "pool"]
        assert (hit.excerpt[:4], hit.excerpt[-4:], len(hit.excerpt) < 400) == ("…ab ", " cd…", True)


def test_any_text_is_a_query(db):
    add(db, "a", "near the column NOT x", "İstanbul ß 数据 C++ ½ x́ \0 __ --", "y" * 5000)
    rng = random.Random(1)
    parts = [*"\"'*^:()-+{}\\%_ \0\ud83d“”「」İß½́数#😀", "NEAR", "AND", "NOT", "x", "column", "C++", "据"]
    queries = ["".join(rng.choices(parts, k=rng.randrange(9))) for _ in range(400)]

    for query in [
        *queries,
        "near_x#",
        "y" * 100_000,
        '"a ' * 50_000,
        "-" * 5000,
        " ".join(map(str, range(50_000))),
    ]:
        for hit in search(db, query, Filters(), 5):
            assert all(0 <= start < end <= len(hit.excerpt) for start, end in hit.highlights), query

    assert found(db, "NEAR(column: x*) ^NOT") == ["a"]
    assert found(db, "") == found(db, " ?! ") == found(db, "x", host="\ud83d", file="\ud83d") == []
    assert [len(search(db, "column", Filters(), limit)) for limit in (-1, 0, 10**30)] == [0, 0, 1]


class TestBeyondTheLimitOnPlaces:
    @pytest.fixture(autouse=True)
    def crowded(self, db, monkeypatch):
        monkeypatch.setattr(terms, "MAX_PLACES", 16)
        monkeypatch.setattr(terms, "MAX_PHRASE_PLACES", 4)
        add(db, "old", "test build", project="blog")
        add(db, "wanted", "the build of the kafka test", "test the build")
        add(db, "decoy", said("the notes on the kafka lag", 1), "notes on the lag")
        for number in range(30):
            add(db, f"routine{number}", "test", "test", "build", "build")

    def test_a_common_word_still_counts_beside_a_rare_one(self, db):
        assert found(db, "test kafka")[0] == "wanted"

    def test_common_words_alone_still_find_sessions(self, db):
        assert found(db, "test")

    def test_other_projects_do_not_crowd_out_a_small_one(self, db):
        assert found(db, "test build", projects=["blog"]) == ["old"]

    def test_a_phrase_of_common_words_is_found_in_an_old_session(self, db):
        assert found(db, '"test the build"') == ["wanted"]


def test_a_phrase_is_read_for_in_vain_only_so_often_and_in_the_likeliest_sessions_first(db, monkeypatch):
    monkeypatch.setattr(ranking, "MAX_MISSES", 5)
    add(db, "wanted", "kafka", "test the build")
    for number in range(8):
        add(db, f"decoy{number}", *["build the test"] * 3)

    assert found(db, '"test the build"') == []
    assert search(db, '"test the build"', Filters(), 5).is_cut_short
    assert not search(db, '"build the test"', Filters(), 100).is_cut_short
    assert found(db, 'kafka "test the build"') == ["wanted"]
    assert len(found(db, '"build the test"')) == 8
