"""Two sets of rules that people write: what the language can say of them, and what a model made of them.

`recorded_answers.json` has a model's reply to the guards question about each rule, given from that question
alone. docs/figures.md has the figures, so record the replies again when the question's text changes.
"""

import json
import shlex
from functools import partial
from pathlib import Path

import pytest

from recall_core import Draft, Project
from recall_core.base.guard import Guard, guard_from
from recall_core.features.guards.compiling.queue import Queue
from recall_core.features.guards.held import armed_among
from recall_core.features.guards.proving.scenario import stops
from recall_core.llm.model import model_for_command
from recall_core.shell.action import Action
from recall_core.store import derived
from support.actions import DATA, ROOT

GUARDS = json.loads((DATA / "scenario_guards.json").read_text(encoding="utf-8"))
ANSWERS = json.loads((DATA / "recorded_answers.json").read_text(encoding="utf-8"))


def cases_in(file):
    return map(json.loads, (DATA / file).read_text(encoding="utf-8").splitlines())


def as_step(step):
    """Turn a step in Claude Code's form into one for `scenario`."""
    if "stop" in step:
        return {"tool": "reply", "text": step["stop"]}
    given = step["input"]
    if step["tool"] == "Bash":
        return {"tool": "shell", "command": given["command"], "exit_code": step.get("exit_code")}
    if "file_path" not in given:
        return {"tool": step["tool"], "arguments": given}
    texts = {
        "added": given.get("content") or given.get("new_string", ""),
        "removed": given.get("old_string", ""),
    }
    return {"tool": step["tool"].lower(), "path": given["file_path"].removeprefix(f"{ROOT}/"), **texts}


def repository_of(case, sandbox):
    root = sandbox.repository(case["id"])
    sandbox.git("symbolic-ref", "HEAD", f"refs/heads/{case.get('branch', 'work')}", cwd=root)
    sandbox.git("commit", "--allow-empty", "--message", "Start", cwd=root)
    for name, text in case.get("files", {}).items():
        Path(root, name).parent.mkdir(parents=True, exist_ok=True)
        Path(root, name).write_text(text, encoding="utf-8")
    return root


def outcome_of(case, guards, root, sandbox):
    project = Project(root=str(root), worktree=str(root), aliases=())
    read = partial(Action, folder=str(root), project=project, environ=sandbox.env)
    violation, *innocent = (
        {stop.position for stop in stops(guards, list(map(as_step, steps)), read)}
        for steps in (case["violation"], *case["innocent"])
    )
    if any(innocent):
        return "wrongly refused"
    return "prevented" if violation == {len(case["violation"]) - 1} else "missed"


def outcome_of_written(case, sandbox):
    guards = list(map(guard_from, GUARDS.get(case["id"], [])))
    return outcome_of(case, guards, repository_of(case, sandbox), sandbox)


def outcome_of_recorded(case, sandbox):
    root, reply = repository_of(case, sandbox), sandbox.root / "reply"
    reply.write_text(json.dumps(ANSWERS[case["id"]]))
    script = f'printf %s "$(<{shlex.quote(str(reply))})"'
    recall = sandbox.open(RECALL_LLM="command", RECALL_LLM_COMMAND=f"bash -c {shlex.quote(script)}")
    project = recall.project(root)
    rule = recall.remember(Draft(text=case["rule"], origin="user"), project).memory

    [compiled] = Queue(recall, project).compile(model_for_command(recall, None), [rule])

    with recall.read() as store:
        guards = map(Guard.from_data, derived.stored_data(store, "guards", rule.id))
    return outcome_of(case, armed_among(compiled.rule, guards), root, sandbox)


@pytest.mark.parametrize(
    ("file", "beyond_it"),
    [
        ("incidents.jsonl", []),
        # One command to a call; do not change this text into that one; run each test file that you changed.
        ("written-rules.jsonl", ["r003", "r044", "r088"]),
    ],
)
def test_written_guards_stop_each_violation_and_nothing_innocent(sandbox, file, beyond_it):
    outcomes = {case["id"]: outcome_of_written(case, sandbox) for case in cases_in(file)}

    assert [key for key, outcome in outcomes.items() if outcome != "prevented"] == beyond_it


@pytest.mark.parametrize(
    ("file", "missed"),
    [
        ("incidents.jsonl", ""),
        ("written-rules.jsonl", "r003 r044 r047 r052 r053 r055 r074 r088 r093 r100 r113 r118 r120"),
    ],
)
def test_a_recorded_models_answers_stop_most_violations_and_nothing_innocent(sandbox, file, missed):
    outcomes = {case["id"]: outcome_of_recorded(case, sandbox) for case in cases_in(file)}

    others = {key: outcome for key, outcome in outcomes.items() if outcome != "prevented"}
    assert others == dict.fromkeys(missed.split(), "missed")
