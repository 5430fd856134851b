"""Facts over time, the `recall memory` commands, and the tools that deliver facts."""

import json
import random
from itertools import pairwise

import pytest

from recall_core import Selection, SourcedFacts
from recall_core.features.facts import cursors, queries
from recall_core.features.facts.audit import audit
from recall_core.memories import curation, review
from recall_core.store import listings, triples
from support.facts import WITHHOLDER, applied, ask, ask_for_text, fact, handle


@pytest.fixture
def recall(sandbox, monkeypatch):
    sandbox.install_plugin("withholder", WITHHOLDER)
    monkeypatch.syspath_prepend(sandbox.root / "site")
    return handle(sandbox)


def change(recall, how, memory):
    with recall.write() as transaction:
        return how(transaction, transaction.get(memory.id))


def send_back(transaction, memory):
    return transaction.reconsider(memory, "its source changed")


def history(recall):
    with recall.read() as store:
        return triples.history(store, recall.project(), "API", "database")


def values_at(recall, at=None):
    with recall.read() as store:
        moment = queries.Moment(store, recall.project(), recall.plugins, at)
        return [each.object for each in moment.values("api", "database")]


@pytest.mark.parametrize("is_restored", [False, True])
def test_a_value_that_returns_has_an_interval_each_time(recall, is_restored):
    first, _ = (recall.remember(fact(value)).memory for value in "AB")
    change(recall, curation.restore, first) if is_restored else recall.remember(fact("A"))

    told = history(recall)

    assert [values_at(recall, each.valid_from) for each in told] == [["A"], ["B"], ["A"]]
    assert all((a.valid_until, a.superseded_by) == (b.valid_from, b.id) for a, b in pairwise(told))


def test_a_fact_approved_again_did_not_hold_while_it_waited_and_yields_to_a_new_value(recall):
    old = change(recall, curation.approve, recall.remember(fact("A", origin="repo")).memory)
    gap = change(recall, send_back, old).valid_until
    change(recall, curation.approve, old)
    assert (values_at(recall, old.valid_from), values_at(recall, gap), values_at(recall)) == (
        ["A"],
        [],
        ["A"],
    )

    waiting = [change(recall, send_back, old), recall.remember(fact("B", origin="repo")).memory]
    review.decide(recall, waiting, is_approved=True)
    assert [each.object for each in history(recall)] == ["A", "A", "B"]


def test_dated_facts_take_their_place_in_any_order_and_only_once(recall):
    for value, year in [("C", 2023), ("A", 2021), ("B", 2022)] * 2:
        recall.remember(fact(value, valid_from=f"{year}-01-01"))

    assert [(m.object, (m.valid_until or "")[:4]) for m in history(recall)] == [
        ("A", "2022"), ("B", "2023"), ("C", ""),
    ]  # fmt: skip


def test_only_the_user_replaces_the_users_fact_and_no_credential_is_a_value(recall):
    recall.remember(fact("A", valid_from="2020-01-01"))
    for fields in ({}, {"multivalued": True}, {"valid_from": "2019-01-01"}):
        assert recall.remember(fact("B", origin="agent", **fields)).action == "proposed"
    change(recall, curation.reject, recall.remember(fact("C", origin="repo")).memory)

    assert recall.remember(fact("C", origin="repo")).action == "refused"
    assert recall.remember(fact("hunter2x9", predicate="password", text="Log in")).action == "refused"
    recall.remember(fact("D", multivalued=True, text="The database of api is A"))
    assert values_at(recall) == ["A", "D"]


def test_the_audit_ranks_faults_and_then_the_rest(recall, sandbox):
    for draft in [
        fact("A"), fact("B", predicate="data_base"), fact("x", "web"), fact("x", "W-e-b"), fact("gone", "ci"),
        fact("y", "cli", metadata={"confidence": 0.2}),
    ]:  # fmt: skip
        recall.remember(draft)
    (sandbox.project / "stale").write_text("The database of ci is gone")

    with recall.read() as store:
        found = audit(store, recall.project(), recall.plugins, 1).findings

    assert [each.kind for each in found] == [
        "stale",
        "conflict",
        "duplicate",
        "low_confidence",
        "over_target",
    ]


def test_the_commands_from_a_batch_to_an_export(sandbox):
    rows = [{"subject": "api", "predicate": "database", "object": value} for value in "ABA"]
    rows.append({"subject": "A", "predicate": "host", "object": "rds", "source": "docs/db.md"})
    file, export = sandbox.root / "facts.json", sandbox.root / "export.json"
    file.write_text(json.dumps([*rows, {"subject": "x"}]))
    assert "fact #5" in sandbox.error("memory", "remember", "--batch", file)
    file.write_text(json.dumps({"facts": rows}), encoding="utf-16")
    sandbox.recall("memory", "remember", "--batch", file)
    triple = ("--subject", "A", "--predicate", "host", "--object", "vm", "--source", "docs/vm.md")
    sandbox.recall("memory", "remember", *triple, env={"CLAUDECODE": "1"})

    assert "from docs/vm.md" in sandbox.recall("memory", "review").stdout
    [closed] = sandbox.json("memory", "approve", "--source", "./docs")["superseded"]
    route = sandbox.json("memory", "path", "--from", "rds", "--to", "API", "--at", closed["valid_from"])
    assert [each["object"] for each in route["facts"]] == ["rds", "A"]
    assert [m["object"] for m in sandbox.json("memory", "explain", "--entity", "a")["outgoing"]] == ["vm"]

    sandbox.recall("export", export)
    sandbox.env["RECALL_HOME"] = str(sandbox.root / "elsewhere")
    handle(sandbox).remember(fact("C"))
    sandbox.recall("import", export)
    assert [each.object for each in history(handle(sandbox))] == ["A", "B", "A", "C"]
    assert values_at(handle(sandbox)) == ["C"]


