"""Hooks and events recorded from OpenCode 1.19.5, as they are and with what the plugin adds."""

import json

import pytest

from recall_core import BeforeTool, FileAccess, Outcome, Prompt, SessionEnd, SessionStart, Task
from recall_core.testing import AdapterConformance
from recall_opencode.runtime import OpenCode
from support import payloads
from support.opencode_database import Database

PAYLOADS = payloads.load(__file__)
FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback: use uv"
EXPECTED = {
    "chat.message": "Prompt unverified",
    "event.session.created": "SessionStart start",
    "event.session.idle": "SessionEnd turn",
    "event.tool-error": "Outcome read failed",
    "shell.env": "",
    "tool.execute.after.bash-exit-3": "Outcome shell failed 3",
    "tool.execute.after.edit": "Outcome edit ok",
    "tool.execute.after.mcp": "Outcome other ok",
    "tool.execute.after.write": "Outcome write ok",
    "tool.execute.before.bash": "BeforeTool shell",
}


def before(tool, **arguments):
    return {"input": {"tool": tool, "sessionID": "s"}, "output": {"args": arguments}, "cwd": "/app"}


def after(tool, output, **arguments):
    return {"input": {"tool": tool, "sessionID": "s", "args": arguments}, "output": output}


def prompt(*parts, **fields):
    return {
        "input": {"sessionID": "s"},
        "output": {"parts": [{"type": "text"} | each for each in parts]},
    } | fields


@pytest.fixture
def decode(tmp_path):
    return lambda payload: payloads.decode(OpenCode(), tmp_path, payload, HOME="/home/dev")


class TestConformance(AdapterConformance):
    runtime = "opencode"
    recorded_folder = "/home/dev/shop"
    payloads = {
        SessionStart: PAYLOADS["event.session.created"],
        Prompt: PAYLOADS["chat.message"],
        BeforeTool: PAYLOADS["tool.execute.before.bash"],
        Outcome: PAYLOADS["tool.execute.after.edit"],
        SessionEnd: PAYLOADS["event.session.idle"],
    }
    other_tool = (before("jira_create_issue", title="x"), PAYLOADS["tool.execute.after.mcp"])
    failed_command = PAYLOADS["tool.execute.after.bash-exit-3"]
    transcript_session = "ses_d4e69e4baffeo02nKH2Edgsmev"
    merges_into_config = False
    others_config = {
        "~/.config/opencode/opencode.jsonc": '{ // mine\n  "theme": "dark", }',
        "~/.config/opencode/plugins/theirs.js": "export const Theirs = async () => ({});\n",
        "opencode.json": '{"mcp": {}}',
    }

    def write_transcript(self, sandbox):
        database = Database(sandbox)
        path = database.begin(self.transcript_session)
        database.say("user", "run the tests")
        database.run("make test", "Error: no rule", 2)
        database.say("assistant", "They fail.")
        return path


def test_each_recording_is_read_as_it_is(decode):
    assert {name: payloads.summary(decode(payload)) for name, payload in PAYLOADS.items()} == EXPECTED


@pytest.mark.parametrize(
    ("payload", "text", "author"),
    [
        (PAYLOADS["chat.message"], "Always use pnpm.", "unverified"),
        (prompt({"text": '"say \\"hi\\" twice"\npiped in'}), 'say "hi" twice\npiped in', "unverified"),
        (prompt({"text": '"a" or "b"'}), '"a" or "b"', "unverified"),
        (prompt({"text": "yes"}, hasUI=True), "yes", "unverified"),
        (prompt({"text": "a paste, see", "metadata": {"recall": {"typed": "see"}}}), "see", "person"),
        (prompt({"text": "a paste", "metadata": {"recall": {"typed": ""}}}), "", "person"),
        (prompt({"text": "a file", "synthetic": True}, {"text": "look"}), "look", "unverified"),
        (prompt({"text": "task completed", "synthetic": True}), "", "machine"),
        (
            prompt({"text": "a template", "metadata": {"recall": {"isCommand": True}}}),
            "a template",
            "machine",
        ),
        (prompt({"text": "a task"}, rootID="parent"), "a task", "machine"),
    ],
)
def test_a_prompt_is_a_persons_only_if_the_plugin_saw_it_typed(decode, payload, text, author):
    [event] = decode(payload)

    assert (event.text, event.author) == (text, author)


