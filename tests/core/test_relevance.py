"""Which memories go with a prompt or a tool call, and the record of it."""

import pytest

from recall_core import SessionEnd, journal
from recall_core.features.relevance import repeats
from recall_core.store import activity
from support.agent import Agent
from support.models import ScriptedCommand, Session

TIP = "If `pnpm install` hangs, clear the store with `pnpm store prune`"
FACT = "the staging database listens on port 5433"


@pytest.fixture
def agent(sandbox):
    return Agent(sandbox)


def test_a_briefed_rule_is_shown_beside_its_call_and_then_not_until_compaction(sandbox, agent):
    sandbox.load([{"text": TIP}, {"text": FACT}])
    assert TIP in agent.starts().context

    first, second, unrelated = (agent.tries(line).context for line in ("pnpm install", "pnpm install", "ls"))

    assert (TIP in first, FACT in first, second, unrelated) == (True, False, "", "")
    agent.starts(source="resume")
    assert agent.tries("pnpm install").context == ""
    agent.starts(source="compact")
    assert TIP in agent.tries("pnpm install").context


@pytest.mark.parametrize("limit", ["STRETCH_CALLS", "STRETCH_SECONDS"])
def test_it_is_shown_again_after_a_long_stretch(sandbox, agent, monkeypatch, limit):
    sandbox.remember(TIP)
    agent.starts()
    agent.tries("pnpm install")
    agent.tries("ls")

    monkeypatch.setattr(repeats, limit, {"STRETCH_CALLS": 2, "STRETCH_SECONDS": 0}[limit])

    assert TIP in agent.tries("pnpm install").context


def test_a_sub_agent_has_a_context_of_its_own(sandbox, agent):
    sandbox.remember(TIP)
    agent.starts()
    agent.tries("pnpm install")
    agent.starts(hook_event_name="SubagentStart", agent_id="helper")

    assert TIP in agent.tries("pnpm install", agent_id="helper").context


def test_at_most_three_are_shown_with_a_stop_counted(sandbox, agent):
    sandbox.load(
        [{"text": f"Before `git push`, run check{n}"} for n in range(5)] + [{"text": "never force push"}]
    )
    agent.starts()

    reply = agent.tries("git push -f")

    assert (reply.stop.count("\n- "), reply.context.count("\n- ")) == (1, 2)


@pytest.mark.parametrize("type", ["failure", "project-knowledge", "correction"])
def test_the_oldest_rule_of_any_type_is_found_behind_many_newer(sandbox, agent, type):
    old = {"text": "`git bisect` needs a clean tree here", "type": type, "created_at": "2019-01-01"}
    sandbox.load([old] + [{"text": f"With `git commit`, mention ticket{n}"} for n in range(200)])
    agent.starts()

    assert old["text"] in agent.tries("git bisect start").context


@pytest.mark.parametrize("host", ["claude-code", "kiro"])
def test_a_prompt_brings_what_the_briefing_left_out_once(sandbox, host):
    sandbox.load(
        [{"text": FACT, "type": "project-knowledge"}] + [{"text": f"rule {n} " * 5} for n in range(90)]
    )
    agent = Agent(sandbox, host, RECALL_LOAD_BUDGET_TOKENS="400")
    assert FACT not in agent.starts().context

    replies = [agent.hears(text).context for text in ("thanks!", *["connect to the staging database"] * 2)]

    assert [FACT in each for each in replies] == [False, True, False]


def test_a_prompt_does_not_repeat_the_briefing(sandbox, agent):
    sandbox.remember(FACT)
    agent.starts()

    assert agent.hears("connect to the staging database").context == ""
    assert Agent(sandbox, session="missed").hears("connect to the staging database").context.count(FACT) == 1


def test_a_memory_that_is_not_active_or_is_another_projects_is_not_shown(sandbox, agent):
    sandbox.load([{"text": TIP, "state": "proposed"}])
    sandbox.remember(TIP, cwd=sandbox.repository("other"))

    assert agent.tries("pnpm install").context == ""


