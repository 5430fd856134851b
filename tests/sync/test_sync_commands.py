"""`recall sync`, as a person or a container runs it."""

import json

import pytest

from recall_core import RecallError
from recall_sync.settings import SyncSettings
from support.agent import Agent
from support.sandbox import BIN
from support.sync_homes import PROJECT_REMOTE, another_machine, empty_remote, with_remote
from support.terminal import in_terminal

RULE = "use pnpm here, not npm"


@pytest.fixture
def remote(sandbox):
    return empty_remote(with_remote(sandbox))


def on_remote(sandbox, remote):
    return sandbox.git("log", "--all", "--patch", "--text", cwd=remote)


def test_setup_says_what_leaves_and_a_rule_guards_on_another_machine(sandbox, remote):
    sandbox.remember(RULE)
    sandbox.remember("keep the notes short", cwd=sandbox.repository("notes"))

    said = " ".join(sandbox.recall("sync", "setup", "../../memories.git").stdout.split())
    other = another_machine(sandbox, "other")
    other.recall("sync", "setup", remote)

    assert f"will go to {remote}." in said
    assert "app 1 memory git.example.test/acme/app notes 1 memory stays here" in said
    assert RULE in Agent(other).tries("npm install").stop
    assert "keep the notes short" not in on_remote(sandbox, remote)
    status = other.json("sync", "status")
    assert (status["is_on"], status["remote"], status["error"]) == (True, str(remote), None)
    assert (other.home / "sync").stat().st_mode & 0o777 == 0o700


def test_setup_in_a_fresh_clone_does_not_wait_for_one(sandbox, remote):
    sandbox.remember(RULE)
    sandbox.remember("keep it short", cwd=sandbox.repository("site", "git@git.example.test:acme/site.git"))
    sandbox.recall("sync", "setup", remote)
    other = another_machine(sandbox, "other")

    assert "Waiting for a clone: site." in other.recall("sync", "setup", remote).stdout
    states = {each["name"]: each["state"] for each in other.json("sync", "status")["projects"]}
    assert (states["app"], states["site"]) == ("synced", "not cloned")


def test_clear_says_first_that_it_reaches_the_other_machines(sandbox, remote):
    warning, notes = "(1) from your other machines too", sandbox.repository("notes")
    sandbox.remember("keep the notes short", cwd=notes)
    sandbox.remember(RULE)
    sandbox.recall("sync", "setup", remote)

    assert warning in sandbox.recall("clear", "--global", exits=1).stderr
    assert sandbox.json("sync")["sent"] == 0
    assert sandbox.recall("clear", "--force", cwd=notes).stderr == ""  # It has no remote.
    assert warning in sandbox.recall("clear", "--force").stderr


def test_a_project_stays_out_through_off_and_setup_until_it_is_included(sandbox, remote):
    client = sandbox.repository("client", "git@git.example.test:client/site.git")
    sandbox.recall("sync", "setup", remote, "--leave-out", client)  # before it has any memory
    sandbox.remember("never mention the merger", cwd=client)
    sandbox.remember(RULE)
    sandbox.recall("sync", "off")
    assert "Sync is off" in sandbox.error("sync")
    assert not (sandbox.home / "sync/mirror.git").exists()

    sandbox.recall("sync", "setup", remote)
    states = {each["name"]: each["state"] for each in sandbox.json("sync", "status")["projects"]}
    assert (states["app"], states["client"]) == ("synced", "left out")
    sent = on_remote(sandbox, remote)
    assert [RULE in sent, "merger" in sent, "client/site" in sent] == [True, False, False]

    assert "No project is called clint" in sandbox.error("sync", "include", "clint")
    sandbox.recall("sync", "include", "client")
    assert sandbox.json("sync")["sent"] == 1
    assert "merger" in on_remote(sandbox, remote)


def test_a_remote_that_is_unfit_is_not_saved(sandbox, remote):
    (sandbox.user / ".gitconfig").write_text('[url "https://git.example.test/acme/"]\ninsteadOf = acme:\n')
    sandbox.env["GIT_ALLOW_PROTOCOL"] = "file"

    assert "Could not reach" in sandbox.error("sync", "setup", sandbox.root / "missing.git")
    for own in (PROJECT_REMOTE, "acme:app", "."):
        assert "repository of the project app" in sandbox.error("sync", "setup", own)
    assert "login or a token" in sandbox.error("sync", "setup", "https://me:sesame@git.example.test/m")

    assert not (sandbox.home / "sync").exists()
    assert b"sesame" not in sandbox.bytes_on_disk()


def test_at_a_terminal_setup_asks_before_anything_is_sent(sandbox, remote):
    sandbox.remember(RULE)
    with in_terminal(sandbox, [BIN / "recall", "sync", "setup", remote], {}) as terminal:
        terminal.wait_for("Go ahead?")
        terminal.press("\r")
        terminal.wait_for("Nothing was sent")
    assert on_remote(sandbox, remote) == ""
    assert not (sandbox.home / "sync").exists()


def test_an_agent_can_sync_but_not_change_where_to(sandbox, remote):
    agent = Agent(sandbox)
    for command in (["setup", str(remote)], ["off"], ["leave-out", "."], ["include", "."]):
        assert "Only the user" in sandbox.error("sync", *command, env={"CLAUDECODE": "1"})
        assert agent.tries(f"env -u CLAUDECODE recall sync {' '.join(command)}").stop
    assert not agent.tries("recall sync && recall sync status").stop


def test_settings_that_cannot_be_read_stop_the_sync_and_doctor_says_so(sandbox, remote):
    sandbox.recall("sync", "setup", remote, "--leave-out", ".")
    sandbox.remember(RULE)
    settings = sandbox.home / "sync/settings.json"
    settings.write_text(settings.read_text().replace("aliases", "alias"))

    assert "settings.json cannot be read" in sandbox.error("sync")
    [check] = [each for each in sandbox.json("doctor", exits=1) if each["subject"] == "sync"]
    assert check["status"] == "fault"
    assert RULE not in on_remote(sandbox, remote)


def test_a_purge_leaves_the_text_in_no_object_of_the_mirror_even_offline(sandbox, remote):
    def in_mirror():
        mirror = sandbox.home / "sync/mirror.git"
        objects = sandbox.run(["git", "--git-dir", mirror, "cat-file", "--batch-all-objects", "--batch"])
        return b"zanzibar" in objects.stdout

    memory = sandbox.remember("the launch is codenamed zanzibar").memory
    sandbox.recall("sync", "setup", remote)
    assert in_mirror()

    assert "until the next `recall sync`" in sandbox.recall("delete", "--purge", "--yes", memory.id).stderr
    assert not in_mirror()
    sandbox.recall("sync")
    assert not in_mirror()
    assert "zanzibar" not in on_remote(sandbox, remote)


def test_settings_of_version_1_are_read_and_newer_ones_are_refused(tmp_path):
    stored = {"version": 1, "url": "host:m.git", "left_out": [{"root": "/work/a", "aliases": ["remote:h/a"]}]}
    (path := tmp_path / "sync/settings.json").parent.mkdir()
    path.write_text(json.dumps(stored))
    settings = SyncSettings.load(tmp_path)
    assert (settings.url, [each.aliases for each in settings.left_out]) == ("host:m.git", [("remote:h/a",)])

    path.write_text(json.dumps(stored | {"version": 2}))
    with pytest.raises(RecallError, match="newer Recall"):
        SyncSettings.load(tmp_path)


def test_json_before_a_subcommand_is_refused_and_not_ignored(sandbox):
    assert "after `status`" in sandbox.recall("sync", "--json", "status", exits=2).stderr
