"""A briefing's ranking holds after an upgrade, a sync and a merge of projects."""

import gzip
import json
from pathlib import Path

import pytest

from recall_core.base import clock
from recall_core.store import activity, projects, ranking
from recall_core.store.recovery import soundness
from support.machines import Fleet

FIRST_RELEASE = Path(__file__).parents[1] / "data/releases/0.2.0"
RULE = "keep commits small"


def by_worth(sandbox, latest=0):
    recall = sandbox.open()
    with recall.read() as store:
        order = ranking.by_worth(store, recall.project(sandbox.project), 100, latest=latest)
        return [memory.text for memory in store.with_ids(list(dict(order)))]


def note_stop(sandbox, memory):
    with sandbox.open().write() as transaction:
        activity.add_to_tally(transaction, memory.id, "stopped", clock.now())


def merge(sandbox, folder):
    recall = sandbox.open()
    with recall.write() as transaction:
        other, own = (
            projects.register(transaction, recall.project(each)) for each in (folder, sandbox.project)
        )
        projects.merge(transaction, other, into=own)


def test_the_first_releases_store_is_ranked_by_the_evidence_that_it_holds(sandbox):
    recorded = json.loads((FIRST_RELEASE / "expected.json").read_bytes())
    sandbox.git("remote", "add", "origin", recorded["remote"])
    sandbox.home.mkdir()
    (sandbox.home / "recall.db").write_bytes(gzip.decompress((FIRST_RELEASE / "recall.db.gz").read_bytes()))
    recall, unmigrated = sandbox.open(), by_worth(sandbox)

    with recall.write():
        pass

    with recall.read() as store:
        rows = {row["id"]: row for row in store.query("SELECT * FROM memories")}
    assert not soundness.is_damaged(recall.home.database)
    assert rows.keys() == {memory["id"] for memory in recorded["memories"]}
    for memory in recorded["memories"]:
        row, first_step = rows[memory["id"]], memory["history"][0]
        is_taught = memory["approved_at"] or (first_step["action"], first_step["actor"]) == (
            "created",
            "user",
        )
        assert (row["text"], row["state"]) == (memory["text"], memory["state"])
        assert row["taught_at"] == (memory["updated_at"] if is_taught else None)
        assert (row["worth"] >= 0) == (memory["origin"] == "user" or bool(memory["approved_at"]))
    ranked = by_worth(sandbox)
    assert sorted(ranked) == sorted(unmigrated)
    assert ranked[0] == "use pnpm here, not npm" != unmigrated[0]  # said twice, and it has stopped a call
    assert "The cart is cached in Redis" in ranked[-2:]  # the user has confirmed all but two


def test_repeats_and_the_last_rule_taught_rank_alike_on_each_machine(tmp_path):
    fleet = Fleet(tmp_path, has_git=False)
    one, other = fleet.add(), fleet.add()
    one.teach(RULE), one.teach("answer briefly")
    fleet.settle()
    other.teach(RULE), other.teach("write the changelog by hand")
    one.teach("The cart is cached in Redis", origin="agent")
    fleet.settle()

    expected = ["write the changelog by hand", RULE, "answer briefly", "The cart is cached in Redis"]
    assert by_worth(one, latest=1) == by_worth(other, latest=1) == expected
    assert by_worth(one)[0] == by_worth(other)[0] == RULE


def test_a_rule_taught_on_two_machines_keeps_the_stops_that_each_has_counted(tmp_path):
    fleet = Fleet(tmp_path, has_git=False)
    machines = fleet.add(), fleet.add()
    for machine in machines:
        note_stop(machine, machine.teach(RULE))
    machines[0].teach("answer briefly"), machines[0].teach("answer briefly")
    fleet.settle()

    assert [by_worth(machine) for machine in machines] == [[RULE, "answer briefly"]] * 2


@pytest.mark.parametrize("is_in_the_other", [False, True])
@pytest.mark.parametrize("evidence", ["repeat", "stop", "taught last"])
def test_a_rule_that_both_merged_projects_had_keeps_the_evidence_of_each(sandbox, evidence, is_in_the_other):
    (other := sandbox.root / "other").mkdir()
    plain, proven = (sandbox.project, other) if is_in_the_other else (other, sandbox.project)
    sandbox.remember(RULE, cwd=plain)
    sandbox.remember("answer briefly")
    rule = sandbox.remember(RULE, cwd=proven).memory
    if evidence == "repeat":
        sandbox.remember(RULE, cwd=proven)
    if evidence == "stop":
        note_stop(sandbox, rule)
    if evidence != "taught last":
        sandbox.remember("write the changelog by hand")

    merge(sandbox, other)

    ranked = by_worth(sandbox, latest=int(evidence == "taught last"))
    assert (ranked[0], ranked.count(RULE)) == (RULE, 1)


def test_a_merge_keeps_rules_that_have_the_same_words_for_different_folders(sandbox):
    (other := sandbox.root / "other").mkdir()
    sandbox.remember("never run make", folder="api")
    sandbox.remember("never run make", folder="web", cwd=other)

    merge(sandbox, other)

    assert sorted(each["folder"] for each in sandbox.json("list")) == ["api", "web"]
