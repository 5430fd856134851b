"""Payloads and a transcript recorded from Codex 0.177.3."""

import json
from pathlib import Path

import pytest

from recall_codex.runtime import Codex
from recall_core import BeforeTool, FileAccess, Outcome, Prompt, SessionEnd, SessionStart, files_in_patch
from recall_core.testing import AdapterConformance
from support import payloads

PAYLOADS = payloads.load(__file__)
TRANSCRIPT = Path(__file__).with_name("transcript.jsonl")

EXPECTED = {
    "Interrupt": "SessionEnd turn",
    "PermissionRequest": "",
    "PostCompact": "",
    "PostToolUse.apply-patch": "Outcome edit ok",
    "PostToolUse.bash": "Outcome shell unknown",
    "PostToolUse.bash-exit-3": "Outcome shell unknown",
    "PostToolUse.mcp": "Outcome other ok",
    "PreCompact": "SessionEnd compact",
    "PreToolUse.apply-patch": "BeforeTool edit",
    "PreToolUse.bash": "BeforeTool shell",
    "PreToolUse.bash-workdir": "BeforeTool shell",
    "PreToolUse.mcp": "BeforeTool other",
    "PreToolUse.spawn-agent": "BeforeTool other",
    "SessionEnd": "SessionEnd exit",
    "SessionStart.clear": "SessionStart start",
    "SessionStart.compact": "SessionStart compact",
    "SessionStart.resume": "SessionStart resume",
    "SessionStart.startup": "SessionStart start",
    "Stop": "SessionEnd turn",
    "SubagentStart": "SessionStart subagent",
    "SubagentStop": "Outcome subagent unknown",
    "UserPromptSubmit": "Prompt person",
}


REPLY = {"payload": {"type": "item_completed", "item": {"type": "AgentMessage", "content": "It failed."}}}


class TestConformance(AdapterConformance):
    runtime = "codex"
    transcript = TRANSCRIPT.read_text() + json.dumps(REPLY)
    transcript_session = "01a2ac3f-a78c-7031-b9de-4cb3f484d49d"
    transcript_place = f"~/.codex/sessions/2026/12/25/rollout-2026-12-25T08-09-42-{transcript_session}.jsonl"
    payloads = {
        SessionStart: PAYLOADS["SessionStart.startup"],
        Prompt: PAYLOADS["UserPromptSubmit"] | {"prompt": "hello"},
        BeforeTool: PAYLOADS["PreToolUse.apply-patch"],
        Outcome: PAYLOADS["PostToolUse.bash"],
        SessionEnd: PAYLOADS["Stop"],
    }
    other_tool = (
        PAYLOADS["PreToolUse.mcp"] | {"tool_input": {"query": "x"}},
        PAYLOADS["PostToolUse.mcp"] | {"tool_input": {"query": "x"}},
    )
    failed_command = PAYLOADS["PostToolUse.bash-exit-3"] | {"transcript_path": str(TRANSCRIPT)}
    others_config = {
        ".codex/hooks.json": '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x"}]}]}}',
        ".codex/config.toml": 'model = "m"  # mine\n\n[mcp_servers.git]\ncommand = "git-mcp"\n'
        '\n[tui]\ntheme = "a"\n',
        "~/.codex/config.toml": "# mine\nmcp_servers = { git = { command = 'git-mcp' } }",
    }


def summary(folder, name, **fields):
    return payloads.summary(payloads.decode(Codex(), folder, PAYLOADS[name] | fields))


@pytest.mark.parametrize("name", sorted(PAYLOADS))
def test_each_recorded_payload_without_its_transcript(tmp_path, name):
    assert summary(tmp_path, name) == EXPECTED[name]


def test_the_exit_code_comes_from_the_end_of_the_transcript(tmp_path):
    transcript = tmp_path / "long.jsonl"
    transcript.write_bytes(b"x" * 5_000_000 + b"\n" + TRANSCRIPT.read_bytes() + b'{"torn')

    assert (
        summary(tmp_path, "PostToolUse.bash-exit-3", transcript_path=str(transcript))
        == "Outcome shell failed 3"
    )
    assert summary(tmp_path, "PostToolUse.bash", transcript_path=str(transcript)) == "Outcome shell unknown"


@pytest.mark.parametrize(
    "fields", [{"transcript_path": str(TRANSCRIPT)}, {"transcript_path": None}, {"agent_id": "a"}]
)
def test_a_prompt_of_exec_or_a_sub_agent_is_not_a_persons(tmp_path, fields):
    assert summary(tmp_path, "UserPromptSubmit", **fields) == "Prompt unverified"


@pytest.mark.parametrize(
    "result",
    [
        "Wall time: 0.25 seconds\nProcess running with session ID 24764\n",
        '{"chunk_id":"21","wall_time_seconds":0.25,"session_id":24764,"output":""}',
    ],
    ids=["called directly", "called from a script"],
)
def test_a_command_that_outlives_its_call_is_background_work_in_that_turn(tmp_path, result):
    turn, transcript = {"turn_id": PAYLOADS["Stop"]["turn_id"]}, tmp_path / "rollout.jsonl"
    started, ended = {"output": result}, {"item": {"type": "CommandExecution", "process_id": "24764"}}

    def is_busy(*rows):
        transcript.write_text("\n".join(json.dumps({"payload": row}, separators=(",", ":")) for row in rows))
        [end] = payloads.decode(Codex(), tmp_path, PAYLOADS["Stop"] | {"transcript_path": str(transcript)})
        return end.has_background_work

    assert [is_busy(turn, started), is_busy(turn, started, ended), is_busy(started, turn)] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize("fields", [{}, {"cwd": "/home/dev/project", "tool_input": {"workdir": "sub"}}])
def test_a_command_carries_its_workdir(tmp_path, fields):
    [event] = payloads.decode(Codex(), tmp_path, PAYLOADS["PreToolUse.bash-workdir"] | fields)

    assert event.call.folder == "/home/dev/project/sub"


def test_a_workdir_does_not_move_the_agent(tmp_path):
    command = PAYLOADS["PreToolUse.bash-workdir"]
    payloads.decode(
        Codex(), tmp_path, PAYLOADS["SessionStart.startup"] | {"session_id": command["session_id"]}
    )

    [event] = payloads.decode(Codex(), tmp_path, command)

    assert (event.cwd, event.call.folder) == ("/home/dev/project", "/home/dev/project/sub")


def test_a_patch_is_its_files_edits():
    patch = """*** Begin Patch
*** Add File: a: b.py
+x = 1
++*** Delete File: not-a-header
*** Update File: old.py
*** Move to: new.py
@@ def f():
 kept
-before
+after
*** End of File
*** Delete File: gone.py
*** End Patch"""

    assert files_in_patch(patch, "/app") == (
        FileAccess(path="/app/a: b.py", added="x = 1\n+*** Delete File: not-a-header", may_be_new=True),
        FileAccess(path="/app/old.py", is_deleted=True),
        FileAccess(path="/app/new.py", added="after", removed="before", may_be_new=True),
        FileAccess(path="/app/gone.py", is_deleted=True),
    )