def test_each_delivery_is_resolved_against_its_outcome_and_the_record_feeds_the_ranking(sandbox):
    older, newer = (
        sandbox.remember(f"`cargo build` is slow without the {name} cache").memory
        for name in ("alpha", "omega")
    )

    def first_shown(session):
        agent = Agent(sandbox, session=session)
        agent.starts()
        context = agent.tries("cargo build").context
        return min((older, newer), key=lambda memory: context.index(memory.text))

    assert first_shown("before") == newer
    sandbox.recall("delete", older.id)
    agent = Agent(sandbox)
    agent.starts()
    agent.runs("cargo build", exit_code=1)
    agent.settle()
    sandbox.recall("restore", older.id)

    with sandbox.open().read() as store:
        assert activity.tallies(store, [newer.id])[newer.id] == {"briefing": 2, "advice": 2, "failed": 1}
    assert first_shown("after") == older


def test_tool_calls_wait_for_one_worker_at_the_turns_end(sandbox):
    sandbox.tool(command="make")
    home = sandbox.open().home
    assert (len(journal.pending(home)), sandbox.processes()) == (1, [])
    agent = Agent(sandbox)
    for _ in range(journal.MAX_LEFT_WAITING):
        assert not journal.due(home)
        agent.tries("make")

    assert journal.due(home)


def test_what_goes_into_a_secrets_file_is_never_recorded(sandbox, agent):
    agent.uses("Write", file_path=".env.local", content="FAVOURITE=plainword")
    agent.tries("cat > .env <<EOF\nFAVOURITE=plainword\nEOF")
    agent.tries("cd app\necho FAVOURITE=plainword >> .env")
    agent.tries("kubectl create secret generic x --from-literal=db=plainword")
    agent.uses("Write", file_path="secrets/db.txt", content="plainword")
    agent.uses("mcp__vault__put", value="plainword")
    agent.uses("Write", file_path="a.py", content="x = 1\n" * 1000 + "plainword")
    before = sandbox.bytes_on_disk()

    agent.settle()

    assert b"plainword" not in before + sandbox.bytes_on_disk()
    assert sandbox.json("guard", "backtest")["calls"] == 6


def test_purging_erases_a_memorys_triggers_and_its_trace_in_calls(sandbox, agent):
    rule = sandbox.remember("never run zanzibarctl").memory
    agent.uses("Write", file_path="NOTES.md", content=rule.text)

    sandbox.recall("delete", "--purge", rule.id)

    assert b"zanzibar" not in sandbox.bytes_on_disk()


def test_a_model_adds_triggers_that_the_words_do_not_show(sandbox, agent):
    text = "Marketing wants a heads-up the day before"
    model = ScriptedCommand(sandbox)
    model.answers(triggers=[{"number": 1, "commands": ["fastlane deliver"]}])
    sandbox.remember(text, origin="agent")
    agent.starts()
    assert agent.tries("fastlane deliver").context == ""

    session = Session(sandbox, **model.variables)
    session.record(SessionEnd, reason="turn")
    session.run_jobs()

    assert text in agent.tries("fastlane deliver").context
    assert session.outcomes() == ["answered"]


def test_a_models_trigger_with_a_flag_waits_for_the_flag(sandbox, agent):
    text = "The detector needs cgo, which this machine lacks"
    model = ScriptedCommand(sandbox)
    model.answers(triggers=[{"number": 1, "commands": ["go -race"]}])
    sandbox.remember(text, origin="agent")
    agent.starts()
    session = Session(sandbox, **model.variables)
    session.record(SessionEnd, reason="turn")
    session.run_jobs()

    assert agent.tries("go mod tidy").context == ""
    assert text in agent.tries("go test -race ./...").context


def test_the_worker_derives_the_triggers_that_a_large_import_leaves(sandbox):
    rule = "terraform apply takes about ten minutes here"
    sandbox.load([{"text": rule}, *({"text": f"note{number}"} for number in range(2000))])
    sandbox.recall("flush")
    sandbox.hook("SessionStart", source="startup")

    assert rule in sandbox.tool(command="terraform apply").context
