"""Which project a memory or a checkpoint arrives in, and which stay on their machine."""

import pytest

from recall_core import Checkpoint
from recall_core.base import clock
from recall_core.memories import curation
from recall_sync import layout
from recall_sync.checkpoints import AUTOMATIC_KEPT
from support.machines import ORIGINS, Fleet

PNPM = "use pnpm here, not npm"


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path, has_git=False)


def texts_in(machine, folder):
    recall = machine.open()
    with recall.read() as store:
        own = store.project_id(recall.project(folder))
    return sorted(each.text for each in machine.memories("active") if each.project_id == own and own)


def test_a_project_waits_for_its_clone_and_guards_from_the_first_call_there(fleet):
    one, other = fleet.add(), fleet.add(origin=None)
    one.teach(PNPM), one.save_work("finish the parser")
    one.sync()
    assert other.sync().waiting == ["app"]
    assert texts_in(other, other.project) == []
    clone = other.repository("another-name", ORIGINS[1])
    assert other.tool(command="npm install", cwd=clone).decision == "deny"
    assert other.saved_work(clone) == ["finish the parser"]
    other.teach("keep commits small", cwd=clone)
    assert (other.sync().waiting, other.saved_work(clone)) == ([], ["finish the parser"])


def test_a_project_stays_here_until_it_gains_a_remote(fleet):
    one, other = fleet.add(), fleet.add(origin=None)
    one.teach(PNPM), other.teach("keep commits small")
    one.sync()
    assert other.sync().without_remote == ["app"]
    assert "commits" not in fleet.url
    other.git("remote", "add", "origin", ORIGINS[1])
    other.teach("write the changelog by hand")
    other.sync(), one.sync()
    assert len(texts_in(other, other.project)) == 3
    assert texts_in(one, one.project) == texts_in(other, other.project)


def test_memories_follow_a_project_to_its_new_remote(fleet):
    one, other = fleet.add(), fleet.add(origin=None)
    one.teach(PNPM)
    one.sync(), other.sync()
    one.git("remote", "set-url", "origin", moved := "git@git.example.test:acme/renamed.git")
    one.teach("keep commits small")
    one.sync(), other.sync()
    assert texts_in(other, other.repository("renamed", moved)) == ["keep commits small", PNPM]


def test_a_left_out_project_neither_leaves_nor_arrives_until_it_is_let_in(fleet):
    one, other = fleet.add(), fleet.add()
    left_out = [other.open().project(other.project)]
    one.teach(PNPM), one.save_work("finish the parser"), one.teach("answer briefly", universal=True)
    one.sync(), other.sync(left_out)
    other.teach("keep commits small"), other.save_work("tidy the lexer")
    other.sync(left_out)
    assert (other.said(), other.saved_work()) == (
        ["answer briefly", "keep commits small"],
        ["tidy the lexer"],
    )
    assert not any(each in fleet.url for each in ("commits", "lexer"))
    other.sync(), one.sync()
    fleet.assert_equal()
    assert one.saved_work() == other.saved_work() == ["tidy the lexer", "finish the parser"]


def test_a_memory_that_is_made_universal_becomes_so_everywhere(fleet):
    one, other = fleet.add(), fleet.add()
    memory = one.teach(PNPM)
    one.sync(), other.sync()
    one.change(curation.edit, memory, None, None, {"project_id": None})
    one.sync(), other.sync()
    assert other.get(memory).project_id is None
    fleet.assert_equal()


def test_what_follows_a_checkouts_files_stays_with_it(fleet):
    one = fleet.add()
    one.teach("never run terraform", origin="repo", metadata={"adopted": True})
    one.teach("never run helm", origin="repo", metadata={"team_rule": "helm"})
    one.teach("db port: 5432", origin="repo", subject="db", predicate="port", object="5432")
    one.teach("never run kubectl", origin="repo", source="NOTES.md")
    assert one.sync().sent == 1
    assert "kubectl" in fleet.url


def test_a_checkpoint_is_replaced_whatever_the_clocks_and_a_cleared_one_stays_cleared(fleet):
    one, slow, away = fleet.add(), fleet.add(clock_off_by=-3600), fleet.add()
    one.save_work("finish the parser")
    one.sync(), slow.sync()
    slow.save_work("tidy the lexer")
    slow.sync(), one.sync(), away.sync()
    assert one.saved_work() == ["tidy the lexer"]
    one.clear_work()
    one.sync(), away.sync(), slow.sync()
    assert [each.saved_work() for each in fleet.machines] == [[], [], []]


def test_a_linked_worktrees_checkpoint_waits_for_a_worktree_of_that_name(fleet):
    one, other = fleet.add(), fleet.add()
    one.git("worktree", "add", "-q", here := one.root / "feature")
    one.save_work("finish the parser", here)
    other.teach(PNPM)
    one.sync(), other.sync()
    assert other.saved_work() == []
    other.git("worktree", "add", "-q", there := other.root / "trees/feature")
    other.sync()
    assert other.saved_work(there) == ["finish the parser"]


def test_automatic_checkpoints_do_not_pile_up_on_the_remote(fleet):
    one = fleet.add()
    recall = one.open()
    with recall.write() as transaction:
        for number in range(AUTOMATIC_KEPT + 10):
            saved = Checkpoint(
                completed="", remaining="more", updated_at=clock.now(), session=f"{number:016x}"
            )
            transaction.put_checkpoint(recall.project(one.project), saved)
    one.sync()
    [data] = one.remote().fetch().read([layout.CHECKPOINTS]).values()
    assert (len(data.splitlines()), len(one.saved_work())) == (AUTOMATIC_KEPT, AUTOMATIC_KEPT + 10)
