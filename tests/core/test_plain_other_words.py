"""Words that neither limit a rule nor make an exception to it cost no guard. Those that do still count."""

import pytest

from recall_core.features.guards.plain import compile_rule
from recall_core.features.guards.proving.proof import fault_of
from recall_core.features.guards.proving.scenario import first_stop

SAME = [
    # What the rule is good for.
    ("For reproducibility, never run `make fetch`", "Never run `make fetch`"),
    ("For legal reasons, don't read `.env`", "Don't read `.env`"),
    ("To keep the history clean, don't run git merge", "Don't run git merge"),
    ("Never run `git stash` to avoid losing work", "Never run `git stash`"),
    ("Don't add `# noqa` to make the linter stop nagging", "Don't add `# noqa`"),
    ("To prevent red builds, run `make test` before pushing", "Run `make test` before pushing"),
    ("Run `make test` before pushing to spare the runners", "Run `make test` before pushing"),
    (
        "After editing a.proto, run `make gen` to rebuild the stubs in `gen/`",
        "After editing a.proto, run `make gen`",
    ),
    # Other statements.
    ("The runners are slow, so run `make test` before pushing", "Run `make test` before pushing"),
    ("Run `make test` before pushing. It only takes a minute.", "Run `make test` before pushing"),
    ("Why is there a stash? Never run `git stash`", "Never run `git stash`"),
    ("Never edit go.sum; to change it, run `go mod tidy`", "Never edit go.sum"),
    ("`make wipe` destroyed the data in May. Never run it.", "Never run `make wipe`"),
    ("Don't call `os.system`, but use `subprocess.run` instead", "Don't call `os.system`"),
    ("Never post to Slack, reading it is fine", "Never post to Slack"),
    # Labels.
    ("Sleeping: never call `time.sleep`", "Never call `time.sleep`"),
    ("Stubs: after editing `a.proto`, run `make gen`", "After editing `a.proto`, run `make gen`"),
    # Words between the negation and the name, or just after the name.
    ("Don't resort to running `make wipe`", "Never run `make wipe`"),
    ("Stop doing git rebase", "Never run git rebase"),
    ("Never use the `--prune` switch with `git fetch`", "Never run `git fetch --prune`"),
    ("Don't call the `render_icon` helper", "Don't call `render_icon`"),
    ("Don't edit the goldens in tests/goldens/", "Don't edit tests/goldens/"),
    ("Don't touch anything that is in `old/`", "Don't touch `old/`"),
    ("When you change the schema (`db/a.sql`), run `make gen`", "When you change `db/a.sql`, run `make gen`"),
    # Another order of words.
    ("`os.system` is never to be used", "Never use `os.system`"),
    ("`a.lock` must not be manually edited", "Never edit `a.lock`"),
    ("The use of `os.system` is prohibited", "Never use `os.system`"),
    ("There must be no `dbg!` in src/", "No `dbg!` in src/"),
    ("Nothing in ui/ calls `db.query`", "Never call `db.query` in ui/"),
    ("Tests never use `time.sleep`", "Never use `time.sleep` in tests"),
    ("New code contains no `os.system`", "Never use `os.system`"),
    ("Settings come through `config`, not directly from `os.environ`", "Never use `os.environ`"),
    ("You keep adding `os.system`. Stop it.", "Never add `os.system`"),
    ("If you need to run `make wipe`, ask me first", "Ask me before running `make wipe`"),
    ("Changes to a.yaml must be documented in docs/a.md", "Update docs/a.md when you change a.yaml"),
    # Exceptions.
    ("No `os.system`. Fine in tools/.", "No `os.system` except in tools/"),
    ("No `os.system`. The lone exception is the launcher (`run.py`).", "No `os.system` except in run.py"),
    ("No `os.system` outside tests, notebooks", "No `os.system` outside tests or notebooks"),
]


@pytest.mark.parametrize(("wordy", "bare"), SAME)
def test_a_rule_has_the_guards_of_its_bare_form(wordy, bare):
    guards = compile_rule(wordy)
    assert guards == compile_rule(bare) != []
    assert not any(fault_of(guard, wordy) for guard in guards)


def shell(command):
    return {"tool": "shell", "command": command}


def write(path, text):
    return {"tool": "write", "path": path, "added": text}


@pytest.mark.parametrize(
    ("rule", "stopped", "passed"),
    [
        (
            "No .unwrap() outside of tests",
            write("src/a.rs", "fn a() { b().unwrap(); }"),
            write("src/a.rs", "fn a() {}\n#[cfg(test)]\nmod tests { fn t() { b().unwrap(); } }"),
        ),
        ("No `throw new Error()`", write("a.js", "throw new Error('a')"), write("a.js", "throw new Fault()")),
        ("No !important", write("a.css", "a { top: 0 !important }"), write("a.js", "if (!important) a()")),
        (
            "Never import from `@acme/*`",
            write("a.js", "import a from '@acme/a'"),
            write("a.js", "import 'acme'"),
        ),
        ("Never run git checkout . or -f", shell("git checkout -f"), shell("rm -f a")),
        ("Don't pass `-j` to ninja", shell("ninja -j8"), shell("ninja -k0")),
        ("Only ever run git clean as a dry run", shell("git clean -fd"), shell("git clean -nd")),
        (
            "Never run `fly destroy`, except the tmp-* apps",
            shell("fly destroy a"),
            shell("fly destroy tmp-a"),
        ),
        (
            "Start with `uv run --frozen`. Always pass --frozen.",
            shell("uv run a"),
            shell("uv run --frozen a"),
        ),
    ],
)
def test_what_is_stopped_and_what_passes(rule, stopped, passed):
    guards = compile_rule(rule)
    assert first_stop(guards, [stopped])
    assert not first_stop(guards, [passed])


@pytest.mark.parametrize(
    "rule",
    [
        "For currency, never use `float`",
        "To keep a branch current, don't run git merge",
        "Never use `time.sleep` to avoid races",
        "Billing: never use `Math.round`",
        "Hotfixes: never edit package.json",
        "Never run `make wipe`. To run it, set SURE=1.",
        "On a fork? Never run `git push`",
        "The test never calls `close()`",
        "Don't remove the comments in src/",
        "Never use the `user_id` alone",
        "No `os.system`. The lone exception is the launcher.",
        "No `os.system` outside tests, prototypes",
        "Never use the Slack MCP server, reading is fine",
        "It depends: run `make test` before pushing",
        "Frontend: after editing package.json, run `make gen`",
        "Run `make test` before pushing. It only matters for Go.",
        "Run `make test` before pushing to upstream",
        "Run `make test` before pushing to release branches",
        "Run `make test` before deploying to customer sites",
    ],
)
def test_words_that_may_limit_a_rule_leave_it_advice(rule):
    assert compile_rule(rule) == []
