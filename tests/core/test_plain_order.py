"""Rules about the order of work that become `requires` and `finish` guards with no model."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall_core.base.guard import guard_from
from recall_core.features.capture.classifier import find_rules
from recall_core.features.guards.plain import compile_rule, unguarded_parts
from recall_core.features.guards.proving.scenario import first_stop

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


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ("run the tests before you push", "Run the tests."),
        ("run `npm run lint` before you push", "Run npm run lint."),
        ("run `mypy src` before you push", "Run mypy or a project script that does so."),
    ],
)
def test_the_agent_is_told_a_command_that_it_can_type(rule, advice):
    assert first_stop(compile_rule(rule), [step_of("push")]).advice == advice


@pytest.mark.parametrize(
    "prompt",
    [
        "run `make test` before every commit, and it has to pass",
        "Run `swift test` before committing. It must be green.",
        "Never commit while pytest is failing.",
        "never `terraform apply` without a plan",
        "don't push without running the tests",
        "Only commit once `just check` is green.",
        "after changing TypeScript, run `npm run typecheck` before you finish",
        "code changes come with tests",
        "update CHANGELOG.md when you change src/",
        "Before making any changes, read `CONTRIBUTING.md`.",
        "Run the tests before you commit",
        "Before you push, run the type checker",
        "Tests must pass before you open a PR.",
        "Don't commit until the tests pass",
        "If the tests fail, don't push",
        "don't say it's done until the linter passes",
        "Don't tell me it's done until `make check` passes.",
        "Run the tests before saying you're done",
    ],
)
def test_a_typed_routine_is_captured_whole_and_guards(prompt):
    assert [(rule.text, rule.doubtful) for rule in find_rules(prompt)] == [(prompt, False)]
    assert compile_rule(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "make sure the build is green before merging",
        "run the tests before committing this",
        "Run `npm test` again before pushing",
        "don't push without the tests this time",
        "Fix the date parser. Run `make test` before committing.",
        "don't commit without the lint fix I sent",
        "did you run the tests before pushing?",
        "I ran the tests before pushing",
        "the tests fail after changing the config",
        "run the tests before you commit this",
        "run the tests before you push the release branch",
        "run the tests before I merge",
        "don't push until the build is fixed",
        "don't commit until I have run the tests",
        "run the tests and tell me when you're done",
    ],
)
def test_a_check_for_the_work_in_hand_is_no_routine(prompt):
    assert [rule.text for rule in find_rules(prompt) if not rule.doubtful] == []


PIECES = [
    *("run", "never", "before", "after", "without", "you", "commit", "change", "done", "tests", "failing"),
    *(",", ":", ";", "(", ")", "and", "or", "first", "src/", "must pass", "\n- ", "```"),
    *("`make test`", "``", "` `", "`A=1`", "`&&`", "`cd`", "`npm run`", "`sh -c`", "`'`", "`| a`"),
]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_any_words_give_only_valid_guards(words):
    for rule in (f"run {words} before committing", f"Run the tests before {words}. Use {words}"):
        assert all(guard_from(guard.as_data()) == guard for guard in compile_rule(rule))


def test_a_check_beside_a_ban_is_not_reported_as_unguarded():
    assert unguarded_parts("Use pnpm, not npm, and run `pnpm test` before every commit.") == []
