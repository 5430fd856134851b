"""The end of a turn: who is asked, how often the agent is sent back, and what is left for later."""

import json

import pytest

from recall_core import BeforeTool, ToolCall, journal
from recall_core.base.turns import SEND_BACK_OPENING
from recall_core.shell.action import Action
from recall_core.store import activity
from support.agent import Agent

REASON = "Always run the linter.\nIt has not run."
NAGGING = f"""
    @hookimpl
    def before_turn_end(event):
        if "linted" not in event.last_message:
            return Reply(stop={REASON!r}, context="would force a model turn")
    @hookimpl
    def before_tool(context): return Reply(stop=f"turn {{context.turn}}")
    @hookimpl
    def on_session_end(event, context): context.remember(Draft(text=event.last_message, origin="observed"))
"""
HOSTS = ("claude-code", "codex", "copilot", "pi", "gemini", "kiro", "opencode")
RUNNING = [{"id": "b1", "type": "shell", "status": "running"}]


@pytest.fixture
def nagged(sandbox, monkeypatch):
    """Makes agents whose turns a plugin objects to."""
    sandbox.install_plugin("nagging", NAGGING)
    monkeypatch.syspath_prepend(sandbox.root / "site")
    return lambda *arguments, **variables: Agent(sandbox, *arguments, RECALL_LLM="off", **variables)


def turn_of(agent):
    return int(agent.tries("ls").stop.removeprefix("turn "))


@pytest.mark.parametrize("host", HOSTS)
def test_the_agent_is_sent_back_twice_and_hears_the_rest_at_its_next_prompt(nagged, host):
    agent = nagged(host)
    agent.hears("fix the bug")

    first, second, third = (agent.stops("Done.") for _ in range(3))

    assert first.stop == second.stop == f"{SEND_BACK_OPENING}\n{REASON}"
    assert (first.context, third.stop, third.context) == ("", "", "")
    told = agent.hears("what now?").context
    assert REASON in told
    if host == "kiro":  # it shows the user nothing
        assert "Tell the user, who cannot see this: Always run the linter.\n" in told
    else:
        assert third.notice == "Always run the linter."
    assert agent.stops("Done.").stop
    assert REASON not in agent.hears("and now?").context


@pytest.mark.parametrize(
    ("host", "fields"),
    [
        ("claude-code", {"hook_event_name": "Interrupt"}),
        ("claude-code", {"hook_event_name": "StopFailure"}),
        ("claude-code", {"hook_event_name": "SubagentStop", "agent_id": "a1", "agent_type": "Explore"}),
        ("claude-code", {"hook_event_name": "PreCompact"}),
        ("claude-code", {"background_tasks": RUNNING}),
        ("codex", {"hook_event_name": "Interrupt"}),
        ("codex", {"agent_id": "a1"}),
        ("pi", {"messages": [{"role": "assistant", "stopReason": "aborted"}]}),
        ("pi", {"messages": [{"role": "assistant", "stopReason": "error"}]}),
    ],
)
def test_nothing_is_owed_unless_the_main_agent_has_finished_by_itself(nagged, host, fields):
    agent = nagged(host)
    agent.hears("fix the bug")

    reply = agent.stops("Done.", **fields)

    assert (reply.stop, reply.notice) == ("", "")
    assert REASON not in agent.hears("what now?").context


@pytest.mark.parametrize(
    ("host", "fields"),
    [("pi", {"canContinue": None}), ("kiro", {"hook_event_name": "stop", "session_id": "v2"})],
    ids=["the released extension", "kiro v2"],
)
def test_a_host_that_cannot_continue_ends_the_turn_and_tells_both(nagged, host, fields):
    agent = nagged(host)

    reply = agent.stops("Done.", **fields)

    told = agent.hears("what now?", session_id="v2").context
    assert not reply.stop
    assert REASON in told
    assert reply.notice == "Always run the linter." or "Tell the user" in told


def test_a_headless_agent_restates_its_answer_and_the_next_session_shows_what_was_left(nagged):
    agent = nagged(CLAUDE_CODE_ENTRYPOINT="sdk-cli")
    agent.hears("fix the bug")

    replies = [agent.stops("Done.") for _ in range(3)]

    assert replies[0].stop.endswith("giving your whole answer again.")
    assert nagged("claude-code", "two").starts().notice == "Always run the linter."


def test_no_agent_is_sent_back_if_that_cannot_be_counted(sandbox, nagged):
    sandbox.home.mkdir()
    (sandbox.home / "sessions").touch()

    reply = nagged().stops("Done.")

    assert (reply.stop, reply.notice) == ("", "Always run the linter.")


