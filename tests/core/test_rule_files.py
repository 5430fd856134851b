import pytest

from recall_core.features.guards.matcher import breach
from recall_core.features.guards.plain import compile_rule
from recall_core.rule_files import WrittenRule, rules_in_file
from support.actions import edit, shell


def test_a_rule_has_its_line_and_headings():
    text = "# Shop\n\n## Git\n\n- The trunk is called main\n- Never force-push\n"

    assert rules_in_file("AGENTS.md", text) == [
        WrittenRule(text="Never force-push", line=6, headings=("Shop", "Git"))
    ]


@pytest.mark.parametrize(
    ("path", "folder"),
    [
        ("AGENTS.md", None),
        ("packages/cli/AGENTS.md", "./packages/cli"),
        (".cursor/rules/git/push.mdc", None),
        (".github/instructions/git.instructions.md", None),
        ("web/.claude/CLAUDE.md", "./web"),
        ("web/.kiro/steering/git.md", "./web"),
        ("../AGENTS.md", None),
    ],
)
def test_a_file_speaks_for_its_own_folder(path, folder):
    assert [rule.folder for rule in rules_in_file(path, "- Never force-push")] == [folder]


def texts(text):
    return [rule.text for rule in rules_in_file("AGENTS.md", text)]


def stops(text, action):
    return any(breach(guard, action) for rule in texts(text) for guard in compile_rule(rule))


@pytest.mark.parametrize(
    ("rule", "folder"),
    [
        ("In src/: never use `print()`", "./packages/cli/src"),
        ("In packages/cli/src/: never use `print()`", "./packages/cli/src"),
        ("Never edit src/", "./packages/cli"),
    ],
)
def test_a_folder_in_a_rule_is_inside_the_files_own(rule, folder):
    assert [each.folder for each in rules_in_file("packages/cli/AGENTS.md", f"- {rule}")] == [folder]


@pytest.mark.parametrize(
    ("front", "rules"),
    [
        ("globs: *.ts, *.tsx\nalwaysApply: false", ["In *.ts or *.tsx: Never log"]),
        ('applyTo: "ui/**/*.{ts,vue}"', ["In ui/**/*.ts or ui/**/*.vue: Never log"]),
        ('paths:\n  - "api/**"  # the server\n  - "db/**"', ["In api/** or db/**: Never log"]),
        ('inclusion: fileMatch\nfileMatchPattern: ["*.go"]', ["In *.go: Never log"]),
        (
            "description: Billing, taxes\nglobs:\nalwaysApply: false",
            ["When working on Billing taxes: Never log"],
        ),
        ('applyTo: "**"', ["Never log"]),
        ("globs: *.ts\nalwaysApply: true", ["Never log"]),
        ("inclusion: manual", []),
        ("description:\nglobs:\nalwaysApply: false", []),
    ],
)
def test_front_matter_says_when_the_rules_hold(front, rules):
    assert texts(f"---\n{front}\n---\n- Never log\n") == rules


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("Before you push, run:\n\n```sh\nmake ci\n```\n", ["Before you push, run:\n```sh\nmake ci\n```"]),
        ("## Before a release\n```\nmake dist\n```\n", ["Before a release:\n```\nmake dist\n```"]),
        ("The tree looks like this:\n```\nsrc/\n```\n", []),
        (
            "- Use the queue when sending mail\n  - Never retry twice\n  - It lives in `mail/`",
            ["Use the queue when sending mail. It lives in `mail/`", "When sending mail: Never retry twice"],
        ),
        ("- Never call `exit()`\n  - Exception: `main.py`", ["Never call `exit()`. Exception: `main.py`"]),
        ("- Never call `exit()`\n\nExcept in `main.py`.", ["Never call `exit()`. Except in `main.py`."]),
        (
            "| Path | Holds |\n|-|-|\n| `a/` | Code |\n| `b/` | Output; never edit |",
            ["`b/`: Output; never edit"],
        ),
        (
            "# A\n<important>\nNever merge on a Friday.\n</important>\n\n- Flask 3",
            ["Never merge on a Friday."],
        ),
        (
            "## Stack\n- Flask 3 and Redis\n- The API is a REST one\n- Rotate the keys",
            ["Stack: Rotate the keys"],
        ),
        ("## Naming\n- camelCase variables", ["Naming: camelCase variables"]),
        ("# 规则\n## 提交\n\n提交前运行测试。\n\n- 保持简短", ["提交: 提交前运行测试。", "提交: 保持简短"]),
    ],
    ids=lambda value: "",
)
def test_what_could_be_an_instruction_is_found_with_what_it_needs(text, rules):
    assert texts(text) == rules


