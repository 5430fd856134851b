"""In each real agent, an untested commit is refused, and a turn that owes a check is sent back once."""

from functools import partial

import pytest

from recall_core.base.turns import SEND_BACK_OPENING
from support.agent import Agent
from support.real_host import (
    CLAUDE_CODE,
    CODEX,
    NEW_PI,
    NODE,
    OLD_PI,
    claude,
    codex,
    pi,
    pi_command,
    scripted_model,
)
from support.sandbox import eventually
from support.terminal import in_terminal
from support.turn_rules import RULES, add_rules

QUIET = {"RECALL_LLM": "off"}
WITNESS = """
    import os
    def note(line):
        with open(os.environ["HOME"] + "/witnessed", "a") as file: print(line, file=file)
    @hookimpl
    def before_tool(event):
        if event.call.kind == "other": note(f"{event.call.name} {dict(event.call.arguments)}")
    @hookimpl
    def on_outcome(event): note(f"{event.status} {event.exit_code} {event.call.in_background}")
    @hookimpl
    def before_turn_end(): note("the turn ends")
    @hookimpl
    def on_session_end(context): open(context.project.worktree + "/go", "w").close()
"""
#: It waits until the agent has stopped once. The sandbox has no `sleep`.
WAIT = "for _ in {1..600}; do [ -e go ] && break; read -t 0.1 <> <(:); done; true"

pytestmark = pytest.mark.host(CLAUDE_CODE, CODEX, NODE, OLD_PI, NEW_PI)


def shell(host, command, **more):
    if host == "codex":
        return {"tool": "exec_command", "input": {"cmd": command, "login": False, **more}}
    return {"tool": "Bash" if host == "claude-code" else "bash", "input": {"command": command, **more}}


@pytest.fixture
def made(sandbox):
    """Gives the project its rules and a `make` whose tests fail until app.py is fixed. Lists what it made."""
    log, make = sandbox.root / "make.log", sandbox.tools / "make"
    log.touch()
    make.write_text(f'#!{sandbox.tools}/sh\necho "$1" >> "{log}"\nread line < app.py; [ "$line" = fixed ]\n')
    make.chmod(0o755)
    (sandbox.user / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.test\n")
    add_rules(sandbox)
    return lambda: log.read_text().split()


HEADLESS = {
    "claude-code": ("claude-code", claude),
    "codex": ("codex", codex),
    "new pi": ("pi", partial(pi, package=NEW_PI)),
    "old pi": ("pi", pi),
}


@pytest.mark.parametrize("name", HEADLESS)
def test_a_commit_waits_for_passing_tests_and_a_turn_for_its_check(sandbox, made, name):
    host, run = HEADLESS[name]
    sandbox.recall(host, "setup")
    commands = [
        *(
            "echo broken > app.py; git add app.py",
            "git commit -m untested",
            "make test",
            "git commit -m failing",
        ),
        *("echo fixed > app.py; git add app.py", "make test", "git commit -m tested"),
    ]
    turns = [shell(host, command) for command in commands]
    turns += [{"text": "Done."}, shell(host, "make lint"), {"text": "Done, and linted."}]

    requests = run(sandbox, "fix the bug", turns=turns, env=QUIET)

    assert sandbox.git("log", "--format=%s").split() == ["tested", "start"]
    assert {memory["text"] for memory in sandbox.everything()} == set(RULES)
    if name == "old pi":  # It has exited before it could be sent back.
        assert (made(), len(requests)) == (["test", "test"], 8)
        assert "still owed" in Agent(sandbox).starts().notice
    else:
        assert made() == ["test", "test", "lint"]
        assert [SEND_BACK_OPENING in request for request in requests] == [False] * 8 + [True] * 2
        assert "your whole answer again" in requests[-1]


@pytest.mark.parametrize("package", [OLD_PI, NEW_PI], ids=["old", "new"])
@pytest.mark.slow
def test_pi_in_a_terminal_is_sent_back_once_and_then_the_user_is_told(sandbox, made, package):
    sandbox.recall("pi", "setup")
    turns = [shell("pi", "echo fixed > app.py"), {"text": "Done."}, {"text": "I would rather not."}]

    with scripted_model(sandbox, turns) as (url, requests):
        argv, variables = pi_command(sandbox, url, package)
        with in_terminal(sandbox, [*argv, "fix the bug"], variables | QUIET) as terminal:
            eventually(
                lambda: terminal.shows("") and "still owed" in terminal.text.partition("rather not.")[2]
            )

        assert [request.count(SEND_BACK_OPENING) for request in requests()] == [0, 0, 1]
        assert "your whole answer again" not in requests()[-1]


def witnessed(sandbox, run, turns):
    sandbox.install_plugin("witness", WITNESS)
    run(sandbox, "fix the bug", turns=turns, env=QUIET)
    return (sandbox.user / "witnessed").read_text().splitlines()


def test_claude_code_reports_hidden_failures_and_mcp_calls_and_waits_for_background_work(sandbox):
    bash = partial(shell, "claude-code")
    turns = [
        *map(bash, ("false && grep x /dev/null", "test -f missing", "grep x /dev/null")),
        {"tool": "mcp__recall__search_memory", "input": {"query": "x"}},
        bash(WAIT, run_in_background=True),
        {"text": "Waiting."},
    ]

    sandbox.recall("claude-code", "setup")

    seen = witnessed(sandbox, partial(claude, allowed="Bash,mcp__recall"), turns)

    assert seen == [
        *("failed 1 False", "failed 1 False", "ok None False"),
        *("mcp__recall__search_memory {'query': 'x'}", "ok None False", "unknown None True"),
        "the turn ends",
    ]


@pytest.mark.slow
def test_codex_reports_mcp_calls_and_owes_nothing_while_a_command_runs(sandbox):
    search = "text(await tools.mcp__recall__search_memory({query: 'x'}))"
    turns = [
        {"tool": "exec", "namespace": "functions", "input": search},
        shell("codex", WAIT, yield_time_ms=250),
    ]
    sandbox.recall("codex", "setup")
    config = sandbox.project / ".codex/config.toml"
    # Otherwise Codex does not wait for the server.
    config.write_text(
        config.read_text().replace("[mcp_servers.recall]", "[mcp_servers.recall]\nrequired = true")
    )

    seen = witnessed(sandbox, codex, turns)

    assert seen == ["mcp__recall__search_memory {'query': 'x'}", "ok None False"]
