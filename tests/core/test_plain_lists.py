"""Plain rules that are guarded in part, and those that must spare what only resembles the banned thing."""

import pytest

from recall_core.features.capture.classifier import find_rules
from recall_core.features.guards.deriving.sentences import sentence_for
from recall_core.features.guards.plain import compile_rule, unguarded_parts
from recall_core.features.guards.proving.scenario import first_stop


def shell(command):
    return {"tool": "shell", "command": command}


def write(path, added):
    return {"tool": "write", "path": path, "added": added}


def pull_request(**arguments):
    return {"tool": "mcp__github__create_pull_request", "arguments": arguments}


@pytest.mark.parametrize("name", ["fetch", "loadUser"])
@pytest.mark.parametrize(
    ("path", "code", "is_call"),
    [
        ("a.ts", "class Repo { async NAME(id: string) { return 1 } }", False),
        ("a.ts", "interface Repo {\n  NAME(id): void\n}", False),
        ("a.ts", "class Repo {\n  private NAME(\n    id = f(),\n  ): Promise<void> {}\n}", False),
        ("a.js", "const repo = { size: 1, NAME(id) { return id } }", False),
        ("A.java", "interface A { List<User> NAME(int id) throws IOException; }", False),
        ("a.go", "func (r *Repo) NAME(id int) error {", False),
        ("a.py", "def NAME(id):", False),
        ("a.ts", "class Repo { async NAME(id) { return NAME(id) } }", True),
        ("a.ts", "NAME(url).then(function (r) {\n})", True),
        ("a.ts", "const r = ok ? NAME(a): b", True),
        ("a.ts", "if (await NAME(url)) {}", True),
        ("a.ts", "void NAME(url);", True),
        ("A.java", "return NAME(id);", True),
        ("a.swift", "NAME(url) { r in r }", True),
    ],
)
def test_a_ban_on_a_call_spares_definitions(name, path, code, is_call):
    guards = compile_rule(f"Never use `{name}()` directly, use the api client")

    assert bool(first_stop(guards, [write(path, code.replace("NAME", name))])) == is_call


@pytest.mark.parametrize(
    ("rule", "stopped", "passed", "parts"),
    [
        (
            "Never force push or delete remote branches",
            shell("git push -f"),
            shell("git push"),
            ["delete remote branches"],
        ),
        (
            "Never delete remote branches or force push",
            shell("git push -f"),
            shell("git push"),
            ["delete remote branches"],
        ),
        (
            "Never run git reset --hard or delete untracked files",
            shell("git reset --hard"),
            shell("git reset"),
            ["delete untracked files"],
        ),
        (
            "No console.log or commented-out code in src/",
            write("src/a.ts", "console.log(1)"),
            write("a.ts", "console.log(1)"),
            ["commented-out code"],
        ),
        (
            "No commented-out code or console.log",
            write("a.ts", "console.log(1)"),
            write("a.ts", "f(1)"),
            ["commented-out code"],
        ),
        (
            "Always run the tests with `make test` before committing, never call vitest directly",
            shell("npx vitest"),
            shell("make test"),
            [],
        ),
        (
            'Always add a "Signed-off-by" line to commit messages',
            shell("git commit -m x"),
            shell("git commit -sm x"),
            [],
        ),
        (
            "Do not ever add !important to our stylesheets.",
            write("a.css", "a { top: 0 !important }"),
            write("a.ts", "f(!important)"),
            [],
        ),
        (
            "never run kubectl delete -n prod",
            shell("kubectl -n prod delete pod a"),
            shell("kubectl delete pod a -n dev"),
            [],
        ),
        (
            "Never call mcp__github__create_pull_request without draft=true",
            pull_request(title="a"),
            pull_request(draft=True),
            [],
        ),
        (
            "Never call mcp__github__create_pull_request with `base: main`",
            pull_request(base="main"),
            pull_request(base="dev"),
            [],
        ),
    ],
)
def test_what_can_be_checked_is_guarded_and_the_rest_is_named(rule, stopped, passed, parts):
    guards = compile_rule(rule)

    assert first_stop(guards, [stopped])
    assert not first_stop(guards, [passed])
    assert unguarded_parts(rule) == parts


@pytest.mark.parametrize(
    "rule",
    [
        "Never force push or delete remote branches on Fridays",
        "Never force push or delete release branches",
        "Never commit or log secrets",
        "Never use docker or podman volumes",
        "Never run terraform apply or change infrastructure overnight",
        "No console.log or commented-out code when you are done",
        "Don't mock modules or Date.now",
    ],
)
def test_words_that_may_limit_every_item_leave_a_list_unguarded(rule):
    assert compile_rule(rule) == []


def test_a_listing_names_each_prefix():
    guards = compile_rule("Branch names must start with feat/ or fix/")

    assert sentence_for(guards) == "Stops a branch name that lacks text like `feat/` or `fix/`."


@pytest.mark.parametrize(
    ("prompt", "is_kept"),
    [
        ("Avoid `dbg!`, `todo!`, `.expect()`", True),
        ("Avoid dbg!, todo!, .expect()", True),
        ("No `.unwrap()` in src/, always propagate errors with ?", True),
        ("Always keep the commit subject line under 60 characters.", True),
        ("Never post messages to Slack on my behalf.", True),
        ("keep the commit message under 60 characters this time", False),
        ("should we always propagate errors with ?", False),
        ("always use pnpm ?", False),
    ],
)
def test_a_typed_rule_is_kept(prompt, is_kept):
    assert [rule.text for rule in find_rules(prompt) if not rule.doubtful] == [prompt] * is_kept