BANS = "## Forbidden Git Operations\n\n- `git clean -fd` - loses work\n\nThese are safe.\n\n- `git status`"
TABLE = "| Instead of | Use |\n|-|-|\n| `pip install` | `uv add` |"


@pytest.mark.parametrize(
    ("text", "stopped", "passed"),
    [
        (BANS, shell("git clean -fd"), shell("git status")),
        ("## Banned commands\n```\nmake wipe\n```\nRun `make help`.", shell("make wipe"), shell("make help")),
        ("NEVER run:\n- `make clean`\n- `make deploy`", shell("make deploy"), shell("make")),
        ("### If a Rebase Has Conflicts\n- NEVER force push", shell("git push -f"), shell("git push")),
        ("## Layout\n- `out/`: Generated pages. Don't edit directly", edit("out/a", "y"), edit("src/a", "y")),
        ("| Path | |\n|-|-|\n| `out/` | Built pages. Do not edit |", edit("out/a", "y"), edit("a", "y")),
        (TABLE, shell("pip install a"), shell("uv add a")),
        ("## Tests\n- Never call `sleep()`", edit("tests/a.py", "sleep(1)"), edit("a.py", "sleep(1)")),
        ("# Testing guide\n- No `sleep()`", edit("tests/a.py", "sleep(1)"), edit("a.py", "sleep(1)")),
        ("## Tests\n- Never run `npm test`", shell("npm test"), shell("pnpm test")),
        ("## Go style\n- Never use `goto`", edit("a.go", "goto end"), edit("a.c", "goto end;")),
        ("## Rust\n### Tests\n- No `dbg!`", edit("tests/a.rs", "dbg!(a)"), edit("src/a.rs", "dbg!(a)")),
        (
            "---\nglobs: ui/**/*.{ts,tsx}\n---\n- No `any`",
            edit("ui/a.ts", "a as any"),
            edit("a.ts", "a as any"),
        ),
    ],
    ids=lambda value: "",
)
def test_a_rule_guards_what_its_context_says(text, stopped, passed):
    assert (stops(text, stopped), stops(text, passed)) == (True, False)


@pytest.mark.parametrize(
    ("text", "innocent"),
    [
        ("## Browser tests\n- Never use `class` selectors", edit("tests/a.py", "class A:")),
        ("- Spell names out, e.g. `config` instead of `cfg`", edit("a.py", "cfg = cfg()")),
        ("- Never call `exit()`\n  - Fine in small tools", edit("a.py", "exit(1)")),
        ("- Use the bus for billing events\n  - Never call `post()`", edit("a.py", "post(1)")),
        (
            "| Case | Don't | Do |\n|-|-|-|\n| a very large upload | `read()` | `stream()` |",
            edit("a.py", "read()"),
        ),
        ("## Do not run\n```\n# bad\nmake a\n# good\nmake b\n```", shell("make b")),
        ("## Pitfalls\n- Use `pnpm`", shell("pnpm i")),
        ("---\ndescription: Hotfixes\nalwaysApply: false\n---\n- Be quick. Never push.", shell("git push")),
    ],
    ids=lambda value: "",
)
def test_context_keeps_a_guard_from_ordinary_work(text, innocent):
    assert texts(text)
    assert not stops(text, innocent)
