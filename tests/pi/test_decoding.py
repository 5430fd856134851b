"""Events recorded from Pi 0.73.1 and 1.10.0."""

from pathlib import Path

import pytest

from recall_core import BeforeTool, FileAccess, Outcome, Prompt, SessionEnd, SessionStart
from recall_core.testing import AdapterConformance
from recall_pi.runtime import Pi
from support import payloads

ADDED_BY_EXTENSION = {"sessionId": "s1", "cwd": "/home/dev/project", "hasUI": True}
PAYLOADS = {name: event | ADDED_BY_EXTENSION for name, event in payloads.load(__file__).items()}

EXPECTED = {
    "agent_end": "SessionEnd turn",
    "agent_settled": "",
    "before_agent_start": "",
    "context": "",
    "input": "Prompt person",
    "input-extension": "Prompt machine",
    "input-rpc": "Prompt unverified",
    "input-while-busy": "Prompt person",
    "session_before_compact": "SessionEnd compact",
    "session_compact": "SessionStart compact",
    "session_shutdown": "SessionEnd exit",
    "session_shutdown-new": "SessionEnd exit",
    "session_start": "SessionStart start",
    "session_start-new": "SessionStart start",
    "tool_call-bash": "BeforeTool shell",
    "tool_call-edit": "BeforeTool edit",
    "tool_call-read": "BeforeTool read",
    "tool_call-write": "BeforeTool write",
    "tool_execution_end-invalid-args": "",
    "tool_result-bash": "Outcome shell ok 0",
    "tool_result-bash-aborted": "Outcome shell interrupted",
    "tool_result-bash-failed": "Outcome shell failed 127",
    "tool_result-bash-timeout": "Outcome shell failed",
    "tool_result-edit": "Outcome edit ok",
    "tool_result-edit-failed": "Outcome edit failed",
    "tool_result-read-failed": "Outcome read failed",
}


class TestConformance(AdapterConformance):
    runtime = "pi"
    transcript = Path(__file__).with_name("session.jsonl").read_text()
    transcript_session = "01a2ac40-546a-70c7-84ed-613733cb2e4e"
    transcript_place = f"~/.pi/agent/sessions/--home-dev-project--/2026-12-25_{transcript_session}.jsonl"
    payloads = {
        SessionStart: PAYLOADS["1.10.0-session_start"],
        Prompt: PAYLOADS["0.73.1-input-while-busy"],
        BeforeTool: PAYLOADS["1.10.0-tool_call-edit"],
        Outcome: PAYLOADS["1.10.0-tool_result-bash-failed"],
        SessionEnd: PAYLOADS["0.73.1-agent_end"],
    }
    other_tool = tuple(
        PAYLOADS[f"1.10.0-{event}-bash"] | {"toolName": "recall_delete_memory"}
        for event in ("tool_call", "tool_result")
    )
    failed_command = PAYLOADS["0.73.1-tool_result-bash-failed"]
    merges_into_config = False
    others_config = {
        "~/.pi/agent/settings.json": '{"packages": []}',
        "~/.pi/agent/extensions/theirs.js": "export default function () {}\n",
    }


def summary(folder, name, **fields):
    return payloads.summary(payloads.decode(Pi(), folder, PAYLOADS[name] | fields))


@pytest.mark.parametrize("name", sorted(PAYLOADS))
def test_each_recorded_event(tmp_path, name):
    assert summary(tmp_path, name) == EXPECTED[name.partition("-")[2]]


def test_an_edit_has_its_whole_path(tmp_path):
    [event] = payloads.decode(Pi(), tmp_path, PAYLOADS["0.73.1-tool_call-edit"])

    assert event.call.files == (FileAccess(path="/home/dev/project/a.txt", added="two", removed="one"),)


def test_what_is_not_the_users_or_the_agents_work(tmp_path):
    assert summary(tmp_path, "1.10.0-input", hasUI=False) == "Prompt unverified"
    assert summary(tmp_path, "1.10.0-input", text="/review never mind style") == "Prompt machine"
    assert summary(tmp_path, "1.10.0-tool_call-bash", toolName="recall_search_memory") == ""


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        (["model_change"], "SessionStart start"),
        (["message"], "SessionStart resume"),
        (["message", "recall", "message"], ""),
        (["message", "recall", "compaction"], "SessionStart resume"),
        (["message", "compaction", "recall"], ""),
    ],
)
def test_a_session_is_briefed_unless_it_still_holds_our_message(tmp_path, marks, expected):
    entries = [
        {"type": "custom_message", "customType": mark} if mark == "recall" else {"type": mark}
        for mark in marks
    ]

    assert summary(tmp_path, "1.10.0-session_start", entries=entries) == expected


def test_the_extension_stays_until_the_last_project_is_taken_off_the_list(sandbox):
    other = sandbox.repository("other")
    before = sandbox.files()
    sandbox.recall("pi", "setup")
    sandbox.recall("pi", "doctor", cwd=other, exits=1)
    sandbox.recall("pi", "setup", cwd=other)

    sandbox.recall("pi", "uninstall")

    sandbox.recall("pi", "doctor", exits=1)
    sandbox.recall("pi", "doctor", cwd=other)
    sandbox.recall("pi", "uninstall", cwd=other)
    assert sandbox.files() == before
