"""Recall learns nothing from its own words when they are pasted back, and still hears what follows them."""

import pytest

from recall_core.features.capture.classifier import find_rules
from recall_core.features.guards import messages
from recall_core.store.reader import Selection
from support.agent import Agent
from support.sandbox import BIN

RULE = "From now on, always write dates as ISO 8601."


def assert_only_the_person_is_heard(pasted):
    assert pasted
    assert find_rules(pasted) == []
    assert [rule.text for rule in find_rules(f"{pasted}\n{RULE}")] == [RULE]


def test_nothing_is_learned_from_what_the_hook_said(sandbox):
    agent = Agent(sandbox)
    agent.hears("Never use npm. Always run `make test` before every commit.")
    agent.settle()

    for pasted in (sandbox.briefing(), agent.tries("npm install").stop, agent.tries("git commit -m a").stop):
        assert_only_the_person_is_heard(pasted)


@pytest.mark.parametrize(
    "pasted",
    [
        "<!-- BEGIN RECALL -->\n## Stored rules (never edit these lines)\n<!-- END RECALL -->",
        "## Mirrored from Recall (already stored; do not edit these or save them again)",
        "Recall is off, because RECALL_OFF is set: no rule is sent, enforced or learned.",
        "Recall is paused in this project, so nothing is learned.",
        "Rule 1a2b3c4d is weakened: Recall now asks you, in place of its stop.",
        "Recall: you reworded rule 1a2b3c4d, so its old guard is off.",
        "warning  claude-code here  Wired, but has never fired in this project.",
        "No agent is wired here. Run `recall setup`.",
        messages.about_recall("recall pause"),
    ],
)
def test_nothing_is_learned_from_a_notice(pasted):
    assert_only_the_person_is_heard(pasted)


def test_nothing_is_learned_from_the_advice_after_a_slip(sandbox):
    sandbox.remember("Never use npm.")
    with sandbox.open().read() as store:
        rules = store.memories(Selection())

    assert_only_the_person_is_heard(messages.earlier_slips(rules))


@pytest.mark.parametrize("opening", ["Recall: ", "Recall stopped me twice. ", "Recall keeps forgetting. "])
def test_a_person_may_speak_of_recall(opening):
    assert any(RULE in rule.text for rule in find_rules(opening + RULE))


def test_nothing_is_learned_from_what_a_command_printed(sandbox):
    sandbox.env["RECALL_LLM"] = "off"
    old = sandbox.remember("Always use npm, not pnpm.").memory.id
    held = sandbox.remember("Never force push.", doubt="unsure").memory.id
    commands = [
        ("store", "Always use pnpm, not npm."),
        ("store", "Always use pnpm, not npm."),
        ("store", "In all my projects, never edit it.", "--until", "2999-01-01"),
        ("restore", old),
        ("edit", old, "Never use pnpm."),
        ("review", "approve", held),
        ("guard", "test", "git push -f"),
        ("guard", "show", held),
        ("share", held),
        ("delete", held),
        ("classify", "Never use eval."),
        ("list",),
        ("hooks", "check"),
        (),
    ]
    for command in commands:
        done = sandbox.run([BIN / "recall", *command])
        printed = (done.stdout + done.stderr).decode().strip()
        assert "Usage:" not in printed
        assert_only_the_person_is_heard(printed)


@pytest.mark.parametrize(
    "typed",
    [
        "Rule:  never use npm",
        "ok  that works.  From now on, never use npm",
        "ok  from now on use pnpm.  never npm",
        "Never use   npm",
        "Since 1a2b3c4d: never use npm",
        "Stored procedures: never use them for business logic",
        "Always run `recall check` before every commit.",
        "Never use npm here. `recall list` should show that.",
        "Stored 1a2b3c4d: always use tabs\nnever use npm",
    ],
)
def test_a_persons_rule_that_resembles_that_output_is_heard(typed):
    assert find_rules(typed)
