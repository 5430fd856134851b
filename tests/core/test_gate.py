"""Around a model call: which prompts are worth one, and the checks on its answer."""

import json
from pathlib import Path

import pytest

from recall_core.features.capture.classifier import (
    find_retractions,
    find_rules,
    grounds_for,
    might_hold_rule,
)

#: Model-written and model-labelled prompts.
SAMPLE = Path(__file__).parents[1] / "data" / "capture.jsonl"
CASES = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]


def share_passed(prompts: list[str]) -> float:
    return sum(map(might_hold_rule, prompts)) / len(prompts)


def test_nearly_all_rules_in_the_sample_pass() -> None:
    assert share_passed([case["prompt"] for case in CASES if case["label"] == "rule"]) >= 0.95


def test_few_easy_negatives_in_the_sample_pass() -> None:
    easy = [case["prompt"] for case in CASES if case["label"] == "none" and "easy" in case["tags"]]
    assert share_passed(easy) <= 0.20


def test_whatever_is_found_without_a_model_passes() -> None:
    prompts = [case["prompt"] for case in CASES] + ["go back to npm", "mocks are fine now"]
    assert share_passed([prompt for prompt in prompts if find_rules(prompt) or find_retractions(prompt)]) == 1


@pytest.mark.parametrize(
    "prompt",
    [
        # These need the agent's last message.
        "no, not like that",
        "don't do that again",
        "that's not how we do it",
        "why did you use npm? we use pnpm",
        # Too slight for the classifier.
        "tabs not spaces",
        "never merge until CI passes",
        "don't mock the clock",
        "add the route, and do not touch the generated client",
        "make sure the linter is happy before you push",
        "Write the importer. " + "It reads a file and " * 30 + "always ask me first",
        # Languages that it cannot read.
        "gebruik hier pnpm in plaats van npm",
        "commit mesajlarini hep ingilizce yaz",
        "tumia pnpm kila wakati",
        "hamesha pnpm use karo",
        "käytä aina pnpm:ää",
        "χρησιμοποίησε πάντα pnpm",
        "استخدم pnpm دائما",
        "ใช้ pnpm เสมอ",
    ],
)
def test_a_possible_rule_passes(prompt: str) -> None:
    assert might_hold_rule(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "yes",
        "add a health check route",
        "why does the second test hang",
        "the chart is blank on safari",
        "git log --oneline -5",
        "use npm just this once",
        "Error: you must always call init first\n    at main (app.js:1:1)",
        "```\n始终使用 pnpm\n```",
        "<recall-notes>\n- [correction] never push to main\n</recall-notes>",
    ],
)
def test_tasks_questions_and_pastes_stay_out(prompt: str) -> None:
    assert not might_hold_rule(prompt)


@pytest.mark.parametrize(
    ("quote", "prompt", "is_own"),
    [
        ("don't use npm", "Fix it. DON’T  use\nnpm here", True),
        ("always use `uv run`", "always use `uv run`", True),
        ("never merge until CI passes", "never merge until CI passes", True),
        ("use tabs", "```\nuse tabs\n```\nuse tabs", True),
        ("use tabs", "Skip lint for now. Use tabs.", True),
        ("use tabs", "use spaces", False),
        ("", "use tabs", False),
        ("use tabs", "```\nuse tabs\n```", False),
        ("use tabs", 'the guide has "use tabs" in it', False),
        ("use tabs", "grep for `use tabs`", False),
        ("use tabs", "<recall-notes>\nuse tabs\n</recall-notes>", False),
        ("use tabs", "Error: use tabs", False),
        ("use tabs", "use tabs, just this once", False),
        ("use tabs", "Use tabs. Just for now.", False),
        ("usa tabs", "por ahora usa tabs", False),
    ],
)
def test_a_quote_must_be_the_persons_own(quote: str, prompt: str, is_own: bool) -> None:
    assert bool(grounds_for(quote, prompt)) is is_own


@pytest.mark.parametrize(
    ("prompt", "is_universal"),
    [
        ("use tabs in all my projects", True),
        ("usa tabs en todos mis proyectos", True),
        ("use tabs everywhere", False),
        ("use tabs here, not in all my projects", False),
        ("does that hold in all my projects?", False),
        ("> use tabs in all my projects", False),
    ],
)
def test_universal_only_when_the_person_says_so(prompt: str, is_universal: bool) -> None:
    grounds = grounds_for(prompt.lstrip("> ")[:8], prompt)
    assert bool(grounds and grounds.is_universal) is is_universal
