"""A decision crosses between the real Claude Code and the real Pi, with only their model scripted."""

import json

import pytest

from support.real_host import CLAUDE_CODE, NEW_PI, NODE, claude, pi

pytestmark = pytest.mark.host(CLAUDE_CODE, NEW_PI, NODE)

QUEUE = "We chose SQLite over Postgres for the queue, because it needs no server."
RETRIES = "Retries back off exponentially and stop at five, because the mail gateway bans bursts."


def last_message(request):
    return json.dumps(json.loads(request)["messages"][-1])


@pytest.mark.slow
def test_a_decision_made_in_one_host_is_found_through_the_tool_in_the_other(sandbox):
    for command in ("claude-code setup", "pi setup", "history index"):
        sandbox.recall(*command.split())

    claude(sandbox, "Pick a database for the queue", turns=[{"text": QUEUE}])
    sandbox.recall("flush")
    [first] = sandbox.json("history")
    turns = [
        {"tool": "recall_search_history", "input": {"query": "which database for the queue, and why?"}},
        {"tool": "recall_read_history", "input": {"session": first["short_id"], "around": 2}},
        {"text": RETRIES},
    ]
    unasked, found, read = pi(sandbox, "Plan the retries", package=NEW_PI, turns=turns)

    assert "Postgres" not in unasked
    assert f"{first['id'][:8]} claude-code" in last_message(found)
    assert QUEUE in last_message(read)

    sandbox.recall("flush")
    [second] = sandbox.json("history", "--agent", "pi")
    turns = [{"tool": "mcp__recall__search_history", "input": {"query": "why do retries stop?", "limit": 1}}]
    unasked, found = claude(sandbox, "Why do retries stop?", turns=turns, allowed="mcp__recall")

    assert "gateway" not in unasked
    assert (f"{second['id'][:8]} pi" in found, RETRIES in found) == (True, True)
    sandbox.recall("flush")
    # What the tools returned is not indexed in its turn.
    assert [each["id"] for each in sandbox.json("history", "search", "postgres")] == [first["id"]]
    assert all(sandbox.json("history", "show", each["id"])["resume"] for each in (first, second))
