"""A purge on one machine, and what is left of the text on the remote and on the others."""

import json
import shutil
from datetime import UTC, datetime

import pytest

from recall_core import PurgedTexts
from recall_core.language import seals
from recall_core.memories import curation
from recall_history.switch import PURGED_NAME
from recall_sync import layout
from support.machines import Fleet, reachable_text

SECRET = "the staging door opens with zanzibar4471"


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path)


def assert_nowhere(fleet, *texts):
    for text in texts:
        assert text not in reachable_text(fleet.url)
        assert [machine.root.name for machine in fleet.machines if text in machine.everything_held()] == []


def test_a_purge_reaches_copies_that_its_machine_has_not_seen_and_a_machine_that_edited_it_away(fleet):
    one, busy, away = fleet.add(), fleet.add(), fleet.add()
    secret = one.teach(SECRET)
    one.teach("keep commits small", quote="keep commits small, and zanzibar4471 opens it")
    one.sync(), busy.sync(), away.sync()
    one.edit(secret, "the staging door opens with quokka9911")
    one.sync()
    busy.edit(secret, "the staging door opens with wombat7733")
    busy.save_work("log in with zanzibar4471")
    assert busy.sync().conflicts == 1
    away.edit(secret, "the staging door opens with numbat5522")
    away.recall("flush")
    (away.home / "backups").mkdir(exist_ok=True)
    shutil.copy(away.home / "recall.db", away.home / "backups/daily-20200101.db")
    away.open().log.info("test", "saw zanzibar4471")

    assert not one.purge(secret).remains
    assert one.sync().purges_sent == 1
    assert not any(each in reachable_text(fleet.url) for each in ("zanzibar", "quokka", "wombat"))
    assert [each.sync().problems for each in (away, busy, one)] == [[], [], []]
    assert_nowhere(fleet, "zanzibar", "quokka", "wombat", "numbat")
    fleet.assert_equal()
    assert (away.said(None), away.saved_work()) == (["keep commits small"], ["log in with [erased]"])


def test_a_purged_text_goes_from_what_only_other_machines_have_and_can_be_taught_again(fleet):
    one, other = fleet.add(), fleet.add()
    reworded = one.teach("ask Blue Harbor first")
    one.sync(), other.sync()
    one.edit(reworded, "ask the client first")
    other.teach("bill blue_harbor monthly")
    other.sync()
    other.teach("BlueHarbor wants reports")
    other.save_work("call Blue Harbor")
    one.purge(text="Blue Harbor")
    one.sync(), other.sync(), one.sync()
    assert_nowhere(fleet, "Harbor", "harbor")
    assert one.said(None) == other.said(None) == ["ask the client first"]
    assert one.saved_work() == ["call [erased]"]
    other.teach("Blue Harbor is public now")
    other.sync(), one.sync()
    assert "Blue Harbor is public now" in one.said()


def test_each_machine_is_told_of_an_approved_wording_that_keeps_a_purged_memorys_words(tmp_path):
    fleet = Fleet(tmp_path, has_git=False)
    one, other = fleet.add(), fleet.add()
    first = one.teach("the staging door is shut")
    fleet.settle()
    one.edit(first, "the staging door opens with quokka9911")
    other.edit(first, SECRET)
    fleet.settle()
    [proposal] = one.in_review()
    approved = one.change(curation.approve, proposal)
    fleet.settle()

    [told] = one.purge(first).remains
    assert f"also in memory {approved.short_id}" in told
    assert [each.sync().problems for each in (one, other, other)] == [[], [told], []]
    assert other.said(None) == [approved.text]
    assert "zanzibar" not in fleet.url
    other.purge(approved)
    other.sync(), one.sync()
    assert "quokka" not in fleet.url
    assert not any("quokka" in each.everything_held() for each in fleet.machines)


@pytest.mark.parametrize("has_changed_it", [False, True])
def test_a_wording_that_was_replaced_elsewhere_keeps_no_purged_word_on_a_machine_that_is_behind(
    tmp_path, has_changed_it
):
    fleet = Fleet(tmp_path, has_git=False)
    one, behind = fleet.add(), fleet.add()
    secret, rule = one.teach(SECRET), one.teach("never run `deploy zanzibar4471`")
    fleet.settle()
    assert behind.guarding() == [rule.text]
    behind.save_work("log in with zanzibar4471")
    behind.open().log.info("test", "saw zanzibar4471")
    (behind.home / "backups").mkdir(exist_ok=True)
    shutil.copy(behind.home / "recall.db", behind.home / "backups/daily-20200101.db")
    if has_changed_it:
        behind.teach(rule.text)
    one.edit(rule, "never run `deploy --all`")
    assert not one.purge(secret).remains

    assert [each.sync().problems for each in (one, behind, one)] == [[], [], []]
    assert "zanzibar" not in fleet.url
    assert not any("zanzibar" in each.everything_held() for each in fleet.machines)
    fleet.assert_equal()
    assert behind.said(None) == behind.guarding() == ["never run `deploy --all`"]
    assert (one.get(rule).times_taught, one.saved_work()) == (1 + has_changed_it, ["log in with [erased]"])


def test_a_machine_that_is_behind_purges_the_remote_of_a_word_that_only_its_old_guard_has(tmp_path):
    fleet = Fleet(tmp_path, has_git=False)
    behind, other = fleet.add(), fleet.add()
    secret, rule = behind.teach(SECRET), behind.teach("never run `deploy zanzibar4471`")
    fleet.settle()
    other.edit(rule, "never run `deploy --all`")
    other.sync()
    assert rule.short_id in behind.purge(secret).remains[0]
    behind.sync()
    assert "zanzibar" not in fleet.url


