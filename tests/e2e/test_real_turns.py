"""In each real agent, an untested commit is refused, and a turn that owes a check is sent back once."""

from functools import partial

import pytest

from support.real_host import (
    CLAUDE_CODE,
    CODEX,
    NEW_PI,
    NODE,
    OLD_PI,
    claude,
    codex,
)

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
"""
#: It waits until the file exists. The sandbox has no `sleep`.
WAIT = "for _ in {1..600}; do [ -e go ] && break; read -t 0.1 <> <(:); done; true"

pytestmark = pytest.mark.host(CLAUDE_CODE, CODEX, NODE, OLD_PI, NEW_PI)


def shell(host, command, **more):
    if host == "codex":
        return {"tool": "exec_command", "input": {"cmd": command, "login": False, **more}}
    return {"tool": "Bash" if host == "claude-code" else "bash", "input": {"command": command, **more}}


def witnessed(sandbox, host, run, turns):
    sandbox.install_plugin("witness", WITNESS)
    sandbox.recall(host, "setup")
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

    seen = witnessed(sandbox, "claude-code", partial(claude, allowed="Bash,mcp__recall"), turns)

    assert seen == [
        *("failed 1 False", "failed 1 False", "ok None False"),
        *("mcp__recall__search_memory {'query': 'x'}", "ok None False", "unknown None True"),
    ]


def test_codex_reports_mcp_calls_and_owes_nothing_while_a_command_runs(sandbox):
    search = "text(await tools.mcp__recall__search_memory({query: 'x'}))"
    turns = [
        {"tool": "exec", "namespace": "functions", "input": search},
        shell("codex", WAIT, yield_time_ms=250),
    ]

    seen = witnessed(sandbox, "codex", codex, turns)

    assert seen == ["mcp__recall__search_memory {'query': 'x'}", "ok None False"]