def test_a_sub_agent_shares_its_parents_session_and_ends_no_turn(decode):
    created = {"type": "session.created", "properties": {"sessionID": "child", "info": {"parentID": "s"}}}
    idle = {"type": "session.idle", "properties": {"sessionID": "child"}, "rootID": "s"}

    events = [*decode(created), *decode(idle)]

    assert payloads.summary(events) == "SessionStart subagent Outcome subagent unknown"
    assert {(event.session, event.subagent) for event in events} == {("s", "child")}


def test_tools_give_their_files_and_folder(decode):
    patch = "*** Begin Patch\n*** Delete File: a\n*** Update File: b\n-1\n+2\n*** End Patch"
    changed = FileAccess(path="/app/b", added="2", removed="1")
    calls = [
        before("edit", filePath="b", oldString="1", newString="2"),
        before("multiedit", filePath="/app/b", edits=[{"oldString": "1", "newString": "2"}]),
        *(before(name, patchText=patch) for name in ("patch", "apply_patch")),
    ]

    assert [decode(call)[0].call.files[-1] for call in calls] == [changed] * 4
    assert decode(calls[-1])[0].call.files[0].is_deleted
    assert decode(before("bash", command="ls", workdir="db"))[0].call.folder == "/app/db"
    assert decode(before("grep", pattern="KEY", path=".env"))[0].call.files[0].path == "/app/.env"


@pytest.mark.parametrize(
    ("name", "servers", "expected"),
    [
        ("my_jira_create_issue", ["my", "my.jira"], "mcp__my_jira__create_issue"),
        ("deploy_prod", ["jira"], "deploy_prod"),
        ("jira_create_issue", None, "mcp__jira__create_issue"),
        ("webfetch", None, "webfetch"),
    ],
)
def test_an_mcp_tool_is_told_from_its_server(decode, name, servers, expected):
    assert decode(before(name) | {"servers": servers})[0].call.name == expected


def test_the_to_do_list_is_given_whole(decode):
    todos = [{"content": each, "status": each} for each in ("in_progress", "completed", "cancelled")]

    [event] = decode(after("todowrite", {"output": "[]"}, todos=todos))

    assert [task.status for task in event.call.tasks] == ["open", "done", "dropped"]
    assert (event.call.tasks[0], event.call.lists_all_tasks) == (Task(id="0", text="in_progress"), True)


def test_a_command_without_an_exit_code_has_not_passed(decode):
    ended = {"output": "\n\n<shell_metadata>\nUser aborted the command", "metadata": {"exit": None}}

    assert payloads.summary(decode(after("bash", ended))) == "Outcome shell interrupted"
    assert payloads.summary(decode(after("bash", {"output": "fine"}))) == "Outcome shell unknown"


@pytest.mark.parametrize(
    ("fields", "more"),
    [
        ({"wasRejected": True, "hasUI": True}, " Prompt person"),
        ({"wasRejected": True, "hasUI": False}, " Prompt unverified"),
        ({"hasUI": True}, ""),
    ],
)
def test_the_reason_for_a_rejection_counts_only_if_the_plugin_saw_one(decode, fields, more):
    error = json.loads(json.dumps(PAYLOADS["event.tool-error"]))
    error["properties"]["part"]["state"]["error"] = FEEDBACK

    events = decode(error | fields)

    assert payloads.summary(events) == f"Outcome read interrupted{more}"
    assert [event.text for event in events[1:]] == (["use uv"] if more else [])


def test_only_a_turn_that_ended_by_itself_and_can_go_on_is_sent_back(sandbox):
    sandbox.install_plugin("objector", "@hookimpl\ndef before_turn_end(): return Reply(stop='lint it')")
    endings = [
        *({"answer": {"finish": finish}} for finish in ("error", "tool-calls")),
        *({"hasBackgroundWork": True}, {"isRun": True}, {}),
    ]
    fields = {"type": "session.idle", "properties": {"sessionID": "s"}}

    stops = [bool(sandbox.send("opencode", fields | each).stop) for each in endings]

    assert stops == [False] * 4 + [True]
