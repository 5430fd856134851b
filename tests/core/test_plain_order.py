"""Rules about the order of work that become `requires` and `finish` guards with no model."""

from pathlib import Path

import pytest

from recall_core.features.guards.plain import compile_rule
from recall_core.features.guards.scenario import first_stop

USUAL = {
    "edit": "edit src/a.py",
    "commit": "git commit -m x",
    "push": "git push origin topic",
    "pr": "gh pr create --fill",
}


def step_of(text):
    text = USUAL.get(text, text)
    tool, _, path = text.partition(" ")
    if tool in ("edit", "read"):
        return {"tool": tool, "path": path, "added": "new" if tool == "edit" else ""}
    if tool == "reply" or tool.startswith("mcp__"):
        return {"tool": tool, "text": "Here it is."}
    return {"tool": "shell", "command": text.removesuffix(" !"), "exit_code": int(text.endswith(" !"))}


def labelled(path):
    """Return each rule's sequences, as pairs of a label and the steps."""
    rules = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith(" "):
            rules[next(reversed(rules))].append(tuple(line.split(maxsplit=1)))
        elif line and not line.startswith("#"):
            rules[line.replace("\\n", "\n")] = []
    return rules


def outcome(rule, sequence):
    steps = [step_of(each) for each in sequence.split(" > ")]
    stop = first_stop(compile_rule(rule), steps)
    if not stop:
        return "pass"
    return "stop" if stop.position == len(steps) - 1 else "stopped early"


RULES = labelled(Path(__file__).parents[1] / "data" / "order_rules.txt")


@pytest.mark.parametrize("rule", [rule for rule, sequences in RULES.items() if sequences])
def test_a_rule_stops_its_violations_and_nothing_else(rule):
    wanted = {sequence: "stop" if label == "stop" else "pass" for label, sequence in RULES[rule]}

    assert {sequence: outcome(rule, sequence) for sequence in wanted} == wanted


@pytest.mark.parametrize("rule", [rule for rule, sequences in RULES.items() if not sequences])
def test_a_look_alike_asks_for_no_check(rule):
    assert [guard for guard in compile_rule(rule) if guard.needs] == []
