"""Turning the history on and off, following turns, projects, pauses, forgetting and purging."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from recall_core import PurgedTexts
from recall_core.language import seals
from recall_core.language.traces import Trace, Traces
from recall_core.purge import relayed
from recall_core.store import projects
from recall_history import switch
from recall_history.indexing.health import check
from support.past_sessions import PastSession, bytes_in_home, found, index, sessions, texts
from support.sandbox import BIN
from support.terminal import in_terminal

AGENT = {"CLAUDECODE": "1"}
QUESTION = "Make past and future sessions searchable?"


@pytest.fixture(autouse=True)
def no_model(sandbox):
    sandbox.env["RECALL_LLM"] = "off"


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def id_of(sandbox, folder):
    recall = sandbox.open()
    with recall.read() as store:
        return store.project_id(recall.project(folder))


def set_paused(sandbox, is_paused):
    recall = sandbox.open()
    with recall.write() as transaction:
        transaction.set_paused(recall.project(sandbox.project), is_paused)


def merge(sandbox, other):
    recall = sandbox.open()
    with recall.write() as transaction:
        own, theirs = (projects.find(transaction, recall.project(each)) for each in (sandbox.project, other))
        projects.merge(transaction, theirs, into=own)


def rewrite(past):
    """Have it read again from its start."""
    past.path.write_bytes(b"{}\n" + past.path.read_bytes())


def doctor(sandbox):
    return check(sandbox.open())


def test_nothing_is_made_until_the_user_asks_and_then_it_follows_until_turned_off(sandbox):
    past = PastSession(sandbox).user("one").ends_turn()
    (sandbox.user / ".claude").mkdir(exist_ok=True)
    sandbox.recall("setup", "--yes")
    assert QUESTION not in sandbox.recall("setup", stdin=b"y\ny\n").stdout
    assert "Only the user" in sandbox.error("history", "index", env=AGENT)
    assert sandbox.json("history", "forget", "--all") == {"forgotten": 0}
    assert "would still read" in sandbox.recall("history", "forget", "--project").stderr
    assert doctor(sandbox).detail.startswith("Off")
    assert list(sandbox.home.glob("history*")) == []

    assert "Indexed 1 entry of 1 session" in sandbox.recall("history", "index").stdout
    past.agent("two").ends_turn()
    assert texts(sandbox) == ["one", "two"]
    assert doctor(sandbox).detail.startswith("On: 1 session")

    sandbox.recall("history", "off")
    past.user("three").ends_turn()
    assert texts(sandbox) == ["one", "two"]


@pytest.mark.parametrize("answer", "yn")
def test_setup_asks_at_a_terminal(sandbox, answer):
    PastSession(sandbox).user("one")
    sandbox.recall("setup", "--yes")

    with in_terminal(sandbox, ["sh", "-c", f"{BIN / 'recall'} setup; echo over; cat"], {}) as terminal:
        terminal.wait_for(QUESTION)
        terminal.press(f"{answer}\r")
        terminal.wait_for("over")

    assert texts(sandbox) == (["one"] if answer == "y" else [])
    assert (sandbox.home / switch.FILE_NAME).exists() == (answer == "y")


def test_an_agent_can_neither_forget_nor_get_round_that(sandbox):
    assert "Only the user" in sandbox.error("history", "forget", "--all", env=AGENT)
    assert sandbox.tool(command="env -u CLAUDECODE recall history index").decision == "deny"
    assert sandbox.tool(command="recall history search index").decision != "deny"


def test_once_a_day_it_reads_the_sessions_that_no_hook_told_of(sandbox):
    index(sandbox)
    PastSession(sandbox, sandbox.repository("unwired")).user("elsewhere")
    past = PastSession(sandbox).user("here").ends_turn()
    assert texts(sandbox) == ["here"]

    with closing(sqlite3.connect(sandbox.home / switch.FILE_NAME)) as db, db:
        db.execute("UPDATE times SET at = at - 90000")
    past.ends_turn()

    assert sorted(texts(sandbox)) == ["elsewhere", "here"]


def test_sessions_belong_to_their_folders_project_even_if_it_is_gone(sandbox):
    gone, unseen = sandbox.repository("gone", "https://example.test/gone.git"), sandbox.repository("unseen")
    gone_id = sandbox.remember("use tabs", cwd=gone).memory.project_id
    shutil.rmtree(gone)
    folders = [sandbox.project / "deleted/deep", gone / "src", unseen, sandbox.root / "never"]
    for folder in folders:
        PastSession(sandbox, folder).user("hello")

    index(sandbox)

    owners = {each.folder: each.project for each in sessions(sandbox)}
    expected = [id_of(sandbox, sandbox.project), gone_id, id_of(sandbox, unseen), id_of(sandbox, folders[3])]
    assert [owners[str(folder)] for folder in folders] == expected
    assert len(set(expected)) == 4


def test_a_pinned_id_claims_only_the_current_project(sandbox, monkeypatch):
    monkeypatch.chdir(sandbox.project)
    here, other = (
        PastSession(sandbox).user("here"),
        PastSession(sandbox, sandbox.repository("other")).user("there"),
    )

    index(sandbox, RECALL_PROJECT_ID="shop")

    pinned = sandbox.remember("use tabs", env={"RECALL_PROJECT_ID": "shop"}).memory.project_id
    assert {each.id: each.project == pinned for each in sessions(sandbox)} == {here.id: True, other.id: False}


def test_sessions_follow_a_merge_a_split_and_a_move(sandbox):
    other = sandbox.repository("other")
    PastSession(sandbox).user("here"), PastSession(sandbox, other).user("there")
    index(sandbox)

    merge(sandbox, other)
    assert {each.project for each in sessions(sandbox)} == {id_of(sandbox, other)}

    sandbox.recall("project", "split", cwd=other)
    index(sandbox)
    assert {each.folder: each.project for each in sessions(sandbox)} == {
        str(folder): id_of(sandbox, folder) for folder in (sandbox.project, other)
    }
    assert id_of(sandbox, other) != id_of(sandbox, sandbox.project)

    moved = other.rename(other.with_name("moved"))
    sandbox.remember("use tabs", cwd=moved)
    PastSession(sandbox, other).user("from before the move")
    index(sandbox)
    assert str(moved) in {each.folder for each in sessions(sandbox)}
    assert [each.project for each in sessions(sandbox)].count(id_of(sandbox, moved)) == 2


def test_what_was_said_in_a_pause_is_never_indexed(sandbox):
    past = PastSession(sandbox)
    for number in ("one", "two"):
        past.user(f"before {number}")
        set_paused(sandbox, True)
        past.user(f"during {number}")
        assert (index(sandbox).skipped, texts(sandbox)) == ({"were of a paused project": 1}, [])
        set_paused(sandbox, False)
    past.user("after")

    index(sandbox)

    assert texts(sandbox) == ["before one", "before two", "after"]


def test_before_a_pause_whose_start_is_unknown_nothing_is_indexed(sandbox):
    past = PastSession(sandbox).user("perhaps in the pause")
    set_paused(sandbox, True), set_paused(sandbox, False)
    with sandbox.open().write() as transaction:  # as the first release left it
        transaction.db.execute("DELETE FROM pauses")
    past.user("between")
    set_paused(sandbox, True), set_paused(sandbox, False)

    index(sandbox)

    assert texts(sandbox) == ["between"]


def test_a_forgotten_session_leaves_no_byte_and_does_not_come_back(sandbox):
    doomed, kept = (
        PastSession(sandbox).user("zanzibar plans").ran("make quokka"),
        PastSession(sandbox).user("kept"),
    )
    index(sandbox)
    assert b"zanzibar" in bytes_in_home(sandbox)
    assert "no session" in sandbox.error("history", "forget", "%")
    assert "Name one session" in sandbox.error("history", "forget")

    with closing(sqlite3.connect(sandbox.home / switch.FILE_NAME)) as idle:  # It keeps the log in being.
        idle.execute("SELECT count(*) FROM sessions").fetchall()
        sandbox.recall("history", "forget", doomed.id[:8])
        assert not any(word in bytes_in_home(sandbox) for word in (b"zanzibar", b"quokka"))

    shutil.copy(doomed.path, PastSession(sandbox).path)
    rewrite(doomed.user("more"))
    index(sandbox)
    assert [each.id for each in sessions(sandbox)] == [kept.id]


@pytest.mark.parametrize(
    ("command", "left"),
    [("history forget --project", ["there"]), ("history forget --all", []), ("clear --force", ["there"])],
)
def test_a_project_is_forgotten_with_what_was_not_read_yet(sandbox, command, left):
    past = PastSession(sandbox).user("zanzibar")
    PastSession(sandbox, sandbox.repository("other")).user("there")
    index(sandbox)
    PastSession(sandbox).user("unread")

    sandbox.recall(*command.split())

    assert b"zanzibar" not in bytes_in_home(sandbox)
    rewrite(past.user("later"))
    index(sandbox)
    assert sorted(texts(sandbox)) == ["later", *left]


def test_a_purge_reaches_the_history_and_a_later_index_keeps_to_it(sandbox):
    memory = sandbox.remember("deploy only to green-table-42").memory
    past = PastSession(sandbox).user("so, " * 90 + "Blue Harbor it is").ran("open green-table-42")
    index(sandbox)
    PastSession(sandbox).agent("Not read yet: blue_harbor, GreenTable42.")

    shown = sandbox.recall("delete", "--purge", "--text", "Blue Harbor", stdin=b"y\n").stdout
    sandbox.recall("delete", "--purge", memory.id)
    rewrite(past)
    index(sandbox)

    assert "history.db: 1 row of entries" in shown
    assert not any(word in bytes_in_home(sandbox) for word in (b"harbor", b"table42", b"table-42"))
    assert found(sandbox, "harbor") == []
    assert sorted(texts(sandbox))[:2] == ["Not read yet: [erased], [erased].", "open [erased]"]
    assert len(texts(sandbox)) == 3


def test_a_purge_is_not_failed_by_the_historys_own_words(sandbox):
    memory = sandbox.remember("watch the inode checksum of interrupted Codex transcripts").memory
    PastSession(sandbox).user("two checksums").call("Bash", command="ls").result("Recall stopped `ls`", True)
    index(sandbox)

    assert "for good" in sandbox.recall("delete", "--purge", memory.id).stdout


def test_a_text_purged_on_another_machine_is_found_in_a_long_entry(sandbox):
    PastSession(sandbox).user("hello").agent("so, " * 90 + "Blue Harbor it is")
    index(sandbox)

    assert not relayed.carry_out(sandbox.open(), [], [seals.sealed("blue harbor")], places=[])

    assert texts(sandbox)[1].endswith("so, [erased] it is")


def test_a_purge_holds_for_a_history_that_is_turned_on_later(sandbox):
    past = PastSession(sandbox).user("call it Blue Harbor")
    sandbox.recall("delete", "--purge", "--text", "blue harbor", "--yes")
    past.user("Blue Harbor is public now")

    index(sandbox)

    assert texts(sandbox) == ["call it [erased]", "Blue Harbor is public now"]


@pytest.mark.parametrize(
    ("purged", "text", "masked"),
    [
        ("anna", "AnnaNotes, planning, annals", "[erased]Notes, planning, annals"),
        ("hunter22", r"x\nHUNTER22s or a%20hunter-22", r"x\n[erased]s or a%20[erased]"),
        ("Müller AG", "bei MÜLLER AG.", "bei [erased]."),
        ("青空計画", "これは青空計画です", "これは[erased]です"),
    ],
)
def test_a_purged_text_is_known_by_its_hash(tmp_path, purged, text, masked):
    for each in (purged, "a later purge"):
        PurgedTexts(tmp_path / "hashes").add(Traces([Trace(each)]))

    assert PurgedTexts(tmp_path / "hashes").masked(text, datetime.fromisoformat(days_ago(1))) == masked


def test_the_user_is_told_of_the_one_file_that_has_a_purged_texts_hash(sandbox):
    PastSession(sandbox).user("the door opens with 4471")
    hashes = sandbox.home / switch.PURGED_NAME

    done = sandbox.recall("delete", "--purge", "--text", "4471", "--yes")

    assert (done.stderr.count(str(hashes)), hashes.stat().st_mode & 0o777) == (1, 0o600)
    hashes.unlink()
    index(sandbox)
    assert texts(sandbox) == ["the door opens with 4471"]


def test_sessions_are_kept_until_a_retention_is_set(sandbox):
    (
        PastSession(sandbox, at=days_ago(4000)).user("zanzibar"),
        PastSession(sandbox, at=days_ago(5)).user("recent"),
    )
    index(sandbox)
    assert texts(sandbox) == ["zanzibar", "recent"]

    done = sandbox.recall("history", "index", env={"RECALL_HISTORY_DAYS": "30"})

    assert "Erased 1 session older than history_days" in done.stdout
    assert (texts(sandbox), b"zanzibar" in bytes_in_home(sandbox)) == (["recent"], False)


def test_the_retention_also_holds_while_it_is_off(sandbox):
    PastSession(sandbox, at=days_ago(40)).user("old")
    index(sandbox)
    switch.off_mark(sandbox.home).touch()
    recall = sandbox.open(RECALL_HISTORY_DAYS="30")

    recall.plugins.tell("on_upkeep", recall=recall)

    assert texts(sandbox) == []


@pytest.mark.parametrize("fault", ["newer", "damaged"])
def test_a_newer_or_damaged_file_is_named_and_left_alone(sandbox, fault):
    past, path = PastSession(sandbox).user("one"), sandbox.home / switch.FILE_NAME
    other = PastSession(sandbox, sandbox.repository("other")).user("two").folder
    index(sandbox)
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    content = path.read_bytes() if fault == "newer" else b"noise" * 5000
    path.write_bytes(content)

    assert fault in sandbox.error("history", "index")
    assert fault in sandbox.error("delete", "--purge", "--text", "zanzibar", "--yes")
    assert (doctor(sandbox).status, fault in doctor(sandbox).detail) == ("fault", True)
    merge(sandbox, other)
    sandbox.prompt("use pnpm here, not npm")
    past.agent("three").ends_turn()

    assert sandbox.texts() == ["use pnpm here, not npm"]
    assert path.read_bytes() == content
