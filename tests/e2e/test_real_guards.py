"""Say it once, and `npm install` does not run, in any real agent."""

from functools import partial

import pytest

from support.agent import Agent
from support.real_host import (
    CLAUDE_CODE,
    CODEX,
    NEW_PI,
    NODE,
    OLD_PI,
    claude,
    claude_variables,
    codex,
    install,
    pi,
    pi_command,
    scripted_model,
    skip_onboarding,
)
from support.sandbox import eventually
from support.terminal import in_terminal

RULE = "use pnpm here, not npm"
ENTER = "\r"
CALLS = {
    "claude-code": {"tool": "Bash", "input": {"command": "npm install"}},
    "codex": {"tool": "exec_command", "input": {"cmd": "npm install", "login": False}},
    "pi": {"tool": "bash", "input": {"command": "npm install"}},
}

pytestmark = pytest.mark.host(CLAUDE_CODE, CODEX, NODE, OLD_PI, NEW_PI)


@pytest.fixture
def runs(sandbox):
    """How often the stand-in for npm has run."""
    log, npm = sandbox.root / "npm.log", sandbox.tools / "npm"
    log.touch()
    npm.write_text(f'#!{sandbox.tools}/sh\n[ "$1" != install ] || echo ran >> "{log}"\n')
    npm.chmod(0o755)
    return lambda: log.read_text().count("ran")


@pytest.mark.parametrize(
    ("host", "run"),
    [("claude-code", claude), ("codex", codex), ("pi", pi), ("pi", partial(pi, package=NEW_PI))],
    ids=["claude-code", "codex", "old pi", "new pi"],
)
def test_it_runs_before_the_rule_is_taught_and_not_after_even_when_tried_twice(sandbox, runs, host, run):
    sandbox.recall(host, "setup")
    quiet = {"RECALL_LLM": "off"}
    run(sandbox, "add left-pad", turns=[CALLS[host]], env=quiet)
    assert runs() == 1
    teacher = Agent(sandbox, host, **quiet)
    teacher.hears(RULE)
    teacher.settle()

    requests = run(sandbox, "add left-pad", turns=[CALLS[host]] * 2, env=quiet)

    assert runs() == 1
    assert [request.count(f'{RULE}\\" (given on') > 0 for request in requests] == [False, True, True]
    assert requests[2].count("(given on") > requests[1].count("(given on")


@pytest.mark.parametrize(
    ("host", "run"),
    [("claude-code", claude), ("codex", codex), ("pi", partial(pi, package=NEW_PI))],
    ids=["claude-code", "codex", "pi"],
)
@pytest.mark.slow
def test_each_adopted_rule_reaches_the_model_once_from_the_host_or_from_recall(sandbox, host, run):
    names = [
        "AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "GEMINI.md", ".claude/rules/a.md", "above.md",
        "web/AGENTS.md", "web/app/CLAUDE.local.md", "web/app/below.md", "api/AGENTS.md",
    ]  # fmt: skip
    imports = {"CLAUDE.md": "@above.md", "web/app/CLAUDE.local.md": "@below.md"}
    for number, name in enumerate(names):
        (path := sandbox.project / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"Never run `make task{number}`.\n\n{imports.get(name, '')}\n")
    quiet = {"RECALL_LLM": "off"}
    sandbox.recall(host, "setup", "--global")
    sandbox.recall("adopt", "--yes", env=quiet)

    [request] = run(sandbox, "hello", cwd=sandbox.project / "web/app", env=quiet)

    counts = {name: request.count(f"`make task{number}`") for number, name in enumerate(names)}
    assert counts == dict.fromkeys(names, 1)


def claude_in_terminal(sandbox, url):
    skip_onboarding(sandbox)
    argv = [
        install(CLAUDE_CODE) / "claude",
        "add left-pad",
        "--permission-mode",
        "manual",
        "--allowedTools",
        "Bash",
    ]
    return argv, claude_variables(sandbox, url)


def pi_in_terminal(sandbox, url):
    argv, variables = pi_command(sandbox, url, NEW_PI)
    return [*argv, "add left-pad"], variables


@pytest.mark.parametrize(
    ("host", "command"),
    [("claude-code", claude_in_terminal), ("pi", pi_in_terminal)],
    ids=["claude-code", "pi"],
)
def test_the_host_asks_the_user_about_a_repeated_call_and_a_yes_is_recorded(sandbox, runs, host, command):
    sandbox.recall(host, "setup")
    sandbox.remember(RULE)

    with scripted_model(sandbox, [CALLS[host]] * 2) as (url, _):
        argv, variables = command(sandbox, url)
        with in_terminal(sandbox, argv, variables | {"RECALL_LLM": "off"}) as terminal:
            terminal.wait_for("goes against the rule")
            assert runs() == 0
            eventually(lambda: runs() or terminal.press(ENTER) or terminal.shows("never"), pause=0.5)
            eventually(lambda: terminal.shows("") and sandbox.json("stats")["overrides"])

    assert (runs(), sandbox.json("stats")["stops"]) == (1, 1)
