"""When a model is called, under whose account, and what is left afterwards."""

import json
import os
import signal
from pathlib import Path

import pytest

from recall_core import Prompt
from recall_core.base import clock
from recall_core.journal import jobs
from support.models import ScriptedCommand, Session, found
from support.real_host import scripted_model
from support.sandbox import eventually

RULE = "use pnpm here, not npm"
BETTER = "When installing packages, use pnpm, not npm"
NEVER_ENDS = "while :; do read -t 1 <> <(:); done"


@pytest.fixture
def model(sandbox):
    return ScriptedCommand(sandbox)


def age_the_ledger(session, seconds):
    with session.recall.write() as transaction:
        transaction.db.execute("UPDATE model_calls SET at = ?", [clock.ago(seconds)])


def test_nothing_waits_behind_a_model_and_each_session_has_its_own(sandbox, model):
    other = ScriptedCommand(sandbox, "other")
    model.finds(found(RULE, BETTER))
    other.finds(found("never use eval"))
    model.hold()

    sandbox.prompt(
        RULE, env=model.variables | {"ACCOUNT": "first", "ANTHROPIC_API_KEY": "stray", "CLAUDECODE": "1"}
    )
    eventually(lambda: model.inputs)
    sandbox.prompt("never use eval", "two", env=other.variables | {"ACCOUNT": "second"})
    eventually(lambda: other.inputs)
    assert sandbox.texts() == ["never use eval", RULE]
    model.release()

    assert [memory["text"] for memory in sandbox.everything()] == ["never use eval", BETTER]
    assert ('ACCOUNT="first"' in model.environment, 'ACCOUNT="second"' in other.environment) == (True, True)
    assert 'RECALL_NESTED="1"' in model.environment
    assert 'RECALL_MODEL_CALL="/' in model.environment
    assert ("ANTHROPIC_API_KEY" in model.environment, "CLAUDECODE" in model.environment) == (False, False)
    assert sandbox.json("stats")["model_calls"]["last_24_hours"] == len(model.inputs + other.inputs)
    assert list(sandbox.home.glob("jobs/*")) == []


def test_a_job_is_not_run_by_another_session_and_lapses(sandbox, model, monkeypatch):
    Session(sandbox, **model.variables).record(Prompt, text=RULE)
    other = Session(sandbox, "two", **model.variables)

    other.run_jobs()
    assert (model.inputs, len(list(sandbox.home.glob("jobs/*")))) == ([], 2)  # capture, and guards
    monkeypatch.setattr(jobs, "STALE_AFTER_SECONDS", 0)
    other.run_jobs()

    assert (model.inputs, list(sandbox.home.glob("jobs/*"))) == ([], [])


def test_purging_a_rule_takes_its_waiting_job_along(sandbox, model):
    session = Session(sandbox, **model.variables)
    session.record(Prompt, text=RULE)

    sandbox.recall("delete", "--purge", session.memories()[0].id)

    assert b"pnpm" not in sandbox.bytes_on_disk()


@pytest.mark.parametrize("guard", ["RECALL_NESTED", "CLAUDE_RECALL_NESTED"])
def test_a_hook_inside_a_model_call_does_nothing(sandbox, guard):
    assert sandbox.prompt(RULE, env={guard: "1", "RECALL_MODEL_CALL": str(sandbox.root)}).output == {}
    assert not sandbox.home.exists()


def test_with_llm_off_no_model_is_called(sandbox, model):
    Session(sandbox, **model.variables, RECALL_LLM="off").say(RULE)

    assert model.inputs == []


def test_the_daily_cap_holds_is_told_once_and_lapses(sandbox, model):
    session = Session(sandbox, **model.variables, RECALL_LLM_DAILY_CAP="2")

    for number in range(4):
        session.say(f"no, not like that, number {number}")
    assert session.outcomes() == ["answered", "answered", "over the cap", "over the cap"]
    assert ["over the cap" in line for line in session.notices()] == [True]
    assert "2 of 200 in the last 24 hours" in sandbox.recall("stats").stdout
    age_the_ledger(session, 24 * 3600 + 1)
    session.say("no, not like that")

    assert len(model.inputs) == 3