def test_a_turn_lasts_through_send_backs_background_work_and_what_is_typed_meanwhile(nagged):
    agent = nagged()
    agent.hears("fix the bug", prompt_id="p1")
    agent.hears("the one in the parser", prompt_id="p1")
    agent.stops("Waiting.", background_tasks=RUNNING)
    agent.hears("<task-notification>finished</task-notification>", prompt_id="p2")
    agent.stops("Done.")
    assert turn_of(agent) == 1

    agent.stops("Done, and linted.")
    agent.hears("next", prompt_id="p1")
    assert turn_of(agent) == 2
    agent.hears("typed after an interrupt that raised no hook", prompt_id="p3")
    assert turn_of(agent) == 3


def test_headless_prompts_count_as_turns(nagged):
    agent = nagged(CLAUDE_CODE_ENTRYPOINT="sdk-cli")

    for expected in (1, 2):
        agent.hears("fix the bug")
        assert turn_of(agent) == expected


@pytest.mark.parametrize("host", HOSTS)
def test_a_send_back_that_returns_as_a_prompt_is_not_the_users(sandbox, nagged, host):
    agent = nagged(host)
    agent.hears("fix the bug")

    agent.hears(f"Stop hook feedback:\n{agent.stops('Done.').stop}")

    agent.settle()
    assert (turn_of(agent), sandbox.everything()) == (1, [])


def test_a_send_back_in_a_transcript_is_not_learned(sandbox, nagged):
    agent = nagged("kiro")
    said = [agent.stops("Done.").stop, "never use tabs in this repo"]
    transcript = sandbox.user / ".kiro/sessions/work/sess_one/messages.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text(
        "".join(json.dumps({"payload": {"type": "user", "content": t}}) + "\n" for t in said)
    )

    agent.stops("Done, and linted.")

    agent.settle()
    assert {memory["text"] for memory in sandbox.everything()} == {said[1], "Done, and linted."}


def test_a_turn_that_is_sent_back_ends_once_and_keeps_its_open_work(sandbox, nagged):
    agent = nagged()
    agent.hears("fix the bug")
    agent.stops("- [x] read the parser\n- [ ] mend the lexer")
    agent.stops("- [x] read the parser\n- [x] mend the lexer")
    agent.settle()
    assert sandbox.everything() == []

    agent.stops("It is linted.")

    agent.settle()
    assert [memory["text"] for memory in sandbox.everything()] == ["It is linted."]
    assert "mend the lexer" in sandbox.json("checkpoint", "load")["remaining"]


def test_a_plugin_that_hangs_does_not_lose_the_end_of_the_turn(sandbox):
    hanging = "    import time\n" + NAGGING.replace(
        'if "linted" not in event.last_message', "if time.sleep(60)"
    )
    sandbox.install_plugin("hanging", hanging)
    sandbox.recall("plugins")

    reply = sandbox.send("claude-code", {"hook_event_name": "Stop", "last_assistant_message": "It is done."})

    assert not reply.stop
    assert [memory["text"] for memory in sandbox.everything()] == ["It is done."]


def test_a_calls_own_folder_is_used_and_recorded(sandbox):
    recall, folder = sandbox.open(), str(sandbox.project / "docs")
    project = recall.project(sandbox.project)
    call = ToolCall(kind="shell", name="shell", command="rm old.md", folder=folder, in_background=True)
    event = BeforeTool(session="one", cwd=str(sandbox.project), call=call)
    entry = {"at": "2026-01-01T00:00:00Z", "runtime": "kiro", "project": project, "settings": recall.settings}

    journal.append(recall.home, journal.Entry(**entry, event=event))

    assert [touch.relative for touch in Action(call, event.cwd, project, {}).touches] == ["docs/old.md"]
    [path] = journal.pending(recall.home)
    with recall.write() as transaction:
        activity.record(transaction, journal.read(path))
        assert [(past.cwd, past.call) for past in activity.past_calls(transaction, project)] == [
            (event.cwd, call)
        ]


@pytest.mark.parametrize(
    ("host", "file", "event", "change", "expected"),
    [
        ("claude-code", ".claude/settings.local.json", "Stop", {"async": True}, "Remove `async`"),
        ("codex", ".codex/hooks.json", "PreToolUse", {"matcher": "Bash"}, "only some tool calls"),
        ("kiro", ".kiro/hooks/recall.json", "PreToolUse", {"matcher": "shell"}, "only some tool calls"),
    ],
)
def test_doctor_warns_of_a_hook_that_cannot_hold_every_rule(sandbox, host, file, event, change, expected):
    sandbox.recall(host, "setup")
    config = json.loads((sandbox.project / file).read_text())
    if host == "kiro":
        [entry] = [each for each in config["hooks"] if each["trigger"] == event]
    else:
        [group] = config["hooks"][event]
        entry = group if "matcher" in change else group["hooks"][0]
    entry.update(change)
    (sandbox.project / file).write_text(json.dumps(config))

    [check] = [each for each in sandbox.json(host, "doctor") if each["subject"].endswith("events")]

    assert check["status"] == "warning"
    assert expected in check["detail"]