def test_deltas_add_up_to_the_full_answer_and_intervals_never_overlap(recall, sandbox):
    rng = random.Random(8)
    questions = [
        {"query": "database", "limit": 3, "includeProposals": True},
        {"tool": "context.profile", "objective": "api", "budget": 250},
    ]
    clients = [({}, None)] * len(questions)
    for _ in range(40):
        with recall.read() as store:
            chosen = rng.choice(store.memories(Selection(state=None)) or [None])
        step = rng.randrange(7) if chosen else 0
        if step < 3:
            subject, origin = rng.choice(["api", "api", "web", "ci", "cli"]), ("user", "agent", "repo")[step]
            recall.remember(fact(rng.choice("ABC"), subject, origin=origin))
        elif step == 3:
            (sandbox.project / "stale").write_text(chosen.text)
        elif step == 4:
            change(
                recall,
                rng.choice([lambda t, m: curation.erase(t, [m]), lambda t, m: curation.delete(t, m, "user")]),
                chosen,
            )
        elif chosen.state in ("active", "proposed"):
            change(recall, send_back if chosen.state == "active" else curation.approve, chosen)
        for place, (question, (held, cursor)) in enumerate(zip(questions, clients, strict=True)):
            text = ask_for_text(recall, **{"tool": "memory.recall"} | question, since=cursor)
            delta = json.loads(text)
            clients[place] = applied(held, delta), delta["cursor"]
            assert delta["full"] == (cursor is None)
            assert clients[place][0] == applied({}, ask(recall, **question))
            assert len(text.encode()) <= 4 * question.get("budget", 4096)
        assert all(a.valid_until <= b.valid_from for a, b in pairwise(history(recall)))


def test_a_cursor_outlives_its_server_and_an_unusable_one_gives_everything(recall, sandbox, monkeypatch):
    for value in ("mysql", "postgres"):
        recall.remember(fact(value))
    first = ask(recall, query="mysql")
    cursor = first["cursor"]

    assert [(m["object"], m["history"][0]["was"]) for m in first["facts"]] == [("postgres", "mysql")]
    assert ask(handle(sandbox), query="mysql", since=cursor)["facts"] == []
    assert "another question" in ask(recall, query="api", since=cursor)["reason"]
    for damaged in (cursor[:-3], "2026-01-01T00:00:00Z", "é"):
        assert "damaged" in ask(recall, query="mysql", since=damaged)["reason"]
    monkeypatch.setattr(cursors, "MAX_AGE_SECONDS", -1)
    assert ask(recall, query="mysql", since=cursor)["facts"] == first["facts"]


def reinstate(transaction, memory):
    return SourcedFacts(transaction).reinstate(memory)


def test_a_plugin_reinstates_only_what_the_user_approved_and_has_not_overruled(recall):
    read = recall.remember(fact("mysql", origin="repo")).memory
    assert change(recall, reinstate, read).state == "proposed"
    change(recall, curation.approve, read)
    change(recall, send_back, read)
    assert change(recall, reinstate, read).trusted
    assert [each.state for each in history(recall)] == ["superseded", "active"]
    change(recall, send_back, read)
    own = recall.remember(fact("postgres")).memory
    assert change(recall, reinstate, read).state == "superseded"
    change(recall, lambda transaction, memory: curation.delete(transaction, memory, "user"), own)
    assert change(recall, reinstate, read).state == "superseded"
    assert change(recall, reinstate, own).state == "deleted"


def test_a_plugin_cites_no_credential_and_leaves_the_users_facts_alone(recall):
    own, read = recall.remember(fact("mysql")).memory, recall.remember(fact("redis", origin="repo")).memory
    note = {"source": "https://me:hunter2x9@example.test/a", "source_hash": None, "metadata": None}
    with recall.write() as transaction:
        sourced, revision = SourcedFacts(transaction), transaction.revision()
        assert sourced.cite(own, **note) == sourced.withdraw(own) == own
        assert "[redacted]" in sourced.cite(read, **note).source
        assert transaction.revision() == revision
        assert sourced.withdraw(read).state == "superseded"


def test_the_latest_are_found_across_types_scopes_and_trust(recall):
    kinds = [{"type": "failure"}, {"origin": "agent"}, {"universal": True}, {"type": "correction"}, {}]
    ids = [recall.remember(fact("a", f"s{n}", **kind)).memory.id for n, kind in enumerate(kinds)]
    with recall.read() as store:
        assert [each.id for each in listings.latest(store, recall.project(), 4)] == ids[:0:-1]
