"""When Recall is off, the user is told once, and `recall doctor` has a finding."""

import json
import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from recall_core.base import outages
from recall_core.base.payload import parse
from recall_core.hook.dispatch import Dispatch
from recall_core.hook.request import new_id
from recall_core.plugin.discovery import discover, problems_with
from support.sandbox import BIN, eventually

RULE = "use pnpm here, not npm"
MISSED = "Recall missed 1 call from claude-code"
GATED = "import os, time\nwhile not os.path.exists({gate!r}): time.sleep(0.05)"
# It breaks a module of Recall's own, in each process that writes to the store.
BREAKS_DERIVING = """
import recall_core.features.guards.worded as worded
worded.compile_rule = None

@hookimpl(tryfirst=True)
def register_migrations(): pass
"""


@pytest.fixture(autouse=True)
def guarded(sandbox, monkeypatch):
    (scratch := sandbox.root / "tmp").mkdir()
    sandbox.env |= {"TMPDIR": str(scratch), "RECALL_LLM": "off"}
    monkeypatch.setenv("TMPDIR", str(scratch))
    sandbox.remember(RULE)


def findings(sandbox, exits=0, **options):
    checks = sandbox.json("doctor", exits=exits, **options)
    return [(each["subject"], each["status"], each["detail"]) for each in checks if each["status"] != "ok"]


def has(found, subject, status, words):
    return any(each[:2] == (subject, status) and words in each[2] for each in found)


def garble(sandbox):
    (sandbox.home / "recall.db").write_bytes(b"not a database" * 1000)


def make_newer(sandbox):
    with closing(sqlite3.connect(sandbox.home / "recall.db")) as db:
        db.execute("PRAGMA user_version = 99")


def dangle(path):
    path.rename(path.with_name("elsewhere"))
    path.symlink_to(path.with_name("unmounted") / "recall")


def replace_with_file(sandbox):
    shutil.rmtree(sandbox.home)
    sandbox.home.touch()


def empty(sandbox):
    sandbox.prompt("hello", "earlier")
    sandbox.recall("flush")  # The upkeep makes a backup.
    eventually(lambda: not sandbox.processes())
    (sandbox.home / "recall.db").write_bytes(b"")


