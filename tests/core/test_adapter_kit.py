"""The parts of the kit that Claude Code's and Codex's adapters do not use."""

import json
import os

import pytest

from recall_core import (
    BeforeTool,
    FileAccess,
    HookCall,
    HookGroups,
    HookLists,
    JsonReplyRuntime,
    Outcome,
    Payload,
    Prompt,
    Reply,
    SessionEnd,
    SessionStart,
    ToolCall,
    ToolShape,
    read_tail,
)
from recall_core.hosts.installer import target_named


class Acme(JsonReplyRuntime):
    name = title = "acme"
    decoders = {
        "Begin": "session_start",
        "Ask": "prompt",
        "BeforeTool": "before_tool",
        "AfterTool": "after_tool",
        "Done": "turn_end",
    }
    tools = {
        "look": ToolShape(kind="read", path=("paths", "path")),
        "run": ToolShape(kind="shell", command="line", folder="in", in_background="detach"),
        "change": ToolShape(kind="edit", path="path", added="new", removed="old", edits="edits"),
    }
    last_message_field = "answer"
    takes_context = ("Ask",)


def call_of(payload=(), **fields):
    return HookCall(payload=Payload(payload, **fields), environ={}, session_state=None)


def tool_call(name, arguments):
    return Acme().tool_call(Payload(tool_name=name, tool_input=arguments, cwd="/app"))


def test_a_tool_is_read_by_its_shape():
    ran = tool_call("run", {"line": "ls", "in": "db/../src", "detach": True})
    edits = [{"old": "a", "new": "b"}, {"new": "c"}]

    assert (ran.kind, ran.command, ran.folder, ran.in_background) == ("shell", "ls", "/app/src", True)
    assert tool_call("change", {"path": "x", "edits": edits}).files == (
        FileAccess(path="/app/x", added="b", removed="a"),
        FileAccess(path="/app/x", added="c"),
    )
    looked = tool_call("look", {"paths": ["~/a", 7, "/b", ""], "path": "c"})
    assert [file.path for file in looked.files] == ["~/a", "/b"]
    assert [file.path for file in tool_call("look", {"paths": None, "path": "c"}).files] == ["/app/c"]
    assert tool_call("new", {"line": "ls"}) == ToolCall(kind="other", name="new", arguments={"line": "ls"})


def test_rehearsals_are_in_the_hosts_words_and_decode_to_what_was_rehearsed():
    acme, common = Acme(), {"session": "s", "cwd": "/app"}
    run = ToolCall(kind="shell", name="run", command="ls", arguments={"line": "ls"})
    openings = [SessionStart(**common), BeforeTool(**common, call=run)]
    openings += [Prompt(**common, text="hi", author=author) for author in ("person", "unverified")]
    endings = [Outcome(**common, call=run, status="unknown", output="a"), SessionEnd(**common, reason="turn")]

    payloads = [*map(acme.rehearse, openings), *map(acme.rehearse_ending, endings)]

    assert [event for each in payloads for event in acme.decode(call_of(each))] == openings + endings


def test_no_words_of_a_real_prompt_make_it_pass_as_rehearsed():
    rehearsed = Acme().rehearse(Prompt(session="s", cwd="/app", text="hi"))

    [prompt] = Acme().decode(call_of(hook_event_name="Ask", prompt=json.dumps(rehearsed)))

    assert prompt.author == "unverified"


@pytest.mark.parametrize(
    ("form", "event", "reply", "output"),
    [
        ({}, "Done", Reply(stop="R"), {"decision": "block", "reason": "R"}),
        ({"refuses_by_decision": True}, "BeforeTool", Reply(stop="R"), {"decision": "deny", "reason": "R"}),
        ({"refuses_by_decision": True}, "BeforeTool", Reply(ask="R"), {"decision": "ask", "reason": "R"}),
        ({"nests_reply": False}, "Ask", Reply(context="C"), {"additionalContext": "C"}),
        (
            {"nests_reply": False},
            "BeforeTool",
            Reply(stop="R"),
            {"permissionDecision": "deny", "permissionDecisionReason": "R"},
        ),
    ],
)
def test_each_form_of_reply_is_written_and_read_back(form, event, reply, output):
    acme = type("Acme", (Acme,), form)()

    response = acme.encode(call_of(hook_event_name=event), reply)

    assert json.loads(response.stdout) == output
    assert acme.read_response(response) == reply


def test_the_ends_of_a_transcript_are_read_whatever_it_is(tmp_path):
    (tmp_path / "rows").write_text('{"id": "a"}\n{"id": "b"}\n')
    os.mkfifo(tmp_path / "pipe")

    assert Payload.first_row(str(tmp_path / "rows")) == {"id": "a"}
    assert read_tail(str(tmp_path / "rows"), 5) == b'"b"}\n'
    for path in (None, "a\0b", str(tmp_path), str(tmp_path / "pipe"), str(tmp_path / "gone")):
        assert (Payload.first_row(path), read_tail(path, 5)) == ({}, b"")
    for text in ("", '[["a", 1]]', b"\xff", "[" * 100_000):
        assert Payload.parse(text) == {}


@pytest.fixture
def target(sandbox):
    return target_named(sandbox.open(), "acme")


def test_a_hook_in_a_group_has_the_hosts_own_fields(tmp_path, target):
    hooks = HookGroups(tmp_path / "a", target, target.hook_command(), {"Ask": 5000}, extra={"name": "recall"})

    [group] = json.loads(hooks.installed(None))["hooks"]["Ask"]

    assert group["hooks"] == [
        {"type": "command", "command": target.hook_command(), "timeout": 5000, "name": "recall"}
    ]


def test_hooks_in_no_groups_are_added_checked_and_removed(tmp_path, target):
    path, command = tmp_path / "hooks.json", target.hook_command()
    hooks = HookLists(path, target, command, {"preToolUse": 5}, header={"version": 1})
    theirs = json.dumps({"version": 1, "hooks": {"preToolUse": [{"command": "lint"}]}})

    path.write_text(text := hooks.installed(None))

    ours = {"type": "command", "command": command, "timeout": 5}
    assert json.loads(text) == {"version": 1, "hooks": {"preToolUse": [ours]}}
    assert (hooks.installed(text), hooks.removed(text)) == (text, "")
    assert json.loads(hooks.removed(hooks.installed(theirs))) == json.loads(theirs)
    assert (hooks.wired(), HookGroups.check([hooks]).status) == ([("preToolUse", command)], "ok")
    path.write_text(json.dumps({"hooks": {"preToolUse": [ours | {"matcher": "bash"}]}}))
    assert "sees only some tool calls" in HookGroups.check([hooks]).detail
