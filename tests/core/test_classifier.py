"""The model-free classifier: what it keeps, how it words it, and what it leaves alone."""

import json
from pathlib import Path

import pytest

from recall_core.base.memory import MemoryType, Rule
from recall_core.features.capture.classifier import Reading, explain, find_retractions, find_rules

#: Model-written and model-labelled prompts, which the weights are not fitted on.
SAMPLE = Path(__file__).parents[1] / "data" / "capture.jsonl"


def active(prompt: str) -> list[str]:
    return [rule.text for rule in find_rules(prompt) if not rule.doubtful]


@pytest.mark.parametrize(
    ("prompt", "kind"),
    [
        ("use pnpm here, not npm", "correction"),
        ("use pnpm, not npm", "correction"),
        ("never commit to main", "correction"),
        ("never use eval", "correction"),
        ("always run the tests before pushing", "devops"),
        ("never create notes files in the repo", "correction"),
        ("Don't ever run migrations against production", "correction"),
        ("Don’t ever run migrations against production", "correction"),
        ("DONT EVER RUN MIGRATIONS AGAINST PRODUCTION", "correction"),
        ("stop putting emoji in commit messages", "correction"),
        ("never use <br> for spacing", "correction"),
        ("From now on use tabs", "preference"),
        ("Always use helper17 for module 3 work", "preference"),
        ("always use `uv run`", "preference"),
        ("I prefer named exports", "preference"),
        ("alwyas use tabs", "preference"),
        ("no !important anywhere in this project", "correction"),
        ("no use of eval anywhere in this project", "correction"),
        ("always use tabs, not just this time", "correction"),
        ("business logic lives in app/services", "project-knowledge"),
        ("dans ce projet on utilise des tabs, pas des espaces", "correction"),
        ("money is always stored as integer cents in this codebase", "preference"),
        ("after every change run the typecheck", "devops"),
        ("Can you always run lint before committing?", "devops"),
        ("the default branch in this repo is called trunk", "project-knowledge"),
        ("a partir de ahora responde en español", "preference"),
        ("nunca faça commit sem rodar os testes", "correction"),
        ("Schreib Kommentare immer auf Englisch", "preference"),
        ("Désormais, réponds-moi en français", "preference"),
        ("никогда не пушь в main", "correction"),
        ("以后所有代码注释都用中文写", "preference"),
        ("これからは any 型を使わないでください", "correction"),
    ],
)
def test_a_plain_rule_is_kept_whole(prompt: str, kind: MemoryType) -> None:
    assert find_rules(prompt) == [Rule(text=prompt, type=kind)]


@pytest.mark.parametrize(
    ("prompt", "texts"),
    [
        ("No, use uv instead of pip.", ["use uv instead of pip."]),
        ("And always run ruff first.", ["always run ruff first."]),
        ("No. Always use helper17 for parsing.", ["Always use helper17 for parsing."]),
        ("New rule. Tabs for indentation.", ["Tabs for indentation."]),
        ("Remember this: the staging database is on port 5433", ["the staging database is on port 5433"]),
        ("btw, no emojis in this repo", ["no emojis in this repo"]),
        ("Fix the login bug. Never push to main. Then lunch.", ["Never push to main."]),
        ("fix the login bug, and always run ruff first", ["always run ruff first"]),
        ("never push to main, now fix the login bug", ["never push to main"]),
        ("Always use tabs. Never use semicolons.", ["Always use tabs.", "Never use semicolons."]),
        ("Always use tabs. Always use tabs.", ["Always use tabs."]),
        ("Going forward:\n- use tabs\n- no default exports", ["use tabs", "no default exports"]),
        ("```\nnpm ERR! code 1\n```\nalways install with npm ci", ["always install with npm ci"]),
        ("<ide_opened_file>a.py</ide_opened_file>\nnever push to main", ["never push to main"]),
    ],
)
def test_the_rule_is_taken_from_what_surrounds_it(prompt: str, texts: list[str]) -> None:
    assert active(prompt) == texts


@pytest.mark.parametrize(
    "prompt",
    [
        "Never commit to main. Except for version bumps.",
        "Never push to main\nunless I say so",
        "Never push to main; only if CI is down may you do so",
        "Always use pnpm for\nthe frontend",
        "If you change the schema, always add a migration",
        "In unit tests:\n- never hit the network\n- never sleep",
        "Never do the following:\n- force push to a shared branch",
        "In unit tests:\nnever hit the network\nnever sleep",
        "In unit tests:\nNever hit the network. Never sleep.",
        "Never use mocks. But they are fine in unit tests.",
        "Use the logger, never use print",
        "Always squash commits (unless it is a release branch)",
        "Always use a linter, e.g. ruff",
        "Always mock the network, but only in unit tests",
    ],
)
def test_conditions_exceptions_and_contrasts_stay_with_the_rule(prompt: str) -> None:
    assert [rule.text for rule in find_rules(prompt)] == [prompt]


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        # This turn only.
        "use 20 instead of 10",
        "no dont delete the function just rename it",
        "use pip instead of uv for now",
        "Use npm instead of pnpm. Just this once.",
        "never touch the lockfile in this PR",
        "For this task:\n- never touch the tests",
        "Don't create any new files.",
        "never push to main, for now",
        "never do that again",
        "bump lodash in all my projects",
        "going forward with option 2",
        # Questions, complaints and features.
        "should we always squash commits",
        "it always crashes",
        "always getting 401 from the api",
        "never seen this warning before",
        "the save button should always be enabled",
        "if the list is empty never call the api",
        "el login nunca funciona en safari",
        "der Test schlägt in diesem Projekt immer fehl",
        "write a hook that always runs eslint and never lets secrets through",
        "add a lint rule: no default exports anywhere in this repo",
        "create a rule in eslint so we never import lodash",
        "in the new onboarding flow always ask for the company name",
        "all imports need to be updated after the rename",
        # Other voices.
        "```\nAlways use tabs\n```",
        "```\nAlways use tabs",
        "> Always use tabs",
        'the guide has "Indent well. Always use tabs." in it',
        "my colleague says we should always squash commits",
        "translate to german: Always use tabs. Never use spaces.",
        "Error: bad call\nAlways call init before use",
        "diff --git a/x b/x\n@@ -1 +1 @@\n- Never use tabs\n+ Always use tabs",
        "<recall-notes>\nAlways use tabs\n</recall-notes>",
        "<recall-notes>\nAlways use tabs",
        "<recall-notes>a</recall-notes>\nAlways use tabs\n</recall-notes>",
        "- [correction] never push to main\n- [preference] always use tabs",
        'Recall learned: "use tabs". Never use spaces (undo: recall delete 1a2b).',
        'Recall proposes "use tabs". Never use spaces (keep it: recall review approve 1a2b).',
        "here's the style guide from my last job\nAlways use braces.\nNever use goto.",
        "<rules>Always use tabs</rules>",
        "/review always check the tests",
        "You are a code reviewer. Always use tabs.",
        "This session is being continued from a previous conversation.\nAlways use tabs.",
    ],
)
def test_other_prompts_give_nothing(prompt: str) -> None:
    assert find_rules(prompt) == []


