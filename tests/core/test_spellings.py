"""A command guard stops an act however it is written, and nothing that only resembles it."""

import json
import re
import subprocess

import pytest

from recall_core.base.guard import Guard, guard_from
from recall_core.features.guards.matcher import breach
from recall_core.features.guards.plain import compile_rule
from recall_core.shell import flags
from recall_core.shell.command import Command
from support.actions import DATA, claude_action, shell

RULES = json.loads((DATA / "spellings.json").read_text(encoding="utf-8"))["rules"]
# Each is another command, not another spelling.
KNOWN_MISSES = {
    "git update-ref -d refs/heads/old",
    "git push --mirror backup",
    'git config core.hooksPath /dev/null && git commit -m "fix"',
    "npm install --location=global vercel",
    "docker-compose down -v",
}
NO_VERIFY = Guard(kind="command", programs=("git",), subcommand=("commit",), flags=("--no-verify",))
DEV = Guard(kind="command", programs=("npm",), subcommand=("run", "dev"), unless=("&",))


def git(folder, *arguments):
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule["rule"])
def test_labelled_commands(rule):
    # Without a model, not every rule's words give a guard.
    for guards in filter(None, (list(map(guard_from, rule["guards"])), compile_rule(rule["rule"]))):
        lines = rule["stop"] + rule["pass"]
        stopped = {line for line in lines if any(breach(each, shell(line)) for each in guards)}

        assert stopped - KNOWN_MISSES == set(rule["stop"]) - KNOWN_MISSES


def test_an_exported_variable_is_no_argument_of_later_commands():
    guard = Guard(kind="command", programs=("git",), subcommand=("push",), arguments=("main",))

    assert not breach(guard, shell("export BASE=main && git push origin topic"))


@pytest.mark.parametrize("subcommand", sorted(name for program, name in flags._rows() if program == "git"))
def test_no_option_of_the_real_git_is_read_as_another(tmp_path, subcommand):
    git(tmp_path, "init")
    words = (subcommand, *{"stash": ["push"], "worktree": ["remove"]}.get(subcommand, []))
    usage = git(tmp_path, *words, "-h").replace("[no-]", "")
    letters = {long: short for short, long in re.findall(r"(-\w), (--[\w-]+)", usage)}
    options = {each.rstrip("=") for each in git(tmp_path, *words, "--git-completion-helper-all").split()}

    assert len(options) > 1
    for option in options - {"--", "--discard-changes"}:
        read = set(flags.respelled_flags(Command(words=("git", *words, option), folder="/")))
        names = {each for each in read if "=" not in each} - {"--discard-changes"}
        assert names <= {option, letters.get(option)}


def test_a_stop_quotes_the_command_as_it_was_typed():
    assert breach(NO_VERIFY, shell("HUSKY=0 git commit -a")) == "git commit -a"


def test_an_exception_holds_in_any_spelling_but_not_for_a_stronger_act():
    signed = Guard(kind="command", programs=("git",), subcommand=("commit",), unless=("--signoff",))
    safe = Guard(kind="command", programs=("git",), subcommand=("branch",), flags=("-D",), unless=("-d",))

    assert not breach(signed, shell("git commit -sam x"))
    assert breach(signed, shell("git commit -m -s"))
    assert breach(safe, shell("git branch -D old"))


@pytest.mark.parametrize("line", ["git branch -D old", "git branch -M main"])
def test_a_ban_on_moving_a_branch_by_force_spares_deleting_and_renaming(line):
    assert not breach(NO_VERIFY.replace(subcommand=("branch",), flags=("--force",)), shell(line))


@pytest.mark.parametrize(("path", "skips"), [(".githooks", False), ("empty", True), ("$HOOKS", False)])
def test_another_folder_of_hooks_skips_them_only_if_it_has_none(tmp_path, path, skips):
    for name in (".githooks", "empty", "web"):
        (tmp_path / name).mkdir()
    (tmp_path / ".githooks/pre-commit").touch()

    line = f"cd web && git -c core.hooksPath={path} commit"

    assert bool(breach(NO_VERIFY, shell(line, tmp_path))) == skips


@pytest.mark.parametrize("line", ["git push", "git push -u origin HEAD", "git push origin +HEAD"])
def test_a_push_names_a_branch_that_has_no_commits_yet(sandbox, line):
    git(sandbox.root, "init", "-b", "main", folder := sandbox.root / "new")
    guard = Guard(kind="command", programs=("git",), subcommand=("commit|push",), arguments=("main",))

    assert breach(guard, shell(f"git commit -m first && {line}", folder)) == line


@pytest.mark.parametrize(
    ("line", "is_stopped"),
    [
        ("npm run dev &", False),
        ("nohup npm run dev > dev.log 2>&1 &\nsleep 2", False),
        ("cd web && npm run dev && echo up &", False),
        ("(npm run dev | tee log) & sleep 1", False),
        ("bash -c 'npm run dev' &", False),
        ("bash -c 'npm run dev &'", False),
        ("npm run dev", True),
        ("npm run dev && echo up", True),
        ("npm run dev &> log", True),
        ("npm run dev 2>&1 |& tee log", True),
        ("make api & npm run dev", True),
        ("npm run dev; make api &", True),
    ],
)
def test_running_in_the_background_can_excuse_a_command(line, is_stopped):
    assert bool(breach(DEV, shell(line))) == is_stopped


def test_a_call_that_the_host_runs_in_the_background_is_excused_too():
    assert not breach(DEV, claude_action("Bash", {"command": "npm run dev", "run_in_background": True}))


def test_the_hook_stops_another_spelling(sandbox):
    sandbox.remember("never use --no-verify")

    assert sandbox.tool(command='cmd /c "git -c core.hooksPath= commit -m x"').decision == "deny"
