"""Which lists in a rule file are one rule, and the guards that loosely worded lines must not give."""

import pytest

from recall_core.features.guards.deriving.sentences import sentence_for
from recall_core.features.guards.kinds.command import breach as command_breach
from recall_core.features.guards.kinds.descriptions import described
from recall_core.features.guards.matcher import breach
from recall_core.features.guards.plain import compile_rule
from recall_core.features.guards.proving.proof import fault_of
from recall_core.rule_files import rules_in_file
from support.actions import edit, shell

KINDS = ("feat", "fix", "docs", "test", "chore", "perf", "refactor", "build", "ci", "style", "revert")


def texts(text):
    return [rule.text for rule in rules_in_file("AGENTS.md", text)]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (
            "- Use our labels:\n  - `bug`: a defect\n  - `idea`: a wish",
            ["Use our labels: `bug`: a defect; `idea`: a wish"],
        ),
        ("Use one of these scopes:\n\n- `api`\n- `web`", ["Use one of these scopes: `api`, `web`"]),
        (
            "- Write a summary with:\n  - the cause\n  - the cure\n  - Never paste logs",
            ["Write a summary with: the cause; the cure", "Write a summary with: Never paste logs"],
        ),
    ],
)
def test_items_that_spell_out_an_order_belong_to_it(text, rules):
    assert texts(text) == rules


@pytest.mark.parametrize(
    "text",
    [
        "- Never edit:\n  - `dist/`: built\n  - `gen/`: generated",
        "## Forbidden\n\n- Use of these tools:\n  - `pip`\n  - `conda`",
        "- Always run before committing:\n  - `pytest`\n  - `mypy`",
        "Follow the house style:\n- Use tabs\n- No emoji",
        "Always use:\n- `uv`\n- `ruff`",
    ],
)
def test_bans_and_separate_orders_stay_apart(text):
    assert len(texts(text)) == 2


@pytest.mark.parametrize(
    ("more", "lacked"),
    [((), "a Conventional Commits prefix"), (("deps",), "a prefix such as `fix:` or `fix(scope):`")],
)
def test_a_list_of_commit_types_gives_one_guard_that_passes_each(more, lacked):
    listed = "".join(f"  - `{kind}`: such changes only, big or small\n" for kind in (*KINDS, *more))
    (rule,) = texts(f"- Follow Conventional Commits:\n{listed}")
    (guard,) = compile_rule(rule)

    subjects = [
        f"{kind}{scope}: add a thing" for kind in (*KINDS, *more) for scope in ("", "(a-b/c)", "(a)!")
    ]
    assert not any(breach(guard, shell(f"git commit -m '{each}'")) for each in subjects)
    assert breach(guard, shell("git commit -m 'Add a thing'"))
    assert sentence_for([guard]) == f"Stops a commit subject that lacks {lacked}."


@pytest.mark.parametrize(
    "rule",
    [
        "Testing: The core must stay portable: no glibc, no threads. Check with `make cross ARCH=arm`.",
        "No glibc in src/",
        "Use the dev profile (not `--optimize`) when iterating, as it links faster.",
        "Use pnpm (not npm) if you work offline, and tell me",
        "Never pass `--optimize`, when iterating, because it is slow",
    ],
)
def test_a_bare_word_or_an_unknown_condition_gives_no_guard(rule):
    assert compile_rule(rule) == []


def test_a_word_that_is_said_to_be_called_is_a_call():
    (guard,) = compile_rule("No longjmp calls in src/")

    assert breach(guard, edit("src/a.c", "longjmp(env, 1);"))


def test_a_script_is_named_as_written_and_is_not_the_shells_test():
    rule = "Before you commit, run `bin/test`"
    (guard,) = compile_rule(rule)

    assert fault_of(guard, rule) is None
    assert sentence_for([guard]) == "Stops `git commit` until `bin/test` has passed."
    assert described(guard).startswith("run bin/test")
    lines = ("bin/test", "./bin/test -x", "bash bin/test", "test -f x", "[ -f x ]", "/usr/bin/test -f x")
    counted = [any(command_breach(need, shell(line)) for need in guard.needs) for line in lines]
    assert counted == [True, True, True, False, False, False]
