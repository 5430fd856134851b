"""The main job, through the installed commands."""

import re
import stat

import pytest

from support.sandbox import eventually

RULE = "use pnpm here, not npm"


@pytest.mark.cold
def test_a_rule_comes_into_force_with_no_flush(sandbox):
    sandbox.prompt(RULE)

    assert RULE in eventually(sandbox.briefing)
    [memory] = sandbox.json("list")
    assert (memory["type"], memory["origin"], memory["session"]) == ("correction", "user", "one")
    assert memory["project"] == str(sandbox.project)
    assert sandbox.briefing(cwd=sandbox.repository("other")) == ""


def test_the_user_is_told_once_and_the_command_undoes_it(sandbox):
    sandbox.prompt(RULE)
    sandbox.recall("flush")

    assert sandbox.tool("another session").notice == ""
    answer = sandbox.hook("Stop")

    assert RULE in answer.notice
    assert "\n" not in answer.notice
    assert answer.specific == {}
    assert sandbox.tool().notice == ""
    sandbox.recall(*re.search(r"undo: recall (\w+ \w+)", answer.notice)[1].split())
    assert sandbox.briefing() == ""


def test_what_an_ended_session_never_showed_is_told_in_the_next(sandbox):
    sandbox.prompt(RULE)
    sandbox.recall("flush")

    assert sandbox.hook("SessionEnd", reason="other").output == {}
    assert sandbox.hook("SessionStart", "elsewhere", cwd=sandbox.repository("other")).notice == ""
    assert RULE in sandbox.hook("SessionStart", "two").notice


def test_a_choice_needs_no_comma(sandbox):
    sandbox.prompt("use yarn not npm")

    assert [memory["state"] for memory in sandbox.everything()] == ["active"]


def test_an_ordinary_prompt_leaves_no_trace(sandbox):
    sandbox.prompt("add a spinner to the xylophone page")

    assert sandbox.everything() == []
    assert b"xylophone" not in sandbox.bytes_on_disk()
    assert sandbox.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.cold
def test_everything_is_private_to_the_user(sandbox):
    sandbox.prompt(RULE)
    sandbox.recall("flush")
    sandbox.recall("config", "set", "review", "all")
    sandbox.recall("clear", "--force")

    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in sandbox.user.rglob("*")}

    assert modes == {(True, 0o700), (False, 0o600)}


def test_a_paused_project_neither_learns_nor_delivers(sandbox):
    sandbox.remember(RULE)
    sandbox.recall("pause")

    assert sandbox.prompt("never commit to main").output == {}
    assert sandbox.briefing() == ""
    assert sandbox.json("status")["paused"]
    assert "Paused" in sandbox.recall("doctor").stdout

    sandbox.recall("resume")
    assert [memory["text"] for memory in sandbox.everything()] == [RULE]
    assert RULE in sandbox.tool().context


def test_the_demo_shows_what_came_back_and_keeps_out_of_the_real_home(sandbox):
    shown = sandbox.recall("demo").stdout

    assert f"- [correction] {RULE}" in shown
    assert "undo: recall drop" in shown
    assert "git commit -am Fix\n   The call does not run" in shown
    assert shown.count("The turn goes on") == 1
    assert not (sandbox.home / "recall.db").exists()


@pytest.mark.slow
@pytest.mark.parametrize("host", ["codex", "copilot", "gemini", "kiro", "opencode", "pi"])
def test_the_demo_plays_a_host_that_is_wired(sandbox, host):
    sandbox.recall(host, "setup")

    shown = sandbox.recall("demo").stdout

    assert f"recall-hook {host}`" in shown
    assert "npm install\n   The call does not run" in shown


def test_the_demo_fails_when_the_story_does(sandbox):
    assert "not sent the rule" in sandbox.error("demo", env={"RECALL_DISABLE_PLUGINS": "delivery"})
