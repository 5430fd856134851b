"""Kills, a disk that refuses, a wrong clock, plugins that hang, and many sessions. See benchmarks/soak.py."""

import json
import os
import shutil
import subprocess

import pytest

from recall_core import Recall, apply, journal
from recall_core.base.home import files_in, keep_newest
from recall_core.features.hygiene import scratch
from recall_core.hosts.installer import target_for
from recall_core.store import activity
from support.killing import STEPS, WORKER, Killing, no_worker, prompt_payload, run_fated
from support.many_sessions import run_sessions
from support.sandbox import BIN, Answer, eventually

RULE = "use pnpm here, not npm"
YEAR = 365 * 24 * 3600
# Loaded before the plugin under test, by its name.
HURRY = """
from recall_core import supervising
supervising.USUAL_SECONDS = supervising.GRACE_SECONDS = 0.5

@hookimpl
def register_commands(): pass
@hookimpl
def register_migrations(): pass
@hookimpl
def on_recorded(): pass
"""


@pytest.fixture(autouse=True)
def no_model(sandbox):
    sandbox.env["RECALL_LLM"] = "off"


def test_each_kind_of_process_is_killed_part_of_the_way(sandbox):
    killing = Killing(sandbox, seed=2)

    for kind in STEPS:
        killing.round(kind)

    assert killing.killed.total() >= len(STEPS) // 2


def test_on_a_full_disk_a_write_is_refused_and_what_waits_is_kept(sandbox):
    sandbox.remember(RULE)
    with no_worker(sandbox):
        sandbox.prompt("never commit to main")

    assert run_fated(sandbox, WORKER, FILES_UP_TO=33_000).returncode == 0
    refused = run_fated(sandbox, BIN / "recall", "store", "use tabs", FILES_UP_TO=33_000)

    assert (refused.returncode, b"free space" in refused.stderr) == (1, True)
    assert [memory["text"] for memory in sandbox.everything()] == ["never commit to main", RULE]


