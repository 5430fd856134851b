"""Words that look like a limit or a path, and are neither: a file's title, and a pair with a slash."""

import pytest

from recall_core.features.guards.deriving.sentences import sentence_for
from recall_core.features.guards.plain import compile_rule
from recall_core.rule_files.markdown import items_in, rules_in


@pytest.mark.parametrize(
    "title",
    [
        "Rules for the café app … № 42",
        "Café No. 5",
        "Not Another Todo App",
        "Never Forget: agent guide",
        "Rules for the Do Not Disturb app",
        "Rules you must never break",
        "Rules: do not delete this file",
        "AGENTS.md (auto-generated, do not edit)",
        "Vitest AI Agent Guide",
    ],
)
def test_a_title_that_is_a_name_is_no_part_of_a_rule(title):
    rules = ["Never use npm.", "Use uv, not pip."]

    assert rules_in(f"# {title}\n\n- {rules[0]}\n- {rules[1]}\n") == rules


@pytest.mark.parametrize(
    "title",
    [
        "Things to avoid",
        "Things we don't allow in this project",
        "Not in my app",
        "Never break these rules",
        "Anti-patterns guide",
        "Rules for what not to do",
        "🚫 Rules",
        "Before committing",
        "Python rules",
    ],
)
def test_a_title_that_bans_or_limits_stays_with_its_items(title):
    assert [item.text for item in items_in(f"# {title}\n\n- Global state\n")] == [f"{title}: Global state"]


def test_a_number_sign_in_a_heading_negates_nothing():
    assert rules_in("# Guide\n\n## Rule № 3\n\n- Use uv, not pip.\n") == ["Use uv, not pip."]


@pytest.mark.parametrize(
    ("rule", "stopped"),
    [
        ("Don't add try/catch blocks", ""),
        ("Never add `try/catch`", ""),
        ("Never use `async/await`", ""),
        ("Don't remove async/await", ""),
        ("Never change getters/setters", ""),
        ("Don't add logging/metrics", ""),
        ("Never use console.log in try/catch", ""),
        ("Never use npm/yarn", "Stops `npm` and `yarn`."),
        ("Never edit billing/invoices", "Stops creating or editing `billing/invoices`."),
        ("Never write to billing/invoices", "Stops creating or editing `billing/invoices`."),
        ("Never edit the import/export folder", "Stops creating or editing `import/export`."),
        ("Never edit import/export/", "Stops creating or editing `import/export`."),
        ("Never commit config/secrets", "Stops `git add config/secrets`."),
    ],
)
def test_a_slash_between_alternatives_makes_no_path(rule, stopped):
    assert sentence_for(compile_rule(rule)) == stopped