FAULTS = {
    "damaged": (garble, "damaged"),
    "newer": (make_newer, "newer Recall"),
    "dangling home": (lambda sandbox: dangle(sandbox.home), "dangling link"),
    "dangling store": (lambda sandbox: dangle(sandbox.home / "recall.db"), "dangling link"),
    "home is a file": (replace_with_file, "cannot be reached"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_store_that_cannot_be_read_is_told_once_in_each_session(sandbox, fault):
    cause, words = FAULTS[fault]
    assert sandbox.hook("SessionStart", source="startup").notice == ""
    cause(sandbox)

    in_a_subagent = sandbox.tool(agent_id="helper")
    told = [sandbox.tool(), sandbox.prompt("go on"), sandbox.tool()]
    resumed = [sandbox.hook("SessionStart", "two", source="resume"), sandbox.prompt("go on", "two")]

    assert in_a_subagent.notice == ""
    assert [each.notice.count(words) for each in (*told, *resumed)] == [1, 0, 0, 1, 0]
    assert [each.notice[:14] for each in told] == ["Recall is off,", "", ""]
    assert has(findings(sandbox, exits=1), "store", "fault", words)
    assert words in sandbox.error("list")
    assert words in sandbox.error("store", "never commit to main")


def test_an_emptied_store_does_not_pass_for_a_new_one(sandbox):
    empty(sandbox)

    assert ["gone or empty" in sandbox.tool().notice for _ in range(2)] == [True, False]


def test_a_fault_that_ends_stays_in_doctor_and_is_told_again_if_it_returns(sandbox):
    aside = sandbox.home.with_name("elsewhere")
    for _ in range(2):
        dangle(sandbox.home)
        assert "dangling link" in sandbox.tool().notice
        sandbox.home.unlink()
        aside.rename(sandbox.home)
        assert sandbox.tool().notice == ""

    assert has(findings(sandbox), "outage", "warning", "dangling link")
    for file in sandbox.root.glob("tmp/*/*.told"):
        os.utime(file, (0, time.time() - 8 * 24 * 3600))
    assert not has(findings(sandbox), "outage", "warning", "")


def test_damage_that_only_a_guard_meets_is_told(sandbox):
    with closing(sqlite3.connect(sandbox.home / "recall.db")) as db:
        [[size]] = db.execute("PRAGMA page_size")
        pages = db.execute("SELECT rootpage FROM sqlite_master WHERE tbl_name LIKE 'derived%'").fetchall()
    with (sandbox.home / "recall.db").open("r+b") as file:
        for [page] in filter(any, pages):
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)

    assert "damaged" in sandbox.tool(command="npm install").notice


def test_a_hook_that_starts_too_late_is_told_at_the_next(sandbox):
    gate = sandbox.root / "gate"
    sandbox.install_plugin("slow", GATED.format(gate=str(gate)))

    assert sandbox.tool(command="npm install").output == {}

    gate.touch()
    sandbox.recall("flush")
    assert has(findings(sandbox), "outage", "warning", MISSED)
    assert MISSED in sandbox.hook("SessionStart", source="resume").notice
    assert sandbox.prompt("go on").notice == ""
    assert has(findings(sandbox), "outage", "warning", MISSED)


def test_a_hook_that_is_cut_off_or_fails_is_counted(sandbox):
    stuck = "import signal, time\n@hookimpl\ndef on_outcome():\n"
    sandbox.install_plugin("stuck", stuck + "    signal.setitimer(signal.ITIMER_REAL, 0)\n    time.sleep(60)")
    sandbox.recall("status")

    assert sandbox.hook("PostToolUse", tool_name="Bash", tool_input={"command": "ls"}).output == {}
    assert sandbox.raw_hook(b"not JSON").output == {}

    assert "Recall missed 2 calls" in sandbox.prompt("go on").notice


def test_a_plugin_that_is_interrupted_is_named(sandbox):
    sandbox.install_plugin("slow", "import time\n@hookimpl\ndef on_session_start(): time.sleep(60)")
    sandbox.recall("status")

    answer = sandbox.hook("SessionStart", source="startup")

    assert (RULE in answer.context, answer.notice.count("slow plugin ran past the deadline")) == (True, 1)
    assert sandbox.prompt("go on").notice == ""
    assert has(findings(sandbox), "outage", "warning", "Plugin slow failed in on_session_start")


def test_a_line_server_whose_host_gave_up_records_that(sandbox):
    gate = sandbox.root / "gate"
    sandbox.install_plugin("slow", GATED.format(gate=str(gate)))
    payload = {"type": "tool_call", "toolName": "bash", "input": {"command": "npm i"}, "sessionId": "one"}
    argv = [BIN / "recall-hook", "pi", "--lines"]
    with subprocess.Popen(argv, env=sandbox.env, cwd=sandbox.project, stdin=subprocess.PIPE) as server:
        server.stdin.write(json.dumps({"id": 1, "payload": payload}).encode() + b"\n")
    gate.touch()

    assert "Recall missed 1 call from pi" in sandbox.prompt("go on").notice


def test_an_outage_waits_if_the_reply_that_told_of_it_is_lost(sandbox):
    outages.record(sandbox.home, outages.MISSED_CALLS, "claude-code")
    payload = json.dumps({"hook_event_name": "Stop", "session_id": "one", "cwd": str(sandbox.project)})
    dispatch = Dispatch(sandbox.open(), "claude-code", "", new_id(), parse(payload.encode()), print)

    assert MISSED in dispatch.answer().stdout
    dispatch.finish(was_delivered=False)

    assert [MISSED in sandbox.tool().notice for _ in range(2)] == [True, False]


def test_where_the_host_shows_no_line_the_agent_is_asked_to_say_it(sandbox):
    make_newer(sandbox)
    call = {"tool_name": "execute_bash", "tool_input": {"command": "ls"}, "hook_event_name": "PreToolUse"}
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "go on"}

    replies = [sandbox.send("kiro", each | {"session_id": "sess_1"}) for each in (call, prompt, prompt)]

    assert ["Tell the user" in each.context and "newer" in each.context for each in replies] == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize("variable", ["RECALL_NESTED", "CLAUDE_RECALL_NESTED"])
