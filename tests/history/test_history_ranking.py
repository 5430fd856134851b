"""Ranking on coding sessions: each question finds its session first, or finds nothing if it has none."""

import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from recall_history import database
from recall_history.records import Entry, Session
from recall_history.search import Filters, search

DATA = tomllib.loads((Path(__file__).parents[1] / "data/history_questions.toml").read_text(encoding="utf-8"))
ROUTINE = [
    "user: Run the tests and fix whatever fails, then update the docs.",
    "command: pytest -q !! Error: 1 test failed",
    "agent: One test could not find its file. I fixed the path in that module, and the build is green.",
    "change: src/app.py",
]


def entry_from(line, at):
    kind, _, rest = line.partition(": ")
    text, _, error = rest.partition(" !! ")
    return Entry(kind=kind, text=text, error=error, at=at)


@pytest.fixture(scope="module", params=["alone", "amid routine work"])
def db(request, tmp_path_factory):
    """The sessions as they stand, and then each within a much longer one."""
    with database.opened(tmp_path_factory.mktemp("history") / "history.db", write=True) as db:
        with database.transaction(db):
            for day, (name, lines) in enumerate(DATA["sessions"].items()):
                padding = ROUTINE * (0 if request.param == "alone" else 1 + day * 7 % 30)
                at = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(day)
                entries = [entry_from(line, at) for line in (*padding, *lines, *padding)]
                database.add(db, Session(host="pi", id=name, project="shop"), entries)
        yield db


def test_each_question_finds_its_session_first(db):
    first = {
        question: next((hit.session.id for hit in search(db, question, Filters(), 5)), None)
        for question in DATA["questions"]
    }

    assert first == DATA["questions"]


def test_a_question_without_an_answer_finds_nothing(db):
    found = {
        query: [hit.session.id for hit in search(db, query, Filters(), 5)] for query in DATA["unanswered"]
    }

    assert {query: names for query, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("query", "sessions"),
    [("what did we decide about Redis, and why?", ["caching"]), ('"cannot find module"', ["module"])],
)
def test_sessions_that_share_only_the_wording_of_the_question_are_left_out(db, query, sessions):
    assert [hit.session.id for hit in search(db, query, Filters(), 5)] == sessions


@pytest.mark.parametrize(
    ("query", "kind", "marked"),
    [
        ("cfg.js", "command", ["cfg", "js"]),
        ("revoking", "agent", ["revoke"]),
        ("max retry", "agent", ["max_retry_count"]),
        ("uberweisung", "user", ["Überweisung"]),
        ("验证码", "user", ["验证码"]),
        ("Dockerfile", "change", ["Dockerfile"]),
    ],
)
def test_a_hit_shows_the_entry_that_matched_with_its_words_marked(db, query, kind, marked):
    [hit] = search(db, query, Filters(), 1)

    assert (hit.entry.kind, [hit.excerpt[start:end] for start, end in hit.highlights]) == (kind, marked)
