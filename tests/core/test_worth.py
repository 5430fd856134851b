"""Which rules a briefing takes when it has no room for all."""

import itertools
import sqlite3
from contextlib import closing

import pytest

from recall_core import Recall
from recall_core.base import clock
from recall_core.features.delivery.tools import load_rules
from recall_core.memories.briefing import brief
from recall_core.store import activity
from support.agent import Agent

OLD = {"created_at": "2020-01-01", "updated_at": "2020-01-01"}
TYPED = {"history": [{"at": "2020-01-01", "action": "created", "actor": "user"}]}
DAY = 24 * 3600


def plain(count=60, **fields):
    return [{"text": f"Ticket{n} wants a second look"} | fields for n in range(count)]


def briefed(sandbox, limit=900):
    recall = sandbox.open()
    with recall.read() as store:
        briefing = brief(store, recall.project(sandbox.project), recall.plugins, limit)
    return [memory.text for memory in briefing.shown]


def tally(sandbox, text, name, days_ago=0):
    with sandbox.open().write() as transaction:
        [memory] = transaction.where("text = ?", [text])
        activity.add_to_tally(transaction, memory.id, name, clock.ago(days_ago * DAY))


def test_evidence_decides_the_order_and_the_tools_share_it(sandbox):
    ranked = [
        {"text": "Typed last", **TYPED, "updated_at": "2020-03-01"},
        {"text": "Typed before that", **TYPED, "updated_at": "2020-02-01"},
        {"text": "Said three times", "times_taught": 3, "type": "failure"},
        {"text": "Said twice", "times_taught": 2, "project": None},
        {"text": "never run terraform destroy", "overrides": 1},
        {"text": "Typed long ago", **TYPED},
        {"text": "never force push", **TYPED},
    ]
    last = [{"text": "never run yarn"}, {"text": "A model's note", "origin": "agent", "times_taught": 50}]
    sandbox.load([*(OLD | rule for rule in ranked), *plain(), *last])
    recall = Recall(sandbox.env | {"RECALL_LOAD_BUDGET_TOKENS": "225"}, folder=sandbox.project)
    expected = [rule["text"] for rule in ranked]

    assert briefed(sandbox)[:7] == expected
    assert all(text in load_rules(recall)["rules"] for text in expected)
    with recall.read() as store:
        cut, whole, roomy = (store.by_priority(recall.project(), limit) for limit in (68, 69, 100))
        order, left_out = store.with_ids(list(dict(cut))), store.with_ids(list(dict({*whole} - {*cut})))
    assert {memory.text for memory in order[:7]} == set(expected)
    assert [memory.text for memory in (order[-1], *left_out)] == [rule["text"] for rule in last]
    assert whole == roomy  # by type, since none is left out


def test_a_rule_taught_a_moment_ago_beats_any_evidence_and_a_later_import(sandbox):
    sandbox.remember("never force push")
    sandbox.load(plain(times_taught=4, type="correction"))

    assert briefed(sandbox, 300)[0] == "never force push"


def test_a_call_that_a_rule_bears_on_or_stops_brings_it_into_the_briefing(sandbox):
    rules = ["never force push", "`cargo build` is slow without the cache"]
    sandbox.load([*({"text": text} | OLD for text in rules), *plain()])
    agent = Agent(sandbox, RECALL_LOAD_BUDGET_TOKENS="225")
    agent.starts()
    assert not set(rules) & set(briefed(sandbox))

    agent.tries("cargo build")
    agent.tries("git push -f")
    agent.settle()

    assert briefed(sandbox)[:2] == rules


def test_being_briefed_or_cited_is_no_evidence(sandbox):
    sandbox.load(plain())
    first = briefed(sandbox)
    for session in "abc":
        agent = Agent(sandbox, session=session, RECALL_LOAD_BUDGET_TOKENS="225")
        agent.starts()
        agent.settle()
    tally(sandbox, first[-1], "cited")
    assert briefed(sandbox) == first

    sandbox.load([{"text": f"Invoice{n} needs a signature"} for n in range(30)])

    assert not set(first) & set(briefed(sandbox))


def test_relevance_lapses_with_later_work_and_not_with_idle_time(sandbox):
    sandbox.load([{"text": "Once useful"} | OLD, {"text": "Useful now"} | OLD, *plain()])
    recall = sandbox.open()
    tally(sandbox, "Once useful", "advice", days_ago=90)
    recall.plugins.tell("on_upkeep", recall=recall)
    assert briefed(sandbox)[0] == "Once useful"

    tally(sandbox, "Useful now", "prompt")
    recall.plugins.tell("on_upkeep", recall=recall)

    assert {"Once useful", "Useful now"} & set(briefed(sandbox)) == {"Useful now"}


def test_a_rule_moves_up_when_its_guard_is_turned_off(sandbox):
    sandbox.load([*plain(), {"text": "never force push", "id": "ab" * 16}])
    assert "never force push" not in briefed(sandbox)

    sandbox.recall("guard", "set", "abababab", "off")

    assert briefed(sandbox)[0] == "never force push"


def test_evidence_does_not_reorder_a_briefing_that_has_room_for_all(sandbox):
    sandbox.load([{"text": "Said twice", "times_taught": 2} | OLD, {"text": "never force push"}])

    assert briefed(sandbox) == ["never force push", "Said twice"]


def test_rows_without_a_worth_are_briefed_and_the_next_write_weighs_them(sandbox):
    sandbox.load([{"text": "Said twice", "times_taught": 2} | OLD, *plain()])
    recall = sandbox.open()
    with closing(sqlite3.connect(recall.home.database)) as connection, connection:
        connection.execute("UPDATE memories SET worth = NULL")  # as the migration leaves them
    assert briefed(sandbox)[0] == plain()[-1]["text"]

    with recall.write():
        pass

    assert briefed(sandbox)[0] == "Said twice"


def test_other_folders_rules_do_not_use_up_the_briefing(sandbox):
    sandbox.load([{"text": "Holds everywhere"} | OLD, *plain(400, folder="services/auth", times_taught=2)])

    assert briefed(sandbox, 400) == ["Holds everywhere"]


def test_a_folders_rules_arrive_by_worth_if_they_do_not_all_fit(sandbox):
    folder = {"folder": "services/auth"}
    sandbox.load([{"text": "Said twice", "times_taught": 2} | OLD | folder, *plain(**folder)])
    agent = Agent(sandbox, RECALL_LOAD_BUDGET_TOKENS="225")
    agent.starts()

    assert "Said twice" in agent.uses("Write", file_path="services/auth/a.py", content="").context


def test_more_rules_with_evidence_take_no_more_work(sandbox, monkeypatch):
    monkeypatch.setattr("recall_core.memories.briefing.MAX_COUNTED", 20)
    monkeypatch.setattr("recall_core.memories.briefing.MAX_PASSED_OVER", 20)
    recall, work = sandbox.open(), []
    for first in (1000, 2000):
        sandbox.load(
            [{"text": f"rule {n}", "times_taught": 1 + n % 3} | TYPED for n in range(first, first + 100)]
        )
        with recall.read() as store:
            steps = itertools.count()
            store._connection.set_progress_handler(lambda steps=steps: next(steps) < 0, 1)
            brief(store, recall.project(sandbox.project), recall.plugins, 400)
            work.append(next(steps))

    assert work[1] == pytest.approx(work[0], rel=0.01)
