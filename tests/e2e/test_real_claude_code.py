"""The real Claude Code, with only its model scripted."""

import time

import pytest

from support.real_host import CLAUDE_CODE, claude, claude_variables, install, scripted_model, skip_onboarding
from support.sandbox import eventually
from support.terminal import in_terminal

RULE = "use pnpm here, not npm"
UP = "\x1b[A"

pytestmark = pytest.mark.host(CLAUDE_CODE)


@pytest.fixture
def wired(sandbox):
    sandbox.recall("claude-code", "setup")
    return sandbox


def test_a_correction_is_in_the_next_sessions_first_request(wired):
    first = claude(wired, RULE, env={"RECALL_CAPTURE_HEADLESS": "1"})
    assert "<recall-notes>\\n" not in first[0]
    eventually(wired.texts)

    second = claude(wired, "add a dependency")

    assert f"- [correction] {RULE}" in second[0]
    assert wired.git("status", "--porcelain") == ""
    assert wired.recall("claude-code", "doctor").stdout.count("warning") == 0


def test_a_typed_correction_is_learned_and_announced(wired):
    skip_onboarding(wired)

    with scripted_model(wired, [{"when": RULE, "text": "noted", "delay": 3, "repeat": True}]) as (
        url,
        requests,
    ):
        with in_terminal(
            wired, [install(CLAUDE_CODE) / "claude", RULE], claude_variables(wired, url)
        ) as terminal:
            terminal.wait_for("undo: recall drop")
            screen = terminal.text
        assert not any("Recall learned" in request for request in requests())

    [memory] = wired.json("list")
    assert (memory["text"], memory["origin"], memory["runtime"]) == (RULE, "user", "claude-code")
    assert memory["id"][:8] in screen
    assert RULE in claude(wired, "add a dependency")[0]


@pytest.mark.slow
def test_a_correction_typed_into_the_permission_prompt_is_learned_within_the_turn(wired):
    skip_onboarding(wired)
    turns = [
        {"tool": "Bash", "input": {"command": "npm install left-pad"}},
        {"when": RULE, "text": "still working", "delay": 600, "repeat": True},
    ]
    argv = [install(CLAUDE_CODE) / "claude", "--permission-mode", "manual", "add left-pad"]

    with (
        scripted_model(wired, turns) as (url, _),
        in_terminal(wired, argv, claude_variables(wired, url)) as terminal,
    ):
        terminal.wait_for("Do you want to proceed?")
        for key in (UP, "\t"):  # to "No", and to amend it
            time.sleep(0.5)
            terminal.press(key)
        terminal.type(RULE)
        eventually(lambda: terminal.shows("") and wired.texts(), seconds=30)

    assert [(each["text"], each["origin"], each["times_taught"]) for each in wired.everything()] == [
        (RULE, "user", 1)
    ]


def test_a_headless_prompt_only_proposes(wired):
    claude(wired, RULE)

    assert [(memory["state"], memory["origin"]) for memory in wired.everything()] == [("proposed", "agent")]


def test_the_agent_calls_the_mcp_tools(wired):
    wired.remember("the staging database listens on port 5433")
    turns = [
        {"tool": "mcp__recall__search_memory", "input": {"query": "staging"}},
        {"tool": "mcp__recall__store_memory", "input": {"content": "the docs are built with mkdocs"}},
    ]

    requests = claude(wired, "look it up", turns=turns, allowed="mcp__recall")

    assert "totalMatches" in requests[1]
    note, rule = wired.json("list")
    assert f"(id: {rule['id']})" in requests[1]
    assert (note["text"], note["origin"], note["runtime"]) == (
        "the docs are built with mkdocs",
        "agent",
        "claude-code",
    )


def has_the_server(sandbox, folder):
    """Asked apart from a session, whose first request does not wait for a server that is slow to start."""
    argv = [install(CLAUDE_CODE) / "claude", "mcp", "get", "recall"]
    with scripted_model(sandbox, []) as (url, _):
        return b"Connected" in sandbox.run(argv, cwd=folder, env=claude_variables(sandbox, url)).stdout


@pytest.mark.parametrize("place", ["subfolder", "worktree"])
@pytest.mark.slow
def test_it_works_from_a_subfolder_and_a_worktree(wired, place):
    folder = wired.project / "src" if place == "subfolder" else wired.root / "feature"
    if place == "subfolder":
        folder.mkdir()
    else:
        wired.git("worktree", "add", "-q", folder)
    wired.remember(RULE)

    [request, *_] = claude(wired, "hello", cwd=folder)

    assert RULE in request
    assert "recall-memory" in request
    assert has_the_server(wired, folder)


@pytest.mark.slow
def test_it_works_in_a_worktree_of_a_bare_repository(sandbox):
    bare, folder = sandbox.root / "bare.git", sandbox.root / "feature"
    sandbox.git("clone", "-q", "--bare", sandbox.project, bare)
    sandbox.git("worktree", "add", "-q", folder, cwd=bare)
    sandbox.recall("claude-code", "setup", cwd=folder)
    sandbox.remember(RULE, cwd=folder)

    [request, *_] = claude(sandbox, "hello", cwd=folder)

    assert (RULE in request, has_the_server(sandbox, folder)) == (True, True)


def test_each_hook_fires_once_when_set_up_at_both_scopes(wired):
    wired.recall("claude-code", "setup", "--global")

    claude(wired, RULE, env={"RECALL_CAPTURE_HEADLESS": "1"})

    assert [memory["times_taught"] for memory in wired.everything()] == [1]


def test_a_sub_agent_is_briefed(wired):
    wired.remember(RULE)
    task = {"description": "Look", "prompt": "SUB-AGENT TASK", "subagent_type": "general-purpose"}

    requests = claude(wired, "delegate", turns=[{"tool": "Agent", "input": task}], allowed="Agent")

    [first, *_] = [each for each in requests if "SUB-AGENT TASK" in each and "tool_use" + '"' not in each]
    assert "SubagentStart" in first
    assert RULE in first


def test_the_agents_shell_has_only_an_agents_rights(wired):
    rule = wired.remember(RULE).memory
    lines = (f"recall delete {rule.id}", f"r=recall; $r delete {rule.id}")

    requests = claude(
        wired, "forget it", turns=[{"tool": "Bash", "input": {"command": each}} for each in lines]
    )

    assert "call the store_memory tool" in requests[1]
    assert "Only the user can delete memories" in requests[2]
    assert wired.texts() == [RULE]
