"""Payloads recorded from Copilot CLI 1.0.102, and what the adapter reads from Copilot's own files."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from recall_copilot.runtime import Copilot
from recall_core import (
    BeforeTool,
    HookCall,
    HostProcess,
    Message,
    Outcome,
    Payload,
    Prompt,
    SessionEnd,
    SessionStart,
    read_session_row,
)
from recall_core.features.guards.kinds.tool import is_named
from recall_core.testing import AdapterConformance
from support import payloads
from support.agent import Agent
from support.copilot_session import SESSION, payload, ran, result, row, said, save, transcript

PAYLOADS = payloads.load(__file__)
RULE = "use pnpm here, not npm"
EXITED = "<shellId: a completed with exit code {}>"
STARTED = ran("bash", "<command started in background with shellId: a>", command="make test", mode="async")

EXPECTED = {
    "PostToolUse.bash-exit-3": "Outcome shell failed 3",
    "PostToolUseFailure.read": "Outcome read failed",
    "PreToolUse.bash": "BeforeTool shell",
    "PreToolUse.edit": "BeforeTool edit",
    "PreToolUse.write": "BeforeTool write",
    "SessionEnd": "SessionEnd system",
    "SessionStart": "SessionStart start",
    "Stop": "SessionEnd turn",
    "SubagentStart": "SessionStart subagent",
    "SubagentStop": "Outcome subagent unknown",
    "UserPromptSubmit": "Prompt unverified",
    "UserPromptSubmit.from-stop-hook": "Prompt unverified",
    "UserPromptSubmit.subagent": "Prompt machine",
    "native.agentStop": "SessionEnd turn",
    "native.postToolUse.bash-exit-3": "Outcome shell failed 3",
    "native.postToolUseFailure.view": "Outcome read failed",
    "native.preToolUse.bash": "BeforeTool shell",
    "native.sessionStart": "SessionStart start",
    "native.userPromptSubmitted": "Prompt unverified",
}


class TestConformance(AdapterConformance):
    runtime = "copilot"
    recorded_folder = "/home/dev/shop"
    payloads = {
        SessionStart: PAYLOADS["native.sessionStart"],
        Prompt: PAYLOADS["UserPromptSubmit"] | {"prompt": "hello"},
        BeforeTool: PAYLOADS["native.preToolUse.bash"],
        Outcome: PAYLOADS["PostToolUse.bash-exit-3"],
        SessionEnd: PAYLOADS["Stop"],
    }
    other_tool = (
        payload("PreToolUse", tool_name="recall-search_memory", tool_input={"query": "x"}),
        result("recall-search_memory", "No memory matches.", query="x"),
    )
    failed_command = PAYLOADS["native.postToolUse.bash-exit-3"]
    transcript = transcript(
        said("run it"),
        *ran("bash", f"no such target\n{EXITED.format(2)}", 2, command="make"),
        row("assistant.message", content="It failed."),
    )
    transcript_session = SESSION
    transcript_place = f"~/.copilot/session-state/{SESSION}/events.jsonl"
    others_config = dict.fromkeys(
        (".github/mcp.json", "~/.copilot/mcp-config.json"), '{"mcpServers": {"theirs": {"command": "x"}}}\n'
    )


@pytest.fixture
def decode(tmp_path):
    return lambda given: payloads.decode(Copilot(), tmp_path, given, HOME=str(tmp_path))


@pytest.fixture
def at_terminal(monkeypatch, tmp_path):
    """Make Copilot seem to run with these arguments, after these lines were typed into it."""

    def start(*typed, arguments=(), reads_terminal=True):
        host = HostProcess(arguments=arguments, reads_terminal=reads_terminal)
        monkeypatch.setattr(HookCall, "host_process", lambda *_: host)
        (tmp_path / ".copilot").mkdir(exist_ok=True)
        (tmp_path / ".copilot/command-history-state.json").write_text(json.dumps({"commandHistory": typed}))

    return start


def test_each_recorded_payload_is_decoded(decode):
    assert {name: payloads.summary(decode(each)) for name, each in PAYLOADS.items()} == EXPECTED


def test_a_sub_agent_at_any_depth_shares_the_main_session(decode):
    [start] = decode(PAYLOADS["SubagentStart"])
    task = PAYLOADS["UserPromptSubmit.subagent"]
    deeper = task | {"session_id": "inner", "agent_id": "inner", "parent_agent_id": start.subagent}

    assert [each.session for given in (task, deeper) for each in decode(given)] == [start.session] * 2
    assert decode(task | {"hook_event_name": "Stop"}) == []


@pytest.mark.parametrize(
    ("prompt", "typed", "options", "expected"),
    [
        (RULE, ["other", RULE], {}, ("person", RULE)),
        (f"[[PLAN]] {RULE}", [RULE], {}, ("person", RULE)),
        (f"Review it. Never skip a file.\n\n{RULE}", [f"/review {RULE}"], {}, ("person", RULE)),
        (RULE, ["/init"], {}, ("machine", RULE)),
        (RULE, ["other"], {}, ("unverified", RULE)),
        (RULE, ["/exit"], {"arguments": ("-i", RULE)}, ("unverified", RULE)),
        (RULE, [RULE], {"arguments": ("-sp", RULE)}, ("unverified", RULE)),
        (RULE, [RULE], {"arguments": (f"--prompt={RULE}",)}, ("unverified", RULE)),
        (RULE, [RULE], {"arguments": ("--plan", "--allow-all-paths")}, ("person", RULE)),
        (RULE, [RULE], {"reads_terminal": False}, ("unverified", RULE)),
        ("[Scheduled prompt #1]\nyes", ["/after 1m yes"], {}, ("machine", "[Scheduled prompt #1]\nyes")),
    ],
)
def test_a_prompt_is_a_persons_only_if_it_was_typed_at_a_terminal(
    decode, at_terminal, prompt, typed, options, expected
):
    at_terminal(*typed, **options)

    [event] = decode(payload("UserPromptSubmit", prompt=prompt))

    assert (event.author, event.text) == expected


def test_any_stop_hooks_reason_is_a_machines_even_if_it_was_once_typed(decode, at_terminal, tmp_path):
    at_terminal("yes")
    save(tmp_path, row("hook.end", hookType="agentStop", output={"decision": "block", "reason": "yes"}))

    assert payloads.summary(decode(payload("UserPromptSubmit", prompt="yes"))) == "Prompt machine"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{EXITED.format(0)}\n{EXITED.format(3)}", ("failed", 3, False)),
        (f"\n{EXITED.format(0)}", ("ok", 0, False)),
        (f"{EXITED.format(0)}\n<command with shellId: a is still running>", ("unknown", None, True)),
        (f"it printed {EXITED.format(0)}", ("unknown", None, True)),
    ],
)
def test_only_the_last_line_gives_an_exit_code(decode, text, expected):
    [event] = decode(result("Bash", text, command="make test"))

    assert (event.status, event.exit_code, event.call.in_background) == expected


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("Edit", "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch", ("edit", "a.py", "x")),
        ("apply_patch", {"input": "*** Update File: a.py\n+x"}, ("edit", "a.py", "x")),
        ("create", '{"path": "a.py", "file_text": "x"}', ("write", "a.py", "x")),
        ("str_replace_editor", {"command": "view", "path": ".env"}, ("read", ".env", "")),
        ("rg", {"pattern": "KEY", "paths": [".env"]}, ("read", ".env", "")),
        ("Grep", {"pattern": "KEY", "glob": ".env"}, ("read", ".env", "")),
    ],
)
def test_each_models_file_tools_are_read(decode, tool, arguments, expected):
    [event] = decode(payload("PreToolUse", tool_name=tool, tool_input=arguments))

    [file] = event.call.files
    assert (event.call.kind, file.path.removeprefix("/home/dev/shop/"), file.added) == expected


def test_a_rule_about_a_tool_knows_it_by_copilots_name(decode):
    [event] = decode(payload("PreToolUse", tool_name="github-mcp-server-merge_pull_request"))

    patterns = ("mcp__github__merge_pull_request", "merge_pull_request", "github_*", "request", "jira_*")
    assert [is_named(each, event.call.name) for each in patterns] == [True, True, True, False, False]


def test_what_is_typed_into_a_running_shell_is_guarded(sandbox):
    sandbox.remember(RULE)

    assert RULE in Agent(sandbox, "copilot").uses("write_bash", shellId="a", input="npm install\n").stop


NOTIFIED = payload(
    "UserPromptSubmit",
    prompt='<system_notification>\nShell command "Run it" (shellId: a) has completed successfully.\n'
    "</system_notification>",
)


@pytest.mark.parametrize(
    ("rows", "event", "expected"),
    [
        ([], result("read_bash", EXITED.format(4), shellId="a"), ("failed", 4, False)),
        (ran("read_bash", EXITED.format(4), shellId="a"), PAYLOADS["PreToolUse.bash"], ("failed", 4, False)),
        ([], NOTIFIED, ("ok", 0, False)),
        (ran("edit", "Done", path="a.py"), NOTIFIED, ("ok", 0, True)),  # It did not test that edit.
    ],
)
def test_a_background_command_has_its_outcome_once_when_it_has_ended(decode, tmp_path, rows, event, expected):
    decode(result("Bash", "<command started in background with shellId: a>", command="make test"))
    assert len(decode(payload("PreToolUse", tool_name="Bash"))) == 1  # The transcript lags.
    save(tmp_path, *STARTED, *ran("view", EXITED.format(0), path="a.log", shellId="a"))
    assert len(decode(payload("PreToolUse"))) == 1
    save(tmp_path, *STARTED, *rows)

    (late, _), [_] = (decode(event | {"timestamp": ""}) for _ in range(2))

    assert (late.call.command, late.status, late.exit_code, late.call.in_background) == (
        "make test",
        *expected,
    )


@pytest.mark.parametrize(
    ("rows", "is_busy"),
    [
        (STARTED, True),
        ([*STARTED, said("a hook's reason", "queued")], True),
        ([*STARTED, said("a new turn")], False),
        ([*STARTED, *ran("stop_bash", "<command with id: a stopped>", shellId="a")], False),
        (ran("bash", "<command started in detached background with shellId: a>", command="serve"), False),
        (ran("task", "Agent started in background", mode="background"), True),
    ],
)
def test_the_end_of_a_turn_has_the_last_message_and_the_work_that_goes_on(decode, tmp_path, rows, is_busy):
    answers = [row("assistant.message", content="Done."), row("assistant.message", "sub", content="Mine.")]
    save(tmp_path, said("go"), *rows, *answers)

    [end] = decode(payload("Stop"))

    assert (end.last_message, end.has_background_work) == ("Done.", is_busy)
    assert bool(decode(payload("SessionEnd", reason="complete"))) != is_busy


def test_a_hook_that_is_ahead_of_the_transcript_waits_for_it(decode, tmp_path, monkeypatch):
    def decoded_before(rows, event, **fields):
        monkeypatch.setattr(time, "sleep", lambda _: save(tmp_path, *rows))
        return decode(payload(event, timestamp=f"2026-12-26T09:00:{len(rows):02d}.000Z", **fields))[0]

    save(tmp_path).unlink()
    stop = [row("assistant.message", content="Done."), row("hook.start", hookType="agentStop")]
    block = row("hook.end", hookType="agentStop", output={"decision": "block", "reason": RULE})

    assert decoded_before(stop, "Stop").last_message == "Done."
    assert decoded_before([*stop, block], "UserPromptSubmit", prompt=RULE).author == "machine"


def test_the_first_event_after_a_compaction_brings_the_briefing_again(sandbox):
    sandbox.remember(RULE)
    agent = Agent(sandbox, "copilot")
    agent.starts()

    agent.starts(hook_event_name="PreCompact")

    assert [RULE in agent.hears("go on").context for _ in range(2)] == [True, False]


def test_the_to_do_list_is_read_from_the_sessions_database(decode, tmp_path):
    update = result("sql", "1 row(s) updated.", query="UPDATE todos SET status = 'done' WHERE id = 'a'")
    database = save(tmp_path).with_name("session.db")
    assert not decode(update)[0].call.lists_all_tasks
    with closing(sqlite3.connect(database)) as db:
        db.executescript(
            "CREATE TABLE todos (id, title, status); INSERT INTO todos VALUES ('a', 'Go', 'done')"
        )

    [event] = decode(update)

    assert [(task.text, task.status) for task in event.call.tasks] == [("Go", "done")]


def test_a_transcript_tells_whose_words_are_whose(tmp_path):
    refusal = {"kind": "denied-interactively-by-user", "feedback": "a reason for refusing"}
    path = save(
        tmp_path,
        said("headless"),
        row("session.resume"),
        row("session.model_change", source="startup"),
        said("typed"),
        said("queued", "queued", agentMode="interactive"),
        said("a hook's reason", "queued"),
        said("scheduled", source="schedule-1"),
        said("a task", agent="sub"),
        row("permission.completed", result=refusal, decisionSource="human_response"),
        row("session.resume"),
        said("resumed by a script"),
    )

    lines = filter(Copilot().may_be_typed, path.read_bytes().splitlines())
    found = [part for line in lines for part in read_session_row(Copilot(), str(path), line)]

    assert {each.text: each.author for each in found if isinstance(each, Message)} == {
        **dict.fromkeys(("headless", "resumed by a script"), "unverified"),
        **dict.fromkeys(("typed", "queued", "a reason for refusing"), "person"),
    }


def test_only_a_person_is_asked_or_shown_a_notice(sandbox):
    sandbox.remember(RULE)
    person, script = Agent(sandbox, "copilot", "one"), Agent(sandbox, "copilot", "two")
    person.hears("never commit to main")
    script.send(Payload(payload("UserPromptSubmit", sandbox.project, session_id="two", prompt="go")))
    person.settle()

    assert "never commit to main" in person.tries("npm install").notice
    assert RULE in person.tries("npm install").ask
    assert [RULE in script.tries("npm install").stop for _ in range(2)] == [True, True]