def test_a_purged_text_does_not_undo_a_deletion_on_a_machine_that_has_the_old_wording(tmp_path):
    fleet = Fleet(tmp_path, has_git=False)
    one, behind = fleet.add(), fleet.add()
    rule = one.teach("ask Blue Harbor first")
    fleet.settle()
    behind.delete(rule)
    one.edit(rule, "ask the client first")
    one.purge(text="Blue Harbor")
    assert [each.sync().problems for each in (one, behind, one)] == [[], [], []]
    assert one.said("deleted") == behind.said("deleted") == ["ask the client first"]
    assert "Harbor" not in fleet.url
    assert "Harbor" not in behind.everything_held()
    hashes = PurgedTexts(behind.home / PURGED_NAME)
    assert hashes.masked("Blue Harbor", datetime(2020, 1, 1, tzinfo=UTC)) == "[erased]"


@pytest.mark.parametrize("has_seen_it", [False, True])
def test_a_purged_text_takes_no_more_from_other_machines_than_from_its_own(tmp_path, has_seen_it):
    fleet = Fleet(tmp_path, has_git=False)
    one, other = fleet.add(), fleet.add()
    older, rule = other.teach("use npm here, not pnpm"), other.teach("use pnpm here, not npm")
    assert other.get(older).superseded_by == rule.id
    fleet.settle()
    other.edit(rule, "use pnpm for Blue Harbor on quokka9911")
    other.save_work("restart quokka9911")
    other.sync()
    if has_seen_it:
        one.sync()
    one.purge(one.teach(SECRET), text="Blue Harbor")
    assert [each.sync().problems for each in (one, other, one)] == [[], [], []]
    assert one.said(None) == other.said(None) == [older.text]
    assert one.saved_work() == other.saved_work() == ["restart quokka9911"]
    assert "Harbor" not in fleet.url
    assert not any("Harbor" in each.everything_held() for each in fleet.machines)


def test_a_wording_in_a_project_that_is_left_out_is_not_masked_for_an_edit_that_will_not_arrive(tmp_path):
    fleet = Fleet(tmp_path, has_git=False)
    one, behind = fleet.add(), fleet.add()
    secret, rule = one.teach(SECRET, universal=True), one.teach("never run `deploy zanzibar4471`")
    fleet.settle()
    one.edit(rule, "never run `deploy --all`")
    one.purge(secret)
    one.sync()
    [told] = behind.sync(left_out=[behind.open().project(behind.project)]).problems
    assert rule.short_id in told
    assert behind.said(None) == [rule.text]


def test_a_purge_of_what_was_never_published_still_cleans_the_remote(fleet):
    one = fleet.add()
    one.teach("keep commits small", quote="keep commits small, and zanzibar4471 opens it")
    one.save_work("log in with zanzibar4471")
    one.sync()
    one.purge(one.teach(SECRET))
    one.sync()
    assert_nowhere(fleet, "zanzibar")


def test_a_home_from_before_a_purge_does_not_bring_it_back_nor_does_a_damaged_line(fleet):
    one = fleet.add()
    secret = one.teach(SECRET)
    one.sync()
    assert "zanzibar" in reachable_text(fleet.url)
    old = shutil.copytree(one.home, one.root / "old")
    remote, path = one.remote(), layout.shard_of(secret.id)
    snapshot = remote.fetch()
    remote.publish(snapshot, {path: (data := snapshot.read([path])[path]) + data[:-9]})
    assert "until the next `recall sync`" in one.recall("delete", "--purge", secret.id).stderr
    one.sync()
    shutil.rmtree(one.home)
    old.rename(one.home)
    assert one.sync().purges_received == 1
    assert_nowhere(fleet, "zanzibar")


@pytest.mark.parametrize("text", ["Blue Harbor", "Zoë's café 🙂 bar", "10.0.0.17", "青い港", "C:\\new\\keys"])
def test_a_seal_opens_only_where_its_text_is_however_that_is_written(text):
    seal = seals.sealed(text)
    assert seal != seals.sealed(text)
    assert text.encode().hex() not in seal
    for written in (text.upper(), json.dumps(json.dumps(text)), text.replace(" ", "%20")):
        assert seals.opened([seal, "damaged"], ["nothing here", f"pre{written}post"]) == [text]
    assert seals.opened([seal], [text[:-1], text[::-1]]) == []


@pytest.mark.parametrize("limit", ["folder", "branch"])
def test_a_purged_text_goes_from_the_scopes_that_rules_have_or_had(tmp_path, limit):
    fleet = Fleet(tmp_path, has_git=False)
    one, other = fleet.add(), fleet.add()
    one.teach("never run make", **{limit: "quokka9911"})
    widened = one.teach("keep commits small", **{limit: "quokka9911"})
    one.change(curation.edit, widened, None, None, {limit: None})
    fleet.settle()

    assert list(one.purge(text="quokka9911").remains) == []

    assert [each.sync().problems for each in (one, other, one)] == [[], [], []]
    assert one.said(None) == other.said(None) == [widened.text]
    assert "quokka" not in fleet.url
    assert not any("quokka" in each.everything_held() for each in fleet.machines)
