"""A call that was not checked before it ran is checked afterwards."""

import shutil

import pytest

from recall_core.features.guards import slips
from support import payloads
from support.agent import Agent
from support.imports import ROOT

RULE = "use pnpm here, not npm"
GATED = "import os, time\nwhile not os.path.exists({gate!r}): time.sleep(0.05)"


@pytest.fixture(autouse=True)
def guarded(sandbox):
    sandbox.remember(RULE)


def briefed(sandbox, host="claude-code", **variables):
    agent = Agent(sandbox, host, **variables)
    agent.starts()
    return agent


def has_run(agent, command, **fields):
    return agent.tries(command, hook_event_name="PostToolUse", tool_response={"stdout": ""}, **fields)


def is_slip(reply):
    assert ("broke" in reply.context) == ("broke" in reply.notice)
    return "broke" in reply.notice


def test_a_call_that_a_late_hook_let_through_is_named_to_both(sandbox):
    gate = sandbox.root / "gate"
    sandbox.install_plugin("slow", GATED.format(gate=str(gate)))
    call = {"tool_name": "Bash", "tool_input": {"command": "npm install"}, "tool_use_id": "a"}

    assert sandbox.hook("PreToolUse", **call).output == {}
    gate.touch()
    sandbox.recall("flush")
    after = sandbox.hook("PostToolUse", **call, tool_response={"stdout": ""})

    assert "`npm install` in time. It broke the user's rule" in after.context
    assert ("missed 1 call" in after.notice, f'"{RULE}"' in after.notice) == (True, True)
    assert "broke" not in str(sandbox.prompt("go on").output)


def test_a_slip_is_told_with_the_next_prompt_if_its_outcomes_hook_is_late_too(sandbox):
    gate = sandbox.root / "gate"
    sandbox.install_plugin("slow", GATED.format(gate=str(gate)))
    call = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}

    assert sandbox.hook("PostToolUse", **call, tool_response={"stdout": ""}).output == {}
    gate.touch()
    sandbox.recall("flush")

    assert [is_slip(sandbox.prompt("go on")) for _ in range(2)] == [True, False]


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_only_an_unchecked_call_that_breaks_a_rule_is_a_slip(sandbox, host):
    agent = briefed(sandbox, host)
    agent.tries("npm install", tool_use_id="stopped")

    assert not is_slip(has_run(agent, "pnpm install", tool_use_id="harmless"))
    assert is_slip(has_run(agent, "npm install", tool_use_id="repeated"))


def test_a_call_that_the_user_allowed_when_asked_is_no_slip(sandbox):
    agent = briefed(sandbox)
    agent.tries("npm install", tool_use_id="first")

    before, after = agent.runs("npm install")

    assert (bool(before.ask), is_slip(after)) == (True, False)


@pytest.mark.parametrize("host", ["claude-code", "codex"])
@pytest.mark.parametrize(("answer", "slipped"), [("yes", False), ("I'd rather you didn't", True)])
def test_an_unchecked_retry_is_a_slip_unless_the_user_said_yes(sandbox, host, answer, slipped):
    agent = briefed(sandbox, host)
    agent.tries("npm install", tool_use_id="first")
    agent.hears(answer)

    assert is_slip(has_run(agent, "npm install", tool_use_id="retry")) == slipped


@pytest.mark.parametrize("mode", ["warn", "off"])
def test_a_call_that_the_settings_let_through_is_no_slip(sandbox, mode):
    assert not is_slip(briefed(sandbox, RECALL_GUARDS=mode).runs("npm install")[1])


def test_a_call_is_judged_by_the_rules_as_they_were_and_leaves_no_mark(sandbox):
    agent = briefed(sandbox)
    agent.runs("ls")
    files = set(sandbox.home.glob("sessions/*/*"))
    agent.tries("make clean", tool_use_id="a")
    sandbox.remember("never run make clean")

    assert not is_slip(has_run(agent, "make clean", tool_use_id="a"))
    assert set(sandbox.home.glob("sessions/*/*")) == files


@pytest.mark.parametrize(
    "response",
    ["<tool_use_error>Bad input</tool_use_error>", "The user doesn't want to proceed with this tool use."],
)
def test_a_call_that_never_ran_is_no_slip(sandbox, response):
    call = {"tool_name": "Bash", "tool_input": {"command": "npm i"}, "tool_response": response}
    agent = briefed(sandbox)

    assert agent.tries("", hook_event_name="PostToolBatch", tool_calls=[call]).context == ""
    assert agent.hears("go on").notice == ""


def test_where_no_mark_can_be_written_no_call_is_accused(sandbox):
    (sandbox.home / "sessions").touch()

    assert not is_slip(Agent(sandbox, RECALL_GUARDS="warn").runs("npm install")[1])


def test_a_slip_in_a_subagent_reaches_the_user_later_and_leaves_no_call_on_disk(sandbox):
    agent = briefed(sandbox)

    inside = has_run(agent, "npm install left-pad", agent_id="helper")
    shutil.rmtree(sandbox.home / "journal")

    assert ("It broke" in inside.context, inside.notice) == (True, "")
    assert b"left-pad" not in sandbox.bytes_on_disk()
    assert RULE in agent.hears("go on").notice


def test_reaching_recalls_own_files_unchecked_is_told(sandbox):
    assert "Recall's own files" in has_run(briefed(sandbox), "rm -rf ~/.recall").notice


def test_an_agent_that_takes_no_advice_with_a_call_is_told_at_the_next_prompt(sandbox):
    agent = briefed(sandbox, "kiro")
    assert agent.tries("npm install").stop

    agent.tries("npm install", hook_event_name="PostToolUse", tool_response="Output:\nExit Code: 0")

    assert ["It broke the user's rule" in agent.hears("go on").context for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    ("host", "before", "after"),
    [
        ("claude-code", "PreToolUse.edit", "PostToolUse.edit"),
        ("codex", "PreToolUse.apply-patch", "PostToolUse.apply-patch"),
        ("kiro", "v2-preToolUse-shell", "v2-postToolUse-shell-failed"),
        ("kiro", "v3-PreToolUse-edit", "v3-PostToolUse-shell-ok"),
        ("pi", "1.10.0-tool_call-edit", "1.10.0-tool_result-edit"),
    ],
)
def test_each_host_reports_a_call_alike_before_and_after(sandbox, host, before, after):
    recorded = payloads.load(ROOT / "tests" / host.replace("-", "_") / "any.py")
    same = ("tool_name", "tool_input", "tool_use_id", "toolName", "toolCallId", "input")
    pair = (
        recorded[before],
        recorded[after] | {key: recorded[before][key] for key in same if key in recorded[before]},
    )

    calls = [payloads.decode(sandbox.open().runtime(host), sandbox.home, each)[0].call for each in pair]

    assert slips._key(calls[0]) == slips._key(calls[1])