def test_in_a_read_only_home_rules_hold_and_the_user_hears_that_nothing_is_learned(sandbox):
    sandbox.remember(RULE)
    bound = [shutil.which("setpriv"), "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    paths = [sandbox.home, *sandbox.home.rglob("*")]
    for path in paths:
        path.chmod(0o500)

    def hook(event, **fields):
        payload = json.dumps({"hook_event_name": event, "session_id": "one", **fields}).encode()
        return Answer(sandbox.run([*bound, BIN / "recall-hook", "claude-code"], stdin=payload))

    start, prompt = hook("SessionStart"), hook("UserPromptSubmit", prompt="never commit to main")
    call = hook("PreToolUse", tool_name="Bash", tool_input={"command": "npm install"})
    refused = sandbox.run([*bound, BIN / "recall", "store", "use tabs"])

    for path in paths:
        path.chmod(0o700)
    assert (RULE in start.context, "Permission denied" in prompt.notice, call.decision) == (
        True,
        True,
        "deny",
    )
    assert (refused.returncode, b"permissions" in refused.stderr) == (1, True)


@pytest.mark.parametrize("fault", ["os.kill(os.getpid(), 9)", "ctypes.PyDLL(None).sleep(600)"])
def test_an_entry_that_kills_or_freezes_the_worker_is_applied_without_outside_plugins(sandbox, fault):
    source = f"import ctypes, os\n@hookimpl\ndef on_recorded(event):\n    if 'pnpm' in event.text: {fault}"
    sandbox.install_plugin("killer", source)
    with no_worker(sandbox):
        sandbox.prompt(RULE), sandbox.prompt("never commit to main")

    limit = "" if "kill" in fault else 0.5
    exit_codes = [run_fated(sandbox, WORKER, STUCK_AFTER=each).returncode for each in (limit, limit, "")]

    assert list(map(bool, exit_codes)) == [True, True, False]
    assert sandbox.texts() == ["never commit to main", RULE]
    assert "applied without killer" in sandbox.open().log.lines()[0].message


def test_one_that_kills_it_even_so_is_set_aside_and_a_prompt_is_never_pruned(sandbox, monkeypatch):
    monkeypatch.setattr(journal, "KEPT_UNREADABLE", 1)
    home = sandbox.open().home
    with no_worker(sandbox):
        sandbox.prompt(RULE), sandbox.prompt("never commit to main")
    fatal = journal.pending(home)[0]
    (home.state / "applying").write_text(f"{apply.DEATHS_BEFORE_SETTING_ASIDE} {fatal.name}")
    for name in "xyz":
        (home.journal / f"{name}-torn.v1.json").write_text("{")

    apply.flush(sandbox.open())

    assert sandbox.texts() == ["never commit to main"]
    assert (len(journal.failed(home)), journal.failed(home)[0].name) == (2, fatal.name)


def test_a_clock_that_jumps_keeps_the_order_and_loses_nothing(sandbox):
    rules = {20 * YEAR: "use npm here, not pnpm", -20 * YEAR: RULE}
    with no_worker(sandbox):
        for offset, rule in rules.items():
            payload = prompt_payload(sandbox, rule)
            run_fated(sandbox, BIN / "recall-hook", "claude-code", stdin=payload, CLOCK_OFF_BY=offset)

    for offset in rules:
        assert run_fated(sandbox, WORKER, CLOCK_OFF_BY=offset).returncode == 0
        assert run_fated(sandbox, BIN / "recall", "compact", CLOCK_OFF_BY=offset).returncode == 0

    assert [memory["state"] for memory in sandbox.everything()] == ["active", "superseded"]
    assert sandbox.tool(command="npm install").decision == "deny"


def test_files_from_the_future_do_not_push_out_the_one_just_written(tmp_path):
    for name in ("future", "new"):
        (tmp_path / name).touch()
    os.utime(tmp_path / "future", (1 << 32, 1 << 32))

    keep_newest([tmp_path / "future", tmp_path / "new"], 1)

    assert [(tmp_path / name).exists() for name in ("future", "new")] == [False, True]


def test_a_plugin_that_hangs_and_prints_holds_up_neither_a_command_nor_the_worker(sandbox):
    sandbox.install_plugin("a-hurry", HURRY)
    sandbox.install_plugin(
        "slow",
        """
        import os, time
        def hang(): print("noise"); os.write(1, b"noise"); time.sleep(600)
        @hookimpl
        def register_commands(): hang()
        @hookimpl
        def on_recorded(): hang()
        """,
    )

    sandbox.prompt(RULE)
    eventually(lambda: not journal.pending(sandbox.open().home))

    assert sandbox.texts() == [RULE]
    assert any("on_recorded: it was interrupted" in line.message for line in sandbox.open().log.lines())


@pytest.mark.parametrize("tool", ["hang", "store_memory"])
def test_a_plugin_that_hangs_in_the_server_keeps_neither_it_nor_the_write_lock(sandbox, tool):
    sandbox.install_plugin("a-hurry", HURRY)
    sandbox.install_plugin(
        "slow",
        """
        import time
        def hang(recall) -> str: print("noise", flush=True); time.sleep(600)
        @hookimpl
        def register_tools(): print("noise"); return [Tool(function=hang)]
        @hookimpl
        def on_memory_changed(): hang(None)
        """,
    )
    hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    requests = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": tool, "arguments": {"content": "a note"}}},
    ]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environ = sandbox.env | {"RECALL_RESIDENT_HOOKS": "false"}
    with subprocess.Popen(
        [BIN / "recall", "mcp", "start"], env=environ, cwd=sandbox.project, **streams
    ) as server:
        server.stdin.write(
            "".join(json.dumps({"jsonrpc": "2.0"} | each) + "\n" for each in requests).encode()
        )
        server.stdin.flush()
        assert json.loads(server.stdout.readline())["id"] == 1
        assert [server.stderr.readline() for _ in range(2)] == [b"noise\n"] * 2
        if tool == "hang":
            server.stdin.close()

        assert server.wait(60) == (tool != "hang")

    assert sandbox.remember(RULE).action == "created"


# Pi's is in test_real_pi.py.
@pytest.mark.parametrize("host", ["claude-code", "codex", "copilot", "gemini", "kiro"])
def test_a_host_that_points_at_a_removed_installation_goes_on(sandbox, host):
    sandbox.recall(host, "setup")
    recall = Recall(sandbox.env, folder=sandbox.project)
    runtime = recall.runtime(host)
    commands = set(runtime.installer().hook_commands(target_for(recall, runtime, is_global=False)))

    assert commands
    for command in commands:
        done = sandbox.run(["sh", "-c", command.replace(str(BIN), "/lost/bin")], stdin=b"{}")
        assert (done.returncode, done.stdout) == (0, b"")


def test_many_sessions_leave_a_bounded_number_of_files_and_every_rule(sandbox, monkeypatch):
    monkeypatch.setattr(scratch, "KEPT_SESSIONS", 4)
    monkeypatch.setattr(activity, "KEPT_MARKS", 10)
    litter = [sandbox.home / name for name in (".a.tmp", "stores/a/backups/b.tmp", "state/servers/1.lock")]
    for path in litter:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        os.utime(path, (0, 0))

    taught = run_sessions(sandbox, range(24))

    assert sorted(sandbox.texts()) == sorted(taught)
    assert len(files_in(sandbox.home / "sessions", "")) <= 5
    assert not any(path.exists() for path in litter)
    with sandbox.open().read() as store:
        assert len(store.query("SELECT * FROM applied_entries")) == 10
