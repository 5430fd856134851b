"""The forms in which rule files state rules, and the prose in them that only looks like one."""

import pytest

from recall_core.features.guards.matcher import breach
from recall_core.features.guards.plain import compile_rule
from recall_core.features.guards.proving.proof import fault_of
from recall_core.features.guards.proving.scenario import first_stop
from support.actions import edit, shell


def stops(rule, action):
    guards = compile_rule(rule)
    assert [fault_of(guard, rule) for guard in guards] == [None] * len(guards)
    return any(breach(guard, action) for guard in guards)


@pytest.mark.parametrize(
    ("rule", "stopped", "passed"),
    [
        ("NEVER run: `make clean`, `make deploy`", ["make clean", "make deploy"], "make"),
        ("Commands that are prohibited: `helm rollback` - loses state", ["helm rollback a"], "helm list"),
        ("Never run:\n```sh\n$ make a  # slow\nmake b\n```", ["make a", "make b"], "make c"),
        ("❌ Running `dbt build`", ["dbt build"], "dbt compile"),
        ("When the hook fails, never use --no-verify", ["git commit -n"], "git commit"),
        ("Python: never use pip", ["pip install a"], "uv add a"),
        ("Use [`uv`](https://example.test/uv), not pip", ["pip install a"], "uv add a"),
        ("Never commit, push or merge", ["git commit", "git push"], "git status"),
        (
            "Do not push to main, skip hooks, or run `make wipe`",
            ["git push origin main", "git commit -n", "make wipe"],
            "git push origin topic",
        ),
        (
            "Never run rm -rf, git reset --hard, or git clean -f",
            ["rm -rf a", "git reset --hard", "git clean -f"],
            "git reset",
        ),
        ("Never call `script/ship` or push tags", ["script/ship", "git push --tags"], "git push"),
        ("No destructive commands (`dropdb`, `make wipe`)", ["dropdb a", "make wipe"], "make"),
        ("Never use risky commands such as `git reset --hard`", ["git reset --hard"], "git reset"),
        ("Don't refresh snapshots (--update-all)", ["pytest --update-all"], "pytest"),
        ("Never run `make seed` unless APP_ENV=test", ["make seed"], "APP_ENV=test make seed"),
        ("`gem push` is the release job's business", ["gem push a"], "gem build a"),
        ("Only the release workflow publishes", ["npm publish"], "npm pack"),
        ("I ran `fly deploy` without --app. Always pass --app.", ["fly deploy"], "fly deploy --app a"),
    ],
)
def test_commands(rule, stopped, passed):
    assert [stops(rule, shell(line)) for line in (*stopped, passed)] == [*[True] * len(stopped), False]


@pytest.mark.parametrize(
    ("rule", "stopped", "passed"),
    [
        ("`old/` - The first API. DO NOT MODIFY", ("old/a", "y"), ("new/a", "y")),
        ("`a.ts`: built from `b.json`, don't hand-edit", ("a.ts", "y"), ("b.json", "y")),
        ("Do not edit these files: `gen/a.ts`", ("gen/a.ts", "y"), ("gen/b.ts", "y")),
        ("site/ is built by Hugo. Manual edits will be lost.", ("site/a", "y"), ("a", "y")),
        ("`scripts/` - never use `print()`", ("scripts/a.py", "print(1)"), ("a.py", "print(1)")),
        ("Python: no `sleep()` in tests", ("tests/a.py", "sleep(1)"), ("tests/a.js", "sleep(1)")),
        ("No inline `onclick` attributes", ("a.html", '<a onclick="b">'), ("a.js", "let onclick")),
        ("No `console.*`", ("a.js", "console.warn(1)"), ("a.js", "log(console)")),
        ("Never call `Enum.at/2`", ("a.ex", "Enum.at(a, 1)"), ("a.ex", "Enum.map(a)")),
        ("Never use the deprecated `utcnow()`", ("a.py", "utcnow()"), ("a.py", "now()")),
        (
            "`os.environ` is only allowed in settings.py",
            ("a.py", "os.environ"),
            ("settings.py", "os.environ"),
        ),
        (
            "Never import `mock` from kit",
            ("a.ts", 'import { it, mock, run } from "kit"'),
            ("a.ts", 'import { it, unmock, mockAll } from "kit"'),
        ),
    ],
)
def test_edits(rule, stopped, passed):
    assert (stops(rule, edit(*stopped)), stops(rule, edit(*passed))) == (True, False)


