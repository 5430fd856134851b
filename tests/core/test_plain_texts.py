"""Plain rules about messages, replies, tools and new files, and the parts of a rule that get no guard."""

import pytest

from recall_core.features.guards.plain import unguarded_parts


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
