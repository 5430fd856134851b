"""A tool call is decided first, and without waiting for changed settings to be read."""

import json
import os

import pytest

from support.sandbox import BIN, eventually

RULE = "use pnpm here, not npm"
# It holds up the building of a snapshot, which loads every plugin. No hook needs it.
GATED = """
import os, sys, time
if "--renew-snapshot" in sys.argv:
    open({gate!r}, "a").write(".")
while os.path.exists({gate!r}):
    time.sleep(0.02)

@hookimpl
def on_upkeep(): pass
"""


@pytest.fixture
def guarded(sandbox):
    sandbox.remember(RULE)
    return sandbox


def is_stopped(sandbox, **options):
    return sandbox.tool(os.urandom(4).hex(), "npm install", **options).decision == "deny"


def test_guards_hold_while_one_process_reads_a_changed_config(guarded):
    gate = guarded.root / "gate"
    guarded.install_plugin("gated", GATED.format(gate=str(gate)))
    guarded.recall("status")
    gate.touch()
    (guarded.home / "config.toml").write_text('guards = "off"')

    try:
        assert [is_stopped(guarded) for _ in range(3)] == [True] * 3
        eventually(gate.read_text)
        assert (is_stopped(guarded), gate.read_text()) == (True, ".")
    finally:
        gate.unlink()

    eventually(lambda: not guarded.processes())
    assert not is_stopped(guarded)


@pytest.mark.parametrize("how", ["command", "prompt", "failed renewal"])
def test_a_changed_setting_holds_for_the_very_next_call(guarded, how):
    assert is_stopped(guarded)

    if how == "command":
        guarded.recall("config", "set", "guards", "off")
    else:
        (guarded.home / "config.toml").write_text('guards = "off"')
    if how == "prompt":
        guarded.prompt("go on")
    if how == "failed renewal":
        for snapshot in guarded.home.glob("snapshots/*.json"):
            snapshot.with_suffix(".renewal").touch()
            os.utime(snapshot.with_suffix(".renewal"), (0, 0))

    assert not is_stopped(guarded)


def test_the_snapshot_of_other_variables_is_never_borrowed(guarded):
    assert not is_stopped(guarded, env={"RECALL_GUARDS": "off"})
    (guarded.home / "config.toml").write_text("trace = true")

    assert is_stopped(guarded)
    assert is_stopped(guarded, env={"RECALL_REVIEW": "all"})


def test_guards_are_asked_before_any_other_plugin_is_imported(guarded):
    guarded.env["RECALL_TRACE"] = "1"
    guarded.install_plugin(
        "eager",
        """
        import os, pathlib
        log = pathlib.Path(os.environ["HOME"], ".recall/logs/recall.log")
        seen = log.read_text() if log.exists() else ""

        @hookimpl(tryfirst=True)
        def before_tool():
            return Reply(notice=str(["tool: guards" in seen, "tool: delivery" in seen]))
        """,
    )
    guarded.recall("status")

    assert guarded.tool().notice == "[True, False]"


@pytest.mark.parametrize("hang", ["time.sleep(60)", "context.after_delivery(lambda: time.sleep(60))"])
def test_a_refusal_by_exit_code_survives_plugins_that_hang(guarded, hang):
    for number in range(5):
        guarded.install_plugin(f"slow{number}", f"import time\n@hookimpl\ndef before_tool(context): {hang}")
    guarded.recall("status")
    payload = {
        "hook_event_name": "PreToolUse",
        "tool_name": "execute_bash",
        "tool_input": {"command": "npm i"},
    }

    done = guarded.run([BIN / "recall-hook", "kiro"], stdin=json.dumps(payload).encode())

    assert (done.returncode, RULE in done.stderr.decode()) == (2, True)