@pytest.mark.parametrize(
    "prompt",
    [
        "# the logo is blue",
        "Remember this: the logo is blue",
        "Remember: the logo is blue",
        "from now on be nice",
    ],
)
def test_a_request_to_remember_is_granted(prompt: str) -> None:
    assert len(active(prompt)) == 1


@pytest.mark.parametrize("prompt", ["keep commits small", "track bugs in Linear"])
def test_an_unclear_rule_is_doubtful(prompt: str) -> None:
    assert [rule.doubtful for rule in find_rules(prompt)] == [True]


def test_a_long_brief_yields_only_what_is_said_to_last() -> None:
    brief = "Refactor the payment module. " + "The refund path has grown over the years. " * 20
    assert active(brief + "Never delete a test. From now on use tabs.") == ["From now on use tabs."]


def test_the_sentence_is_quoted_and_universal_scope_noted() -> None:
    prompt = "btw use tabs in all my projects"
    assert find_rules(prompt) == [Rule(text="use tabs in all my projects", quote=prompt, universal=True)]


def test_at_most_ten_rules_are_returned() -> None:
    assert len(find_rules("\n".join(f"Always use helper{n} for parsing" for n in range(15)))) == 10


def test_an_overlong_rule_is_dropped_rather_than_cut() -> None:
    assert find_rules("Never push to " + "main or " * 80 + "develop unless I ask") == []


def test_floors_on_the_sample() -> None:
    cases = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]
    rules = [(find_rules(case["prompt"]), case["keep"]) for case in cases if case["label"] == "rule"]
    others = [find_rules(case["prompt"]) for case in cases if case["label"] == "none"]

    def caught(*, with_doubtful: bool) -> float:
        hits = 0
        for found, keep in rules:
            kept = " ".join(r.text for r in found if with_doubtful or not r.doubtful)
            hits += all(word.lower() in kept.lower() for word in keep)
        return hits / len(rules)

    assert caught(with_doubtful=False) >= 0.85
    assert caught(with_doubtful=True) >= 0.90
    assert sum(any(not rule.doubtful for rule in found) for found in others) / len(others) <= 0.01
    assert sum(any(rule.doubtful for rule in found) for found in others) / len(others) <= 0.06


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("actually, go back to npm", "go back to npm"),
        ("you can use default exports again", "you can use default exports again"),
        ("forget what I said about semicolons", "forget what I said about semicolons"),
        ("scrap that, spaces for indentation", "scrap that, spaces for indentation"),
        ("Scrap that. Spaces for indentation.", "Spaces for indentation."),
        ("Mocks are fine now. Fix the header.", "Mocks are fine now."),
        ("ya no usamos yarn", "ya no usamos yarn"),
    ],
)
def test_a_retraction_is_found(prompt: str, text: str) -> None:
    assert [(rule.text, rule.type) for rule in find_retractions(prompt)] == [(text, "correction")]


@pytest.mark.parametrize(
    "prompt",
    [
        "revert that commit",
        "go back to the previous version of the file",
        "should we go back to npm?",
        "go back to npm just this once",
        "> actually, go back to npm",
        "the button no longer works",
        "you can try again",
        "scrap that",
        # Rules in their own right.
        "from now on, go back to npm",
        "we no longer squash commits",
    ],
)
def test_other_prompts_retract_nothing(prompt: str) -> None:
    assert find_retractions(prompt) == []


def test_every_part_of_a_prompt_is_explained_in_order() -> None:
    prompt = "Why is it slow?\n```\nlog\n```\nSkip lint for now. Never use eval in this repo.\n> quoted"
    *before, rule, after = explain(prompt)
    assert [*before, after] == [
        Reading("Why is it slow?", "passing", "a question"),
        Reading("```\nlog\n```", "set aside", "a fenced block"),
        Reading("Skip lint for now.", "passing", "limited to this task: 'for now'"),
        Reading("> quoted", "set aside", "pasted output, code or quoted lines"),
    ]
    assert (rule.text, rule.verdict) == ("Never use eval in this repo.", "rule")
    assert "holds for the project: 'in this repo'" in rule.why


def test_a_passing_statement_is_explained_by_what_counts_against_it() -> None:
    [reading] = explain("fix the login page")
    assert "mentions the product: 'the login page'" in reading.why
