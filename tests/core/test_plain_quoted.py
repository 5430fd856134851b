"""A placeholder, shell syntax or a slash in a rule gives neither too wide a guard nor an idle one."""

import pytest

from recall_core.features.guards.matcher import breach
from recall_core.features.guards.plain import compile_rule
from support.actions import edit, shell


@pytest.mark.parametrize(
    ("rule", "stopped", "passed"),
    [
        ("Never run `git checkout -- <file>`", shell("git checkout -- a.py"), shell("git checkout -b fix")),
        ("Never run `npm install <package>`", shell("npm i -D zod"), shell("npm install")),
        ("Never run `git branch <name>`", shell("git branch fix"), shell("git branch --show-current")),
        ("Never run `git stash <args>`", shell("git stash"), shell("git status")),
        ("Never run `git reset --hard <commit>`", shell("git reset --hard"), shell("git reset a.py")),
        ("Never run `docker rm <id>` or `kill`", shell("docker kill a"), shell("docker ps")),
        ("Never commit anything in dist/", shell("git add dist/a.js"), shell("git add src/a.js")),
        ("No TODO/FIXME comments", edit("a.py", "# FIXME later"), edit("a.py", "# later")),
    ],
)
def test_what_is_stopped_and_what_passes(rule, stopped, passed):
    guards = compile_rule(rule)
    assert any(breach(guard, stopped) for guard in guards)
    assert not any(breach(guard, passed) for guard in guards)


@pytest.mark.parametrize(
    "rule",
    [
        "Never run the `deploy.sh $ENV` script",
        "Never run `git checkout <file>`",
        "Don't modify CI/CD",
        "Never touch HTML/CSS",
    ],
)
def test_what_no_guard_can_describe_stays_advice(rule):
    assert compile_rule(rule) == []
