"""Claude Code's hooks, when Copilot or Cursor runs them."""

import json
from pathlib import Path

import pytest

from recall_claude_code.runtime import ClaudeCode
from recall_core import Payload
from recall_core.hook.dispatch import Dispatch
from recall_core.hook.request import new_id
from recall_core.hosts.diagnosis import host_checks
from support import payloads
from support.agent import Agent
from support.copilot_session import payload

RULE = "use pnpm here, not npm"
COPILOTS = payloads.load(Path(__file__).parents[1] / "copilot" / "payloads")
NO_ADAPTER = {"RECALL_DISABLE_PLUGINS": "copilot"}


def send(sandbox, given, wiring=("claude-code", ""), **variables):
    """Returns the reply's JSON."""
    given = Payload(given | {"cwd": str(sandbox.project)})
    dispatch = Dispatch(sandbox.open(**variables), *wiring, new_id(), given, pytest.fail)
    dispatch.record()
    dispatch.decide()
    dispatch.consult()
    response = dispatch.answer()
    dispatch.finish(was_delivered=True)
    return json.loads(response.stdout or "{}")


def shell(command, event="PreToolUse", **fields):
    return payload(event, tool_name="Bash", tool_input={"command": command}, **fields)


def test_a_sender_is_known_by_its_payload_whatever_variables_it_has_inherited():
    def senders(recorded, **environ):
        found = (ClaudeCode().true_sender(Payload(each), environ) for each in recorded.values())
        return {sender and sender.name for sender in found}

    assert senders(COPILOTS) == senders(COPILOTS, CLAUDECODE="1") == {"copilot"}
    assert senders(payloads.load(__file__), COPILOT_CLI="1", COPILOT_PROJECT_DIR="/app") == {None}


@pytest.mark.parametrize(
    "wirings",
    [
        [("claude-code", "")],
        [("copilot", "project"), ("claude-code", "")],
        [("claude-code", ""), ("copilot", "user"), ("copilot", "project")],
    ],
)
def test_copilots_adapter_answers_each_event_once(sandbox, wirings):
    sandbox.remember(RULE)
    events = [COPILOTS["SessionStart"], shell("npm install"), shell("npm install")]

    replies = [[reply for wiring in wirings if (reply := send(sandbox, each, wiring))] for each in events]

    [briefing], [first], [second] = replies
    assert RULE in briefing["additionalContext"]
    assert first["permissionDecision"] == second["permissionDecision"] == "deny"


def test_without_the_adapter_guards_hold_and_nothing_false_is_stored(sandbox):
    (sandbox.project / "migrations").mkdir()
    (sandbox.project / "migrations/1.sql").touch()
    for rule in (RULE, "never edit files in migrations/", "never use console.log"):
        sandbox.remember(rule)
    edit = payload("PreToolUse", tool_name="Edit", tool_input={"path": "migrations/1.sql", "new_str": "x"})
    create = payload(
        "PreToolUse", tool_name="Write", tool_input={"path": "a.js", "file_text": "console.log(1)"}
    )
    unfinished = shell("make", "PostToolUse", tool_result={"text_result_for_llm": "<command started>"})
    dropped = [
        COPILOTS["SessionStart"],
        COPILOTS["SubagentStart"],
        COPILOTS["PostToolUse.bash-exit-3"],
        unfinished,
    ]

    assert [send(sandbox, each, **NO_ADAPTER) for each in dropped] == [{}] * 4
    refusals = [send(sandbox, each, **NO_ADAPTER) for each in (shell("npm install"), edit, create)]
    briefing = send(sandbox, payload("UserPromptSubmit", prompt="never commit to main"), **NO_ADAPTER)

    assert [each["permissionDecision"] for each in refusals] == ["deny"] * 3
    assert RULE in briefing["additionalContext"]  # the first reply in which it can reach the model
    waiting = b"".join(path.read_bytes() for path in sandbox.home.glob("journal/**/*") if path.is_file())
    assert [status in waiting for status in (b'"failed"', b'"unknown"', b'"ok"')] == [True, True, False]
    Agent(sandbox, **NO_ADAPTER).settle()
    assert sandbox.json("list", "--state", "proposed")[0]["text"] == "never commit to main"


def test_cursors_calls_leave_nothing_but_a_line_in_doctor(sandbox):
    sandbox.recall("claude-code", "setup")
    common = {"conversation_id": "c", "cursor_version": "3.20.17", "user_email": "someone@example.test"}
    prompt = {
        "hook_event_name": "beforeSubmitPrompt",
        "prompt": RULE,
        "workspace_roots": [str(sandbox.project)],
    }

    for fields in (prompt, prompt | {"hook_event_name": "UserPromptSubmit"}, {}):
        assert sandbox.raw_hook(json.dumps(common | fields).encode()).output == {}

    recall = sandbox.open()
    assert (recall.log.lines(), recall.log.last_call("claude-code")) == ([], None)
    assert b"someone@" not in sandbox.bytes_on_disk()
    assert RULE.encode() not in sandbox.bytes_on_disk()
    said = sandbox.recall("claude-code", "doctor").stdout
    assert ("Cursor runs these hooks" in said, "never fired" in said) == (True, True)


def test_doctor_names_the_missing_package_where_copilot_would_run_the_hooks(sandbox, monkeypatch):
    monkeypatch.chdir(sandbox.project)
    monkeypatch.setattr("recall_core.hosts.diagnosis.can_rehearse", lambda _: False)

    def statuses(**variables):
        checks = host_checks(sandbox.open(**variables), ClaudeCode(), must_be_wired=True)
        found = {each.subject: each for each in checks if "hooks in" in each.subject}
        assert all(("recall-copilot" in each.detail) == ("copilot" in name) for name, each in found.items())
        return {name.split()[-1]: each.status for name, each in found.items()}

    sandbox.recall("claude-code", "setup")
    assert statuses(**NO_ADAPTER) == {"cursor": "ok", "copilot": "ok"}
    (sandbox.user / ".copilot").mkdir()
    sandbox.raw_hook(b'{"cursor_version": "3.20.17"}')

    assert statuses(**NO_ADAPTER) == {"cursor": "warning", "copilot": "warning"}
    assert statuses() == {"cursor": "warning"}
