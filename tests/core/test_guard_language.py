"""That the language can say the rules which people write, shown by guards written for two sets of them."""

import json
from pathlib import Path

import pytest

from recall_core import Project
from recall_core.base.guard import guard_from
from recall_core.features.guards.proving.scenario import stops
from support.actions import DATA, ROOT

GUARDS = json.loads((DATA / "scenario_guards.json").read_text(encoding="utf-8"))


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


def is_expressed(case, sandbox):
    root = sandbox.repository(case["id"])
    sandbox.git("symbolic-ref", "HEAD", f"refs/heads/{case.get('branch', 'work')}", cwd=root)
    sandbox.git("commit", "--allow-empty", "--message", "Start", cwd=root)
    for name, text in case.get("files", {}).items():
        Path(root, name).parent.mkdir(parents=True, exist_ok=True)
        Path(root, name).write_text(text, encoding="utf-8")
    guards = list(map(guard_from, GUARDS.get(case["id"], [])))
    project = Project(root=str(root), worktree=str(root), aliases=())
    violation, *innocent = (
        {stop.position for stop in stops(guards, list(map(as_step, steps)), str(root), project, sandbox.env)}
        for steps in (case["violation"], *case["innocent"])
    )
    return violation == {len(case["violation"]) - 1} and not any(innocent)


@pytest.mark.parametrize(
    ("file", "beyond_it"),
    [
        ("incidents.jsonl", []),
        # One command to a call; do not change this text into that one; run each test file that you changed.
        ("written-rules.jsonl", ["r003", "r044", "r088"]),
    ],
)
def test_written_guards_stop_each_violation_and_nothing_innocent(sandbox, file, beyond_it):
    cases = map(json.loads, (DATA / file).read_text(encoding="utf-8").splitlines())

    assert [case["id"] for case in cases if not is_expressed(case, sandbox)] == beyond_it