@pytest.mark.parametrize(
    ("command", "outcome", "pause"),
    [
        ("echo overloaded >&2; exit 1", "failed", 60),
        ("echo 401 Unauthorized >&2; exit 1", "signed out", 1800),
    ],
)
def test_a_failing_backend_is_left_alone_for_twice_as_long_each_time(sandbox, command, outcome, pause):
    session = Session(sandbox, RECALL_LLM_COMMAND=command, RECALL_DISABLE_PLUGINS="guards")

    for seconds in (pause - 10, pause + 1, pause + 1, 2 * pause + 1, 0):
        session.say(RULE)
        age_the_ledger(session, seconds)

    assert session.outcomes() == [outcome, "backed off", outcome, "backed off", outcome]
    assert session.states() == [(RULE, "active")]
    warnings = [check["detail"] for check in sandbox.json("doctor") if check["subject"] == "model"]
    assert f"({outcome}: it exited with code 1: " in warnings[-1]


@pytest.mark.parametrize(
    ("command", "limit", "outcome"),
    [
        (f"bash -c '({NEVER_ENDS}) & {NEVER_ENDS}'", "400", "timed out"),
        ("while :; do echo 0123456789012345678901234567890123456789; done", "60000", "failed"),
    ],
)
def test_a_command_that_hangs_or_floods_is_killed_with_its_children(sandbox, command, limit, outcome):
    session = Session(sandbox, RECALL_LLM_COMMAND=command, RECALL_LLM_TIMEOUT_MS=limit)

    session.say(RULE)

    assert (session.states(), session.outcomes("capture")) == ([(RULE, "active")], [outcome])
    eventually(lambda: not sandbox.processes())


@pytest.mark.cold
def test_a_killed_worker_takes_its_model_along_and_the_call_is_on_record(sandbox, model):
    model.hold()
    sandbox.prompt(RULE, env=model.variables)
    eventually(lambda: model.inputs)
    [worker] = [
        pid
        for pid in sandbox.processes()
        if b"recall_core.worker" in Path(f"/proc/{pid}/cmdline").read_bytes()
    ]

    os.kill(worker, signal.SIGKILL)

    eventually(lambda: not sandbox.processes())
    model.release()
    session = Session(sandbox, **model.variables)
    session.run_jobs()
    assert (session.states(), session.outcomes("capture")) == ([(RULE, "active")], ["unfinished"])


@pytest.mark.parametrize(
    ("variables", "turn", "text", "outcomes"),
    [
        ({}, {}, RULE, []),
        ({"RECALL_LLM": "api"}, {}, RULE, []),
        (
            {"RECALL_PREFER_API_KEY": "1"},
            {"text": json.dumps({"rules": [found(RULE, BETTER)]})},
            BETTER,
            ["answered"],
        ),
        ({"CLAUDE_RECALL_PREFER_API_KEY": "1"}, {"status": 401}, RULE, ["signed out"]),
        ({"RECALL_PREFER_API_KEY": "1"}, {"status": 429}, RULE, ["failed"]),
    ],
)
def test_an_api_key_is_used_only_when_the_user_prefers_it(sandbox, variables, turn, text, outcomes):
    with scripted_model(sandbox, [turn]) as (url, requests):
        session = Session(sandbox, ANTHROPIC_API_KEY="dummy-key", ANTHROPIC_BASE_URL=url, **variables)
        session.say(RULE)

        assert (session.states(), session.outcomes("capture")) == ([(text, "active")], outcomes)
        assert len(requests()) == len([each for each in session.outcomes() if each != "backed off"])


@pytest.mark.parametrize(
    ("name", "cause"), [("gpt", "not one of: auto, off, command"), ("pi", "pi is not on PATH")]
)
def test_doctor_names_a_backend_that_cannot_be_used(sandbox, name, cause):
    assert cause in sandbox.recall("doctor", env={"RECALL_LLM": name}, exits=1).stdout


def test_classify_explains_and_stores_nothing(sandbox, model):
    older = sandbox.remember("use npm here, not pnpm").memory
    model.finds(found(RULE, BETTER), found("words that were not typed"))
    text = f"why is it slow? {RULE}"

    plain = sandbox.recall("classify", text, env=model.variables).stdout
    assert model.inputs == []
    asked = sandbox.json("classify", "-", "--model", "command", stdin=text.encode(), env=model.variables)

    assert f'It would learn the correction: "{RULE}"\n  in place of "{older.text}"' in plain
    assert [each["verdict"] for each in asked["statements"]] == ["passing", "rule"]
    assert [(rule["text"], rule["grounded"]) for rule in asked["model"]["rules"]] == [
        (BETTER, True),
        ("words that were not typed", False),
    ]
    assert Session(sandbox).memories() == [older]
    assert list(sandbox.home.glob("notices/*")) + list(sandbox.home.glob("jobs/*")) == []
