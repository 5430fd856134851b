"""Payloads written from Kiro's documented behaviour; none is a recording."""

import json
from pathlib import Path

import pytest

from recall_core import BeforeTool, FileAccess, Outcome, Prompt, SessionEnd, SessionStart
from recall_core.testing import AdapterConformance
from recall_kiro.runtime import Kiro
from support import payloads
from support.sandbox import BIN
from support.turn_rules import add_rules

PAYLOADS = payloads.load(__file__)
RULE = "use pnpm here, not npm"

EXPECTED = {
    "agentSpawn": "SessionStart start",
    "agentSpawn-headless": "SessionStart start",
    "SessionStart": "SessionStart start",
    "userPromptSubmit": "Prompt person",
    "UserPromptSubmit": "Prompt person",
    "UserPromptSubmit-empty": "Prompt person",
    "preToolUse-shell": "BeforeTool shell",
    "PreToolUse-shell": "BeforeTool shell",
    "PreToolUse-edit": "BeforeTool edit",
    "postToolUse-shell-ok": "Outcome shell ok 0",
    "PostToolUse-shell-ok": "Outcome shell ok 0",
    "postToolUse-shell-failed": "Outcome shell failed 1",
    "PostToolUse-shell-failed": "Outcome shell failed 1",
    "PostToolUse-pwsh-failed": "Outcome shell failed 1",
    "PostToolUse-shell-timeout": "Outcome shell failed -1",
    "postToolUse-tool-error": "Outcome edit failed",
    "postToolUse-write": "Outcome write ok",
    "stop": "SessionEnd turn",
    "Stop": "SessionEnd turn",
    "SessionEnd": "SessionEnd exit",
}


class TestConformance(AdapterConformance):
    runtime = "kiro"
    transcript = Path(__file__).with_name("v3.jsonl").read_text()
    transcript_session = "sess_7f3e"
    transcript_place = f"~/.kiro/sessions/0a1b/{transcript_session}/messages.jsonl"
    payloads = {
        SessionStart: PAYLOADS["v3-SessionStart"],
        Prompt: PAYLOADS["classic-userPromptSubmit"] | {"prompt": "hello"},
        BeforeTool: PAYLOADS["v3-PreToolUse-edit"],
        Outcome: PAYLOADS["v2-postToolUse-shell-failed"],
        SessionEnd: PAYLOADS["v2-stop"],
    }
    other_tool = (
        PAYLOADS["v3-PreToolUse-shell"] | {"tool_name": "mcp_github_merge_pull_request"},
        PAYLOADS["v2-postToolUse-write"] | {"tool_name": "@github/merge_pull_request"},
    )
    failed_command = PAYLOADS["classic-postToolUse-shell-failed"]
    others_config = {
        ".kiro/settings/mcp.json": '{"mcpServers": {"git": {"command": "uvx"}}}',
        "~/.kiro/settings/mcp.json": '{\n\t"mcpServers": {"wiki": {"url": "https://wiki.example.test"}}\n}',
        ".kiro/hooks/lint.json": '{"version": "v1", "hooks": []}',
    }


def send(sandbox, name, env=None, **fields):
    return sandbox.send("kiro", PAYLOADS[name] | {"cwd": str(sandbox.project)} | fields, env=env)


@pytest.mark.parametrize("name", sorted(PAYLOADS))
def test_each_payload(tmp_path, name):
    events = payloads.decode(Kiro(), tmp_path, PAYLOADS[name])

    assert payloads.summary(events) == EXPECTED[name.partition("-")[2]]
    if name.endswith(("shell-failed", "pwsh-failed")):
        assert (events[0].call.command, events[0].output.strip()) == (
            "npm test",
            'npm error Missing script: "test"',
        )


@pytest.mark.parametrize("name", ["v3-PreToolUse-edit", "classic-postToolUse-tool-error"])
def test_an_edit_reads_the_same_in_each_engine(tmp_path, name):
    [event] = payloads.decode(Kiro(), tmp_path, PAYLOADS[name])

    assert event.call.files == (FileAccess(path="/home/dev/project/app.py", added="x = 2", removed="x = 1"),)


@pytest.mark.parametrize(
    ("start", "prompt"),
    [("classic-agentSpawn", "classic-userPromptSubmit"), ("v2-agentSpawn", "v2-userPromptSubmit")],
)
def test_older_engines_learn_and_are_briefed_once_in_plain_text(sandbox, start, prompt):
    send(sandbox, prompt)
    sandbox.recall("flush")

    briefing = send(sandbox, start).context

    assert briefing.startswith("<recall-notes>\n")
    assert RULE in briefing
    assert send(sandbox, prompt, prompt="hello").context == ""
    assert RULE in sandbox.briefing()  # in Claude Code too


def test_a_command_carries_its_folder_and_one_in_the_background_has_no_result(tmp_path):
    arguments = {"command": "npm test", "cwd": "web", "run_in_background": True}

    [event] = payloads.decode(
        Kiro(), tmp_path, PAYLOADS["v3-PostToolUse-shell-ok"] | {"tool_input": arguments}
    )

    assert (event.call.folder, event.call.in_background, event.status) == (
        "/home/dev/project/web",
        True,
        "unknown",
    )


