"""Plain rules about messages, replies, tools and new files, and the parts of a rule that get no guard."""

import json
from pathlib import Path

import pytest

from recall_core.features.capture.classifier import find_rules
from recall_core.features.guards.deriving.losses import covers
from recall_core.features.guards.deriving.sentences import sentence_for
from recall_core.features.guards.plain import compile_rule, unguarded_parts
from recall_core.features.guards.proving.scenario import first_stop

# Model-written and model-labelled. A rule with nothing to stop only looks like one that can be checked.
LINES = (Path(__file__).parents[1] / "data" / "plain_texts.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda case: case["rule"][:60])
def test_a_labelled_rule_stops_its_violations_and_nothing_else(case):
    guards = compile_rule(case["rule"])

    if guards or not case.get("is_left_to_a_model"):
        assert [step for step in case["stop"] if not first_stop(guards, [step])] == []
    assert [step for step in case["pass"] if first_stop(guards, [step])] == []
    # A rule that asks for a check is tested with the others of its kind.
    assert case["stop"] or [guard for guard in guards if not guard.needs] == []


@pytest.mark.parametrize(
    ("rule", "parts"),
    [
        ("use pnpm, not npm", []),
        ("Don't use npm, yarn or bun. Use pnpm.", []),
        ("Never skip a failing test, fix it instead.", []),
        ("Never commit with --no-verify, the pre-commit checks have to run.", []),
        ("Always run the tests with `make test`, never call vitest directly.", []),
        ("No console.log. tools/ is exempt.", []),
        ("Never run terraform apply or destroy", []),
        ("Never force push, and never commit secrets", ["never commit secrets"]),
        ("Never push to main, and always write clear docs", ["always write clear docs"]),
        ("No console.log. Functions must be short.", ["Functions must be short"]),
        ("Don't use eval or reflection", ["reflection"]),
        ("Never edit or reformat dist/", ["reformat"]),
        ("never use npm on Fridays", ["never use npm on Fridays"]),
        ("The API listens on port 8080", []),
    ],
)
def test_the_parts_without_a_guard_are_named(rule, parts):
    assert unguarded_parts(rule) == parts


@pytest.mark.parametrize(
    ("prompt", "is_kept"),
    [
        ("use conventional commits", True),
        ("Keep commit subjects under 50 characters", True),
        ("don't use WebSearch", True),
        ("no new files in the root", True),
        ("ask me before creating a Jira ticket", True),
        ("Avoid git add, git commit and git push; I do those myself", True),
        ("don't use WebSearch for this", False),
        ("no new files for now", False),
        ("Fix the failing cart test. No new files.", False),
        ("keep these commits under 50 characters", False),
    ],
)
def test_a_typed_convention_is_kept_whole(prompt, is_kept):
    assert [rule.text for rule in find_rules(prompt) if not rule.doubtful] == [prompt] * is_kept


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("No emoji in commit messages", "No em dashes in commit messages"),
        ("No emoji in commit messages", "No emoji in PR titles"),
        ("Use Conventional Commits", "Commit subjects must start with a ticket"),
        ("Don't use WebSearch", "Don't use WebFetch"),
    ],
)
def test_a_guard_does_not_stand_in_for_another_of_its_kind(one, other):
    (guard,), (another,) = compile_rule(one), compile_rule(other)

    assert (covers(guard, guard), covers(guard, another), covers(another, guard)) == (True, False, False)


@pytest.mark.parametrize(
    ("rule", "sentence"),
    [
        ("no new files in the root", "Stops creating any file in the project's root."),
        (
            "don't end commit messages with a period",
            "Stops a commit subject that has text like `.` at its end.",
        ),
    ],
)
def test_a_listing_says_where_a_guard_looks(rule, sentence):
    assert sentence_for(compile_rule(rule)) == sentence
