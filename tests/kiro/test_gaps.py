"""Versions of Kiro that leave out a call's arguments or the prompt."""

import pytest

from recall_kiro import doctor_checks, gaps
from recall_kiro.runtime import Kiro
from support import payloads
from support.agent import Agent
from support.turn_rules import add_rules

RULE = "use pnpm here, not npm"
PASSED, FAILED = "Output:\nok\n\nExit Code: 0", "Output:\nerror: no\n\nExit Code: 1"


def send(sandbox, event, **fields):
    payload = {"hook_event_name": event, "session_id": "sess_1", "cwd": str(sandbox.project)}
    return Agent(sandbox, "kiro").send(payload | fields)


def warnings(sandbox):
    return [check.subject for check in doctor_checks(sandbox.open())]


def test_a_session_without_arguments_or_prompts_is_briefed_and_left_alone_and_doctor_says_so(sandbox):
    add_rules(sandbox)
    assert "make test" in send(sandbox, "SessionStart").context
    assert warnings(sandbox) == []

    replies = [send(sandbox, "UserPromptSubmit", prompt="")]
    for tool in ("execute_bash", "fs_write", "mcp_github_merge"):
        replies.append(send(sandbox, "PreToolUse", tool_name=tool, tool_input={}))
        (sandbox.project / "app.py").write_text(tool)
        replies.append(send(sandbox, "PostToolUse", tool_name=tool, tool_input={}, tool_response=FAILED))
    replies.append(send(sandbox, "Stop"))

    assert [reply.stop for reply in replies] == [""] * 8
    assert len(sandbox.everything()) == 2
    recall = sandbox.open()
    with recall.read() as store:
        assert store.query("SELECT 1 FROM outcomes UNION SELECT 1 FROM tool_calls") == []
    assert recall.log.last_failure("kiro") is None
    assert warnings(sandbox) == ["kiro arguments", "kiro prompts"]
    assert "Guards cannot hold" in sandbox.recall("kiro", "doctor", exits=1).stdout


def test_a_result_without_arguments_still_counts_for_its_check(sandbox):
    def run(command, result=PASSED):
        refusal = send(sandbox, "PreToolUse", tool_name="execute_bash", tool_input={"command": command}).stop
        if not refusal:
            send(sandbox, "PostToolUse", tool_name="execute_bash", tool_input={}, tool_response=result)
        return refusal

    add_rules(sandbox)
    (sandbox.project / "app.py").write_text("fixed\n")

    assert "make test" in run("git commit -am untested")
    assert (run("make test", FAILED), "it failed" in run("git commit -am failing")) == ("", True)
    assert (run("make test"), run("git commit -am tested"), warnings(sandbox)) == ("", "", [])


def decode(folder, event, arguments, tool="execute_bash", **fields):
    payload = {"hook_event_name": event, "session_id": "sess_1", "cwd": "/app", "tool_name": tool}
    return payloads.decode(Kiro(), folder, payload | {"tool_input": arguments} | fields)


def test_a_result_that_may_be_another_calls_says_nothing_of_how_it_ended(tmp_path):
    for command in ("make test", "make lint", "make lint"):  # the last comes by a second wiring
        decode(tmp_path, "PreToolUse", {"command": command})

    outcomes = [each for _ in range(3) for each in decode(tmp_path, "PostToolUse", {}, tool_response=FAILED)]

    assert [(each.call.command, each.status, each.output) for each in outcomes] == [
        ("make lint", "unknown", ""),
        ("make test", "unknown", ""),
    ]


def test_an_mcp_call_without_arguments_is_judged_until_the_session_shows_that_they_are_left_out(tmp_path):
    tools = ("mcp_github_merge", "execute_bash", "mcp_github_merge")

    assert [len(decode(tmp_path, "PreToolUse", {}, tool)) for tool in tools] == [1, 1, 0]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("smart_relocate", {"sourcePath": "a.py", "destinationPath": "b.py"}),
        ("control_bash_process", {"command": "make test", "cwd": "web"}),
    ],
)
def test_a_result_gets_back_its_calls_files_and_folder(tmp_path, tool, arguments):
    [before] = decode(tmp_path, "PreToolUse", arguments, tool)

    [after] = decode(tmp_path, "PostToolUse", None, tool, tool_response=PASSED)

    assert (after.call, after.status) == (before.call.replace(arguments=None), "unknown")


def test_a_waiting_call_is_masked_and_none_is_kept_once_results_have_arguments(tmp_path):
    def kept():
        return b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    decode(tmp_path, "PreToolUse", {"command": "mysql -u root -phunter2secret"})
    decode(tmp_path, "PreToolUse", {"path": "a.py", "text": "hunter2secret"}, "fs_write")
    assert (b"mysql" in kept(), b"hunter2" in kept()) == (True, False)

    decode(tmp_path, "PostToolUse", {"command": "mysql"})
    decode(tmp_path, "PreToolUse", {"command": "mysql"})
    assert b"mysql" not in kept()


@pytest.mark.parametrize(
    ("prompt", "variable", "at_start", "expected"),
    [
        ("", RULE, "", (RULE, "person")),
        ("hello", RULE, RULE, ("hello", "person")),
        ("", RULE, RULE, (RULE, "unverified")),  # Kiro has only inherited the variable
        ("", '{"toolName": "fs_write"}', "", ("", "person")),
    ],
)
def test_a_missing_prompt_is_taken_from_the_ides_variable(tmp_path, prompt, variable, at_start, expected):
    payload = {"session_id": "sess_1", "hook_event_name": "SessionStart"}
    payloads.decode(Kiro(), tmp_path, payload, USER_PROMPT=at_start)
    payload |= {"hook_event_name": "UserPromptSubmit", "prompt": prompt}

    [event] = payloads.decode(Kiro(), tmp_path, payload, USER_PROMPT=variable)

    assert (event.text, event.author) == expected


def test_a_warning_goes_after_a_week(sandbox, monkeypatch):
    send(sandbox, "PreToolUse", tool_name="fs_write")
    assert warnings(sandbox) == ["kiro arguments"]

    now = gaps.time.time()
    monkeypatch.setattr(gaps.time, "time", lambda: now + 8 * 24 * 3600)

    assert warnings(sandbox) == []