@pytest.mark.parametrize(
    ("rule", "asked", "passed"),
    [
        ("Ask first: Adding new dependencies", "npm install left-pad", "npm install"),
        ("Don't add external libraries unless that was requested", "go get a.test/b", "go mod download"),
        ("Commit only when the user explicitly asks", "git commit", "git add a"),
        ("Never push, or run `make ship`, without the user's approval", "git push", "make"),
    ],
)
def test_the_user_may_be_named_in_the_third_person(rule, asked, passed):
    assert {guard.asks for guard in compile_rule(rule)} == {True}
    assert (stops(rule, shell(asked)), stops(rule, shell(passed))) == (True, False)


def run(line):
    return {"tool": "shell", "command": line, "exit_code": 0}


CHANGE, REPLY = {"tool": "edit", "path": "a.py", "added": "new"}, {"tool": "reply", "text": "Done."}


@pytest.mark.parametrize(
    ("rule", "last"),
    [
        ("Run `make ci` before committing and never force push", run("git commit")),
        ("Always run these before you push: Tests (required): `make ci` - takes a minute", run("git push")),
        ("Python: run `make ci` before committing", run("git commit")),
        ("`make ci` must pass", REPLY),
        ("All code has to pass `make ci`", REPLY),
    ],
)
def test_checks(rule, last):
    guards = compile_rule(rule)

    assert first_stop(guards, [CHANGE, last])
    assert not first_stop(guards, [CHANGE, run("make ci"), last])


@pytest.mark.parametrize(
    "rule",
    [
        # An example.
        "Pick clear names, e.g. use `count` instead of `cnt`, and `index` instead of `idx`",
        "Name fields as the API does: `user_id` not `userId`",
        "Prefix classes. Use `.my-app-box` not `.box`.",
        "Never use the past tense. `fix` not `fixed`.",
        "Never write `check(a == b)`",
        # A description.
        "The sandbox has no `net`, no `disk`, and a slow clock",
        "The fast suite uses a stub config (no `queues`, no cron)",
        "Suffix tests with _test (underscore not dot)",
        "Use `app.jsonc`, not `.toml`",
        "`src/`: the code, with generated clients. Don't edit them.",
        "Forbidden commands: Use these instead: `git revert`",
        # English that is shaped like a command.
        "Never skip --strict",
        "Don't run `build`",
        "Never use default config",
        "Use pydantic. Don't manually validate.",
        "Never use global mutable state",
        "Run the formatter instead of hand-sorting",
        "Never run smoke scripts directly",
        "Never skip the linter (`make lint`)",
        # A limit that a guard cannot express.
        "Don't use `Mutex` for everything",
        "Never use `String` for paths",
        "Never amend to fix a typo",
        "Never use `name` or `id`-based selectors",
        "Webhook payloads (all versions): use `.loose()` instead of `.strict()`",
        "Markdown style: avoid em dashes",
        "Once review has begun: never force push",
        "If the rebase has conflicts: never push",
        "Code in interrupt handlers and timers: never call `malloc()`",
        "`Pool` - never call `close()`",
        "In **/*.py: never use pip",
        "Release: all tests must pass",
        "Backend: keep it small. Run `make test` before committing.",
        "Some changes are internal, so put `#internal` in the PR description",
        "Use `wait_for()` instead of a bare `assert`",
        "No global `fetch`, use the client's `fetch`",
    ],
)
def test_what_only_looks_like_a_checkable_rule_stays_advice(rule):
    assert compile_rule(rule) == []
