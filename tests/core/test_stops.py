"""The record of stops: what it holds, who shows it, and how it ends."""

import pytest

from recall_core.store import activity
from support.agent import Agent
from support.cockpit import Client, words
from support.guards import command, guarded_rule

REMOTE = "https://example.test/acme/shop.git"
RAN = {"hook_event_name": "PostToolUse", "tool_response": {"stdout": ""}}


@pytest.fixture
def rule(sandbox):
    sandbox.env["RECALL_LLM"] = "off"
    return sandbox.remember("use pnpm, not npm").memory


def stops(sandbox, *arguments, **options):
    return sandbox.json("guard", "stops", *arguments, **options)


def calls(sandbox, *arguments, **options):
    return [(each["call"], each["is_overridden"]) for each in stops(sandbox, *arguments, **options)]


def test_a_stop_is_listed_with_its_masked_call_and_nothing_else_is(sandbox, rule):
    assert "No stop" in sandbox.recall("guard", "stops").stdout
    agent = Agent(sandbox)
    agent.tries("pnpm install")
    Agent(sandbox, session="two", RECALL_GUARDS="warn").tries("npm install")

    assert agent.tries("npm install; wandb login Summer24x9").stop

    assert not [path for path, data in sandbox.files().items() if data and b"Summer24x9" in data]
    [stop] = stops(sandbox)
    assert stop["call"] == "npm install; wandb login [redacted]"
    assert (stop["id"], stop["runtime"], stop["guard"]["programs"]) == (rule.id, "claude-code", ["npm"])
    line = sandbox.recall("guard", "stops").stdout.splitlines()[1]
    assert all(each in line for each in (rule.short_id, "do not run npm", "stopped", stop["call"]))


def test_stops_are_chosen_by_rule_project_and_number(sandbox, rule):
    other, agent = guarded_rule(sandbox, "be tidy", {"kind": "content", "patterns": "TODO"}), Agent(sandbox)
    agent.tries("npm install")
    agent.uses("Write", file_path=str(sandbox.project / "a.py"), content="TODO = 1")
    elsewhere = sandbox.repository("elsewhere")

    assert calls(sandbox, "--limit", "1") == [(f"Write {sandbox.project / 'a.py'}\nTODO = 1", False)]
    assert calls(sandbox, rule.short_id, cwd=elsewhere) == [("npm install", False)]
    assert calls(sandbox, cwd=elsewhere) == []
    assert [each["id"] for each in stops(sandbox, "--global", cwd=elsewhere)] == [other.id, rule.id]
    assert "ffffffff" in sandbox.error("guard", "stops", "ffffffff")


def test_an_appeal_is_an_override_only_if_the_call_then_runs(sandbox, rule):
    agent = Agent(sandbox)
    agent.hears("set it up")
    for line in ("npm install a", "npm install b"):
        assert agent.tries(line, tool_use_id=f"first {line}").stop
        assert agent.tries(line, tool_use_id=line).ask

    agent.tries("npm install a", tool_use_id="npm install a", **RAN)

    assert calls(sandbox) == [("npm install b", False), ("npm install a", True)]


def test_a_typed_yes_is_an_override_in_its_own_session(sandbox, rule):
    agent = Agent(sandbox, "codex")
    agent.hears("set it up")
    agent.tries("npm install")
    Agent(sandbox, "codex", "two").tries("npm install")
    agent.hears("yes")

    assert not agent.tries("npm install").stop

    assert calls(sandbox) == [("npm install", False), ("npm install", True)]


def test_a_turn_that_is_sent_back_is_recorded_once_with_what_it_owed(sandbox, rule):
    guarded_rule(sandbox, "be careful", {"kind": "finish", "needs": command("tsc")})
    agent, path = Agent(sandbox), sandbox.project / "a.ts"
    agent.hears("go on with the ticket")
    call = {"tool_name": "Write", "tool_input": {"file_path": str(path), "content": "a"}}
    agent.tries("", **call), path.write_text("a"), agent.tries("", **call, **RAN)

    assert agent.stops("Done.").stop
    agent.stops("Done.")

    [stop] = stops(sandbox)
    assert (stop["call"], "tsc" in stop["owed"]) == ("", True)


def test_the_cockpit_shows_a_rules_stops_as_text(sandbox, rule):
    agent = Agent(sandbox)
    agent.tries("npm install '<b>bold</b>'"), agent.settle()

    page = Client(sandbox).get(f"/memory/{rule.id}")

    assert "Stopped a call in Claude Code" in words(page)
    assert ("npm install '<b>bold</b>'" in words(page), "<b>bold" in page) == (True, False)


@pytest.mark.parametrize(
    "line",
    ["clear --force", "failures --clear", "delete --purge RULE", "delete --purge --yes --text marmalade"],
)
def test_stops_are_erased_even_while_the_feature_is_disabled(sandbox, rule, line):
    Agent(sandbox).tries("npm install marmalade")
    assert calls(sandbox) == [("npm install marmalade", False)]

    sandbox.recall(*line.replace("RULE", rule.id).split(), env={"RECALL_DISABLE_PLUGINS": "guards"})

    assert calls(sandbox, "--global") == []


def test_old_stops_are_pruned(sandbox, rule):
    agent = Agent(sandbox)
    agent.tries("npm install a"), agent.tries("npm install b"), agent.settle()

    with sandbox.open().write() as transaction:
        transaction.db.execute("UPDATE stops SET at = '2020-01-01' WHERE call = 'npm install a'")
        assert activity.prune(transaction)["stops"] == 1

    assert calls(sandbox) == [("npm install b", False)]


def test_stops_follow_a_merge_and_a_split(sandbox, rule):
    clone = sandbox.clone("clone", REMOTE)
    sandbox.recall("store", "use tabs", cwd=clone)
    Agent(sandbox).tries("npm install")
    assert calls(sandbox, cwd=clone) == []

    sandbox.git("remote", "add", "origin", REMOTE)
    sandbox.recall("project", "register")
    assert calls(sandbox, cwd=clone) == [("npm install", False)]

    sandbox.recall("project", "split")
    assert (calls(sandbox), calls(sandbox, cwd=clone)) == ([("npm install", False)], [])