@pytest.mark.parametrize("more", [{}, {"RECALL_MODEL_CALL": "/a/call/that/has/ended"}])
def test_a_leaked_variable_keeps_recall_off_and_is_told(sandbox, variable, more):
    leaked = {variable: "1"} | more

    start = sandbox.hook("SessionStart", source="resume", env=leaked)
    later = [sandbox.prompt("never commit to main", env=leaked), sandbox.tool(command="npm i", env=leaked)]

    assert (list(start.output), f"because {variable} is set" in start.notice) == (["systemMessage"], True)
    assert [each.output for each in later] == [{}, {}]
    assert [each["text"] for each in sandbox.everything()] == [RULE]
    assert sandbox.prompt("go on", "another").notice == ""
    assert has(findings(sandbox, exits=1, env=leaked), "environment", "fault", variable)
    assert has(findings(sandbox), "outage", "warning", variable)


def test_an_own_plugin_that_cannot_be_loaded_is_told_and_an_outside_one_is_not(sandbox):
    sandbox.install_plugin("outside", "raise ImportError")
    sandbox.install_plugin("moved", "")
    [metadata] = sandbox.root.glob("site/plugin_moved-*")
    [version] = {each["version"] for each in sandbox.json("plugins") if each["name"] == "guards"}
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: recall-moved\nVersion: {version}\n")
    (metadata / "entry_points.txt").write_text("[recall]\nmoved = recall_core.where_it_once_was\n")
    (sandbox.root / "site/changed").touch()

    told = [sandbox.prompt("go on").notice, sandbox.tool().notice, sandbox.prompt("go on", "two").notice]

    line = "Recall's moved plugin failed to load, so its work was not done. See `recall doctor`."
    assert told == [line, "", line]
    assert has(findings(sandbox, exits=1), "plugin moved", "fault", "Install Recall again")


def test_a_feature_without_an_entry_point_is_a_problem():
    installed = discover(disabled=())

    assert problems_with(installed) == ()
    [problem] = problems_with(each for each in installed if each.name != "guards")
    assert "these are off: guards." in problem


def test_a_failure_to_derive_in_the_worker_is_told_once(sandbox):
    sandbox.prompt("hello")
    sandbox.recall("flush")  # The upkeep has now run.
    sandbox.install_plugin("breaker", BREAKS_DERIVING)
    notices = []
    for rule in ("never push to main", "never run make clean"):
        notices.append(sandbox.prompt(rule).notice)
        sandbox.recall("flush")
        notices.append(sandbox.tool().notice)

    assert " ".join(notices).count("guards plugin failed") == 1
    assert has(findings(sandbox), "outage", "warning", "Plugin guards failed in on_memory_changed: TypeError")


def test_an_entry_that_is_set_aside_is_told(sandbox):
    (sandbox.home / "journal").mkdir()
    (sandbox.home / "journal/0-torn.v1.json").write_text("{")
    sandbox.recall("flush")

    assert ["could not apply" in sandbox.tool().notice for _ in range(2)] == [True, False]


def test_a_setting_that_goes_bad_during_a_session_is_told(sandbox):
    sandbox.hook("SessionStart", source="startup")
    (sandbox.home / "config.toml").write_text("review = [")

    assert ["config.toml" in sandbox.prompt("go on").notice for _ in range(2)] == [True, False]