def test_a_command_that_a_signal_ended_has_failed(tmp_path):
    killed = {"tool_response": {"items": [{"Json": {"exit_status": "signal: 9 (SIGKILL)"}}]}}

    [event] = payloads.decode(Kiro(), tmp_path, PAYLOADS["v2-postToolUse-shell-ok"] | killed)

    assert event.status == "failed"


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [(["user", "assistant", "turn_end"], "row 1"), (["assistant", "tool_call", "tool_result"], "")],
    ids=["written", "not yet written"],
)
def test_v3s_final_reply_comes_from_the_transcript(tmp_path, kinds, expected):
    transcript = tmp_path / "sessions/work" / PAYLOADS["v3-Stop"]["session_id"] / "messages.jsonl"
    transcript.parent.mkdir(parents=True)
    rows = [{"payload": {"type": kind, "content": f"row {n}"}} for n, kind in enumerate(kinds)]
    transcript.write_text("\n".join([*map(json.dumps, rows), '{"torn']))

    [end] = payloads.decode(Kiro(), tmp_path, PAYLOADS["v3-Stop"], KIRO_HOME=str(tmp_path))

    assert end.last_message == expected


def test_a_commit_waits_for_passing_tests_and_a_turn_for_its_check(sandbox):
    def run(command, result="ok"):
        arguments = {"command": command}
        refusal = send(sandbox, "v3-PreToolUse-shell", tool_input=arguments).stop
        return refusal or send(sandbox, f"v3-PostToolUse-shell-{result}", tool_input=arguments).stop

    add_rules(sandbox)
    send(sandbox, "v3-UserPromptSubmit", prompt="fix the bug")
    run("echo fixed > app.py")
    (sandbox.project / "app.py").write_text("fixed\n")

    assert "make test" in run("git commit -am untested")
    assert (run("make test", "failed"), "make test" in run("git commit -am failing")) == ("", True)
    assert (run("make test"), run("git commit -am tested")) == ("", "")

    stop = json.dumps(PAYLOADS["v3-Stop"] | {"cwd": str(sandbox.project)}).encode()
    first, second = (sandbox.run([BIN / "recall-hook", "kiro"], stdin=stop) for _ in range(2))
    assert (first.returncode, json.loads(first.stdout)["decision"]) == (0, "block")
    assert "make lint" in json.loads(first.stdout)["reason"]
    assert (second.returncode, second.stdout) == (0, b"")
    assert "still owed" in send(sandbox, "v3-UserPromptSubmit", prompt="what now?").context


def test_rules_come_again_after_compaction_and_on_a_resume(sandbox):
    sandbox.remember(RULE)

    assert send(sandbox, "v3-PreToolUse-shell").context == ""
    assert RULE in send(sandbox, "v3-UserPromptSubmit-empty").context  # a resume has no SessionStart
    assert RULE in send(sandbox, "v3-Stop", hook_event_name="PostCompact").context


def test_a_headless_prompt_and_a_sub_agents_task_only_propose(sandbox):
    send(sandbox, "classic-agentSpawn-headless")
    send(sandbox, "classic-userPromptSubmit")
    send(sandbox, "v2-preToolUse-shell", tool_name="subagent")
    send(sandbox, "v2-userPromptSubmit", session_id="child", prompt="never commit to main")
    send(sandbox, "v2-stop", session_id="child")
    send(sandbox, "v2-userPromptSubmit", session_id="sibling", prompt="never use eval")
    send(sandbox, "v2-stop")
    send(sandbox, "v2-userPromptSubmit", session_id="next", prompt="always run ruff first")

    assert [memory["state"] for memory in sandbox.everything()] == [
        "active",
        "proposed",
        "proposed",
        "proposed",
    ]


@pytest.mark.parametrize(
    ("variables", "prompts", "expected"),
    [
        ({}, 16, [15]),
        ({"RECALL_REFRESH_INTERVAL": "3"}, 7, [3, 6]),
        ({"CLAUDE_RECALL_REFRESH_INTERVAL": "1"}, 2, [1, 2]),
        ({"RECALL_REFRESH_INTERVAL": "0"}, 16, []),
    ],
)
def test_rules_are_sent_again_every_so_many_prompts(sandbox, variables, prompts, expected):
    sandbox.remember(RULE)
    send(sandbox, "v3-SessionStart", variables)

    replies = [send(sandbox, "v3-UserPromptSubmit-empty", variables) for _ in range(prompts)]

    assert [number for number, reply in enumerate(replies, 1) if RULE in reply.context] == expected


def test_a_refresh_is_kiros_alone_and_never_doubles_a_briefing(sandbox):
    sandbox.remember(RULE)
    always = {"RECALL_REFRESH_INTERVAL": "1"}
    sandbox.hook("SessionStart")

    assert sandbox.prompt("hello", env=always).context == ""
    assert send(sandbox, "v3-UserPromptSubmit-empty", always).context.count(RULE) == 1


def test_a_refresh_and_a_new_rule_share_the_cap(sandbox):
    sandbox.load([{"text": f"rule number {n} " * 3} for n in range(100)])
    send(sandbox, "v3-SessionStart")
    sandbox.remember(RULE)

    context = send(sandbox, "v3-UserPromptSubmit-empty", {"RECALL_REFRESH_INTERVAL": "1"}).context

    assert (RULE in context, "rule number 99" in context, len(context) <= 3000) == (True, True, True)
