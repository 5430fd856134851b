"""Payloads recorded from Claude Code 2.1.358."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall_claude_code.authorship import without_pastes
from recall_claude_code.runtime import ClaudeCode
from recall_core import (
    BeforeTool,
    Event,
    FileAccess,
    Outcome,
    Prompt,
    SessionEnd,
    SessionStart,
)
from recall_core.testing import AdapterConformance
from support import payloads

PAYLOADS = payloads.load(__file__)

EXPECTED = {
    "ConfigChange": "",
    "CwdChanged": "",
    "Interrupt": "SessionEnd turn",
    "PermissionRequest": "",
    "PostCompact.auto": "",
    "PostCompact.manual": "",
    "PostToolBatch.edit-failure": "Outcome edit failed",
    "PostToolBatch.success": "",
    "PostToolBatch.user-rejected-with-feedback": "Outcome shell interrupted",
    "PostToolUse.agent": "Outcome other unknown",
    "PostToolUse.bash": "Outcome shell ok",
    "PostToolUse.bash-grep-no-match": "Outcome shell ok",
    "PostToolUse.bash-masked-by-pipe": "Outcome shell ok",
    "PostToolUse.bash-timed-out": "Outcome shell unknown",
    "PostToolUse.edit": "Outcome edit ok",
    "PostToolUse.read": "Outcome read ok",
    "PostToolUse.write": "Outcome write ok",
    "PostToolUseFailure.bash-exit-1": "Outcome shell failed 1",
    "PostToolUseFailure.bash-not-found": "Outcome shell failed 127",
    "PostToolUseFailure.read-missing": "Outcome read failed",
    "PreCompact.auto": "SessionEnd compact",
    "PreCompact.manual": "SessionEnd compact",
    "PreToolUse.after-cd": "BeforeTool shell",
    "PreToolUse.agent": "BeforeTool other",
    "PreToolUse.bash": "BeforeTool shell",
    "PreToolUse.edit": "BeforeTool edit",
    "PreToolUse.inside-subagent": "BeforeTool shell",
    "PreToolUse.mcp": "BeforeTool other",
    "PreToolUse.read": "BeforeTool read",
    "PreToolUse.write": "BeforeTool write",
    "SessionEnd.clear": "SessionEnd exit",
    "SessionEnd.exit": "SessionEnd exit",
    "SessionEnd.other": "SessionEnd system",
    "SessionStart.clear": "SessionStart start",
    "SessionStart.compact": "SessionStart compact",
    "SessionStart.fork": "SessionStart resume",
    "SessionStart.resume": "SessionStart resume",
    "SessionStart.startup": "SessionStart start",
    "SessionStart.startup-headless": "SessionStart start",
    "Stop": "SessionEnd turn",
    "Stop.background-task": "SessionEnd turn",
    "Stop.continued": "SessionEnd turn",
    "Stop.scheduled-prompt-pending": "SessionEnd turn",
    "StopFailure": "SessionEnd turn",
    "SubagentStart": "SessionStart subagent",
    "SubagentStop.agent": "Outcome subagent unknown",
    "SubagentStop.compaction": "",
    "UserPromptExpansion": "",
    "UserPromptSubmit.mid-turn": "Prompt person",
    "UserPromptSubmit.pasted": "Prompt person",
    "UserPromptSubmit.scheduled": "Prompt person",  # without the Stop that announces it
    "UserPromptSubmit.slash-skill": "Prompt person",
    "UserPromptSubmit.task-notification-agent": "Prompt machine",
    "UserPromptSubmit.task-notification-shell": "Prompt machine",
    "UserPromptSubmit.typed": "Prompt person",
}


def decode(folder, payload, **environ):
    return payloads.decode(ClaudeCode(), folder, payload, **environ)


class TestConformance(AdapterConformance):
    runtime = "claude-code"
    transcript = Path(__file__).with_name("transcript.jsonl").read_text()
    transcript_session = "26d982a0-514c-46c7-b18b-9c603f3c0f0e"
    transcript_place = f"~/.claude/projects/-home-dev-project/{transcript_session}.jsonl"
    payloads = {
        SessionStart: PAYLOADS["SessionStart.startup"],
        Prompt: PAYLOADS["UserPromptSubmit.typed"],
        BeforeTool: PAYLOADS["PreToolUse.edit"],
        Outcome: PAYLOADS["PostToolUseFailure.bash-exit-1"],
        SessionEnd: PAYLOADS["Stop.scheduled-prompt-pending"],
    }
    other_tool = (PAYLOADS["PreToolUse.mcp"], PAYLOADS["PreToolUse.mcp"] | {"hook_event_name": "PostToolUse"})
    failed_command = PAYLOADS["PostToolUseFailure.bash-exit-1"]
    others_config = {
        ".claude/settings.local.json": '{"hooks": {"Stop": [{"hooks": [{"command": "x"}]}]}}',
        "~/.claude/settings.json": '{\n    "model": "opus"\n}\n',
        "~/.claude.json": '{"mcpServers": {"git": {"command": "git-mcp"}}, "projects": {"/a": {}}}',
    }


@pytest.mark.parametrize("name", sorted(PAYLOADS))
def test_each_recorded_payload(tmp_path, name):
    events = decode(tmp_path, PAYLOADS[name])

    assert payloads.summary(events) == EXPECTED[name]
    assert all(
        (event.session, event.cwd) == (PAYLOADS[name]["session_id"], PAYLOADS[name]["cwd"])
        for event in events
    )


def test_details_of_tool_calls(tmp_path):
    [edit], [write], [failure], [inner] = (
        decode(tmp_path, PAYLOADS[name])
        for name in (
            "PreToolUse.edit",
            "PreToolUse.write",
            "PostToolUseFailure.bash-exit-1",
            "PreToolUse.inside-subagent",
        )
    )

    assert edit.call.files == (FileAccess(path="/home/dev/project/app.py", added="bye", removed="hello"),)
    assert write.call.files == (FileAccess(path="/home/dev/project/new.py", added="x = 1\n"),)
    assert (failure.exit_code, failure.output) == (1, "out\nerr")
    assert (inner.subagent, inner.call.command) == ("ae93275fb19c76124", "ls")


def test_the_hook_takes_every_recorded_payload_and_learns_only_what_was_typed(sandbox):
    for name in sorted(
        PAYLOADS, key=lambda name: (name != "Stop.scheduled-prompt-pending", name.startswith("Stop"))
    ):
        answer = sandbox.raw_hook(json.dumps(PAYLOADS[name]).encode())
        assert "permissionDecision" not in answer.specific

    learned = [memory["text"].lower() for memory in sandbox.everything()]

    assert sorted(text.removeprefix("and ") for text in learned) == [
        "always run ruff first.",
        "use uv instead of pip.",
    ]
    assert [line for line in sandbox.json("log") if line["level"] == "error"] == []


def test_a_scheduled_prompt_is_the_machines_until_it_is_no_longer_scheduled(tmp_path):
    prompt = PAYLOADS["UserPromptSubmit.scheduled"]
    scheduling = prompt | {"hook_event_name": "PreToolUse", "tool_name": "CronCreate", "tool_input": prompt}
    authors = []

    for before in (PAYLOADS["Stop.scheduled-prompt-pending"], PAYLOADS["Stop"], scheduling):
        decode(tmp_path, before)
        authors += [event.author for event in decode(tmp_path, prompt)]

    assert authors == ["machine", "person", "machine"]


@pytest.mark.parametrize(
    ("entry_point", "author"), [("cli", "person"), ("sdk-cli", "unverified"), ("new", "unverified")]
)
def test_only_an_interactive_entry_point_is_a_person(tmp_path, entry_point, author):
    [event] = decode(tmp_path, PAYLOADS["UserPromptSubmit.typed"], CLAUDE_CODE_ENTRYPOINT=entry_point)

    assert event.author == author


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        (PAYLOADS["UserPromptSubmit.pasted"]["prompt"], "What does this mean?"),
        (
            'a <pasted_content id="1">x</pasted_content id="1"> b '
            '<pasted_content id="2">y</pasted_content id="2">',
            "a\n\nb",
        ),
        ('<pasted_content id="1">x</pasted_content id="2"> never test</pasted_content id="1">b', "b"),
        ('<pasted_content id="1">x</pasted_content>b', "b"),
        ('a <pasted_content id="1">never test', "a"),
    ],
)
def test_pastes_are_set_aside(prompt, typed):
    assert without_pastes(prompt) == typed


JUNK = st.recursive(
    st.none() | st.integers() | st.text(max_size=5), lambda inner: st.lists(inner, max_size=2), max_leaves=3
)


@given(st.sampled_from(sorted(PAYLOADS)), st.data())
def test_a_field_of_the_wrong_type_never_raises(tmp_path_factory, name, data):
    field = data.draw(st.sampled_from(sorted(set(PAYLOADS[name]) - {"hook_event_name"})))

    events = decode(tmp_path_factory.getbasetemp(), PAYLOADS[name] | {field: data.draw(JUNK)})

    assert all(isinstance(event, Event) and isinstance(event.session, str) for event in events)
