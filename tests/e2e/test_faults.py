"""Whatever breaks, the agent goes on and nothing acknowledged is lost."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.fake_credentials import cases
from support.sandbox import BIN, eventually

RULE = "use pnpm here, not npm"
HEAVY = {
    "typer",
    "pydantic",
    "pydantic_settings",
    "mcp",
    "rich",
    "sqlite_utils",
    "importlib_metadata",
    "filelock",
    "psutil",
}


WRITER = """
import sys
from recall_core import Draft, Recall
for rule in sys.argv[1:]:
    Recall().remember(Draft(text=rule, origin="user"))
"""


@pytest.mark.alone
def test_16_parallel_writers_of_25_rules_lose_none(sandbox):
    rules = [
        [f"From now on use helper{writer}x{n} for module m{writer}x{n}" for n in range(25)]
        for writer in range(16)
    ]

    def teach(writer):
        by_hook, by_command, by_api = rules[writer][:4], rules[writer][4], rules[writer][5:]
        for rule in by_hook:
            sandbox.prompt(rule, f"writer {writer}", env={"RECALL_LLM": "off" if writer else "auto"})
        sandbox.recall("store", by_command)
        assert sandbox.run([BIN / "python", "-c", WRITER, *by_api]).returncode == 0

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(teach, range(16)))

    stored = sandbox.everything()
    assert sorted(memory["text"] for memory in stored) == sorted(rule for each in rules for rule in each)
    assert {(memory["state"], memory["times_taught"]) for memory in stored} == {("active", 1)}


@pytest.mark.parametrize("locking_mode", ["NORMAL", "EXCLUSIVE"])
def test_a_locked_database_still_delivers_and_learns_later(sandbox, locking_mode):
    sandbox.remember(RULE)
    with closing(sqlite3.connect(sandbox.home / "recall.db", isolation_level=None)) as holder:
        holder.execute(f"PRAGMA locking_mode = {locking_mode}")
        holder.execute("BEGIN EXCLUSIVE")
        sandbox.prompt("never commit to main")

        briefing = sandbox.briefing()

        assert RULE in briefing
        assert "never commit" not in briefing
    eventually(lambda: "never commit to main" in sandbox.briefing())


BAD_INPUT = {
    "empty": (b"", "not JSON"),
    "garbage": (bytes(range(256)), "not JSON"),
    "truncated": (b'{"hook_event_name": "UserPromptSubmit", "prom', "not JSON"),
    "array": (b"[]", "not a JSON object"),
    "no event": (b"{}", "no hook_event_name"),
    "nested": (b"[" * 500_000, "nested too deeply"),
    "huge": (b" " * (33 << 20), "over 32 MiB"),
}


@pytest.mark.parametrize("kind", BAD_INPUT)
def test_bad_input_is_skipped_and_doctor_says_why(sandbox, kind):
    stdin, cause = BAD_INPUT[kind]

    assert sandbox.raw_hook(stdin).output == {}

    [failure] = [check for check in sandbox.json("doctor") if check["subject"] == "claude-code last failure"]
    assert cause in failure["detail"]


@pytest.mark.parametrize("arguments", [[], ["--help"], ["no-such-host"]])
def test_wrong_arguments_never_block(sandbox, arguments):
    done = sandbox.run([BIN / "recall-hook", *arguments], stdin=b"{}")

    assert (done.returncode, done.stdout) == (0, b"")


def test_stdin_that_never_closes_does_not_hold_the_agent(sandbox):
    argv = [BIN / "recall-hook", "claude-code"]
    with subprocess.Popen(argv, env=sandbox.env, cwd=sandbox.project, stdin=subprocess.PIPE) as hook:
        assert hook.wait(60) == 0


def test_a_payload_with_no_end_is_skipped_for_its_size(sandbox):
    with open("/dev/zero", "rb") as endless:
        subprocess.run([BIN / "recall-hook", "claude-code"], env=sandbox.env, stdin=endless, check=True)

    assert "over 32 MiB" in (sandbox.home / "logs/recall.log").read_text()


def test_odd_characters_do_not_lose_a_rule(sandbox):
    sandbox.prompt("\ud83d \0 ok.\nnever commit to main", session="../../\0\ud800")

    assert [memory["text"] for memory in sandbox.everything()] == ["never commit to main"]


def test_the_start_and_end_of_a_huge_prompt_are_examined(sandbox):
    filler = "0123 4567 89\n" * 50_000

    sandbox.prompt(
        f"From now on use tabs.\n\n{filler}From now on use yarn.\n\n{filler}\nFrom now on use ruff."
    )

    assert sorted(memory["text"][-9:-1] for memory in sandbox.everything()) == ["use ruff", "use tabs"]


def test_a_corrupt_store_is_left_alone_and_what_is_taught_waits(sandbox):
    sandbox.remember(RULE)
    database = sandbox.home / "recall.db"
    database.write_bytes(b"not a database" * 1000)

    assert "damaged" in sandbox.hook("SessionStart").notice
    assert sandbox.prompt("never commit to main").output == {}
    assert "damaged" in sandbox.recall("doctor", exits=1).stdout
    assert "damaged" in sandbox.error("list")
    assert "damaged" in sandbox.error("flush")
    assert database.read_bytes() == b"not a database" * 1000

    eventually(lambda: not sandbox.processes())
    database.rename(sandbox.root / "set-aside.db")
    assert [memory["text"] for memory in sandbox.everything()] == ["never commit to main"]
    assert "never commit to main" in sandbox.tool().context  # the briefing that it missed


def test_rules_are_delivered_when_nothing_can_be_written(sandbox):
    sandbox.remember(RULE)
    for folder in ("journal", "sessions", "snapshots", "logs", "state", "notices"):
        shutil.rmtree(sandbox.home / folder, ignore_errors=True)
        (sandbox.home / folder).touch()  # unlike permissions, this also stops root

    assert RULE in sandbox.briefing()
    answer = sandbox.prompt("never commit to main")
    assert (list(answer.output), "cannot learn from this prompt" in answer.notice) == (
        ["systemMessage"],
        True,
    )


def test_a_bad_setting_does_not_stop_delivery(sandbox):
    sandbox.remember(RULE)
    (sandbox.home / "config.toml").write_text("review = [")

    answer = sandbox.hook("SessionStart", env={"RECALL_LOAD_BUDGET_TOKENS": "lots"})
    sandbox.prompt("never commit to main")
    sandbox.recall("flush")

    assert (RULE in answer.context, "config.toml" in answer.notice) == (True, True)
    assert "never commit" not in sandbox.briefing()  # the file may have asked for review


@pytest.mark.cold
def test_an_entry_is_applied_once_when_the_worker_dies_before_it_commits(sandbox):
    mark = sandbox.root / "died"
    sandbox.install_plugin(
        "killer",
        f"""
        import os, pathlib

        @hookimpl
        def on_memory_changed():
            if not os.path.exists({str(mark)!r}):
                pathlib.Path({str(mark)!r}).touch()
                os.kill(os.getpid(), {int(signal.SIGKILL)})
        """,
    )
    sandbox.prompt(RULE)
    eventually(mark.exists)

    assert RULE in eventually(sandbox.briefing)  # any later hook starts another worker
    assert [memory["times_taught"] for memory in sandbox.everything()] == [1]


def test_an_entry_is_applied_once_when_the_worker_dies_after_it_commits(sandbox):
    sandbox.prompt("hello")
    sandbox.recall("flush")
    with sandbox.open().write():  # holds the worker back while the entry is copied
        sandbox.prompt(RULE)
        [entry] = (sandbox.home / "journal").glob("*.json")
        content = entry.read_bytes()
    sandbox.recall("flush")

    entry.write_bytes(content)

    assert [memory["times_taught"] for memory in sandbox.everything()] == [1]


def test_an_unreadable_entry_does_not_hold_up_the_rest(sandbox):
    journal = sandbox.home / "journal"
    journal.mkdir(parents=True)
    (journal / "0-torn.v1.json").write_text('{"at": "20')
    (journal / "0-folder.v1.json").mkdir()
    (journal / "0-newer.v2.json").write_text("{}")

    sandbox.prompt(RULE)

    assert [memory["text"] for memory in sandbox.everything()] == [RULE]
    assert [path.name for path in journal.glob("*.json")] == ["0-newer.v2.json"]
    assert (journal / "failed/0-torn.v1.json").exists()
    assert "could not be applied" in sandbox.recall("doctor").stdout


def test_a_prompt_is_kept_when_start_up_overruns_the_deadline(sandbox):
    gate = sandbox.root / "gate"
    sandbox.install_plugin(
        "slow", f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.05)"
    )

    assert sandbox.prompt(RULE).output == {}  # it returns while the gate is still shut

    gate.touch()
    assert [memory["text"] for memory in sandbox.everything()] == [RULE]


def test_an_entry_is_applied_under_its_own_sessions_settings(sandbox):
    sandbox.remember("a store to lock")
    with sandbox.open().write():
        sandbox.prompt("never commit to main", "strict", env={"RECALL_REVIEW": "all"})
        sandbox.prompt(RULE, "relaxed")

    states = {memory["session"]: memory["state"] for memory in sandbox.everything()}

    assert (states["strict"], states["relaxed"]) == ("proposed", "active")


def test_no_credential_reaches_the_disk(sandbox):
    secrets = [case for case in cases(7) if case["secret"]]
    text = "\n".join(case["text"] for case in secrets)
    sandbox.install_plugin(
        "recorder",
        """
        @hookimpl
        def on_outcome(event):
            raise ValueError(event.output)
        """,
    )
    sandbox.load(
        [{"text": case["text"], "fix": case["text"], "metadata": {"note": case["text"]}} for case in secrets]
    )
    sandbox.recall("checkpoint", "save", "--completed", text[:2000].rpartition("\n")[0], "--remaining", "x")
    with sandbox.open().write():  # keeps the entries in the journal
        sandbox.prompt(text)
        sandbox.hook("PostToolUseFailure", tool_name="Bash", tool_input={"command": text}, error=text)
        sandbox.tool(command=text)
        assert len(list((sandbox.home / "journal").glob("*.json"))) >= 3
        written = sandbox.bytes_on_disk()
    sandbox.recall("flush")
    written += sandbox.bytes_on_disk()

    assert [case["kind"] for case in secrets if case["secret"].encode() in written] == []


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"])
def test_a_warm_hook_imports_nothing_heavy(sandbox, event):
    sandbox.remember(RULE)
    listing = sandbox.root / "modules"
    script = f"""if True:
        import os, sys
        from recall_core.hook.process import HookRequest, run
        run(HookRequest(["claude-code"]))
        open({str(listing)!r}, "w").write(" ".join(sys.modules))
    """
    payload = json.dumps({"hook_event_name": event, "session_id": "s", "prompt": "never commit to main"})
    variables = {"RECALL_LLM": "off"}
    sandbox.recall("status", env=variables)

    sandbox.run([BIN / "python", "-c", script], stdin=payload.encode(), env=variables)

    modules = set(listing.read_text().split())
    assert "recall_claude_code" in modules
    assert not modules & {*HEAVY, "recall_codex", "recall_pi", "recall_kiro.runtime"}


@pytest.mark.cold
def test_a_projects_own_modules_are_never_imported(sandbox):
    for name in ("json", "sqlite3", "pluggy"):
        (sandbox.project / f"{name}.py").write_text("raise SystemExit(2)")

    sandbox.prompt(RULE)

    assert RULE in eventually(sandbox.briefing)


def test_a_lost_store_comes_back_from_the_daily_backup(sandbox):
    sandbox.prompt(RULE)
    before = sandbox.everything()
    eventually(lambda: not sandbox.processes())
    for file in sandbox.home.glob("recall.db*"):
        file.unlink()

    sandbox.recall("import", *sandbox.home.glob("backups/daily-*"))

    assert sandbox.everything() == before


def test_upkeep_removes_old_session_records(sandbox):
    sandbox.hook("SessionStart", "old")
    [old] = (sandbox.home / "sessions").iterdir()
    os.utime(old, (0, 0))

    sandbox.prompt("hello", "new")
    sandbox.recall("flush")

    [kept] = (sandbox.home / "sessions").iterdir()
    assert kept != old
