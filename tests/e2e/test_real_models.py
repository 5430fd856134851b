"""The real hosts' headless modes as model backends, with only the model scripted."""

import json
import shlex

import pytest

from support import real_host
from support.models import Session, found
from support.real_host import CLAUDE_CODE, CODEX, NEW_PI, NODE, OLD_PI, install, scripted_model
from support.sandbox import eventually

RULE = "use pnpm here, not npm"
BETTER = "When installing packages, use pnpm, not npm"
# Claude Code holds the answer to the schema, which requires every field.
FIELDS = {"type": "correction", "all_projects": False, "sure": True, "vague": False}
ANSWER = {"rules": [found(RULE, BETTER, **FIELDS, folder=None, branch=None, until=None)]}
OURS = "You maintain the long-term memory"
PRIVATE = "PRIVATE WORDS"
RUNTIMES = {CLAUDE_CODE: "claude-code", OLD_PI: "pi", NEW_PI: "pi", CODEX: "codex"}

pytestmark = pytest.mark.host(CLAUDE_CODE, NODE, OLD_PI, NEW_PI, CODEX)


def on_path(sandbox, package, url):
    """Put the host on the sandbox's PATH, signed in to the scripted model. Returns its variables."""
    if package == CLAUDE_CODE:
        argv, variables = [install(package) / "claude"], real_host.claude_variables(sandbox, url)
        login = {"accessToken": "dummy-login", "expiresAt": 4e12, "scopes": ["user:inference"]}
        (sandbox.user / ".claude").mkdir(exist_ok=True)
        (sandbox.user / ".claude/.credentials.json").write_text(json.dumps({"claudeAiOauth": login}))
    elif package == CODEX:
        argv, variables = real_host.codex_command(sandbox, url)
    else:
        [*argv, _, _], variables = real_host.pi_command(sandbox, url, package)
    program = sandbox.tools / argv[-1].name
    program.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, argv))} "$@"\n')
    program.chmod(0o755)
    return variables


def reply(package, **more):
    answer = (
        {"tool": "StructuredOutput", "input": ANSWER}
        if package == CLAUDE_CODE
        else {"text": json.dumps(ANSWER)}
    )
    return answer | {"when": OURS, **more}


def saved_sessions(sandbox):
    return [
        path for folder in (".claude", ".pi", ".codex") for path in (sandbox.user / folder).rglob("*.jsonl")
    ]


@pytest.mark.parametrize("package", RUNTIMES)
def test_a_session_has_its_rule_refined_by_one_sealed_call(sandbox, package):
    sandbox.recall(RUNTIMES[package], "setup", "--global")
    sandbox.remember("the staging database listens on port 5433", universal=True)
    secret = sandbox.root / "secret.txt"
    for file in (
        secret,
        *(
            sandbox.user / name
            for name in (
                ".claude/CLAUDE.md",
                ".pi/agent/APPEND_SYSTEM.md",
                ".pi/agent/AGENTS.md",
                "AGENTS.md",
            )
        ),
    ):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(PRIVATE)
    prompt = f"{RULE}. Then look at @{secret}"

    with scripted_model(sandbox, [reply(package)]) as (url, requests):
        variables = on_path(sandbox, package, url) | {
            "RECALL_CAPTURE_HEADLESS": "1",
            "ANTHROPIC_API_KEY": "dummy-key",
        }
        argv = {
            "claude-code": ["claude", "-p"],
            "pi": ["pi", "--model", "standin/m", "-p"],
            "codex": ["codex", "exec", "--dangerously-bypass-hook-trust"],
        }[RUNTIMES[package]]
        done = sandbox.run([sandbox.tools / argv[0], *argv[1:], prompt], env=variables)
        assert done.returncode == 0, done.stderr
        memories = sandbox.everything()
        [sealed] = [request for request in requests() if OURS in request]

    assert [(each["text"], each["times_taught"]) for each in memories[:-1]] == [(BETTER, 1)]
    assert [
        words
        for words in (
            PRIVATE,
            "port 5433",
            "search_memory",
            "recall-memory",
            "spawn_agent",
            "### `exec_command",
        )
        if words in sealed
    ] == []
    tools = {tool.get("name") for tool in json.loads(sealed).get("tools") or ()}
    assert tools <= {"StructuredOutput", "DeferredToolPlaceholder"}
    assert len(saved_sessions(sandbox)) == 1
    assert Session(sandbox).outcomes()[0] == "answered"
    assert sandbox.git("status", "--porcelain") == ""
    if package == CLAUDE_CODE:
        [log] = sandbox.root.glob("requests-*.jsonl")
        [entry] = [json.loads(line) for line in log.read_text().splitlines() if OURS in line]
        assert (entry["auth"], "haiku" in entry["body"]["model"]) == (["authorization"], True)


FAULTS = {
    "401": ({"status": 401, "error": "authentication_error"}, "signed out"),
    "429": ({"status": 429, "error": "rate_limit_error"}, "failed"),
    "garbage": ({"text": "As a language model, {no"}, "malformed"),
    "hang": ({"text": "late", "delay": 600}, "timed out"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("package", [CLAUDE_CODE, OLD_PI])
@pytest.mark.slow
def test_whatever_goes_wrong_the_first_result_stands(sandbox, package, fault):
    turn, outcome = FAULTS[fault]
    if (package, fault) == (OLD_PI, "429"):  # it tries again by itself, for longer than the limit
        outcome = "timed out"
    limit = "5000" if fault in ("hang", "429") else "60000"
    limits = {
        "RECALL_CC_LLM_TIMEOUT_MS": limit,
        "RECALL_PI_LLM_TIMEOUT_MS": limit,
        "RECALL_PI_MODEL": "standin/m",
        "RECALL_DISABLE_PLUGINS": "guards",  # or each fault would be waited out twice
    }

    with scripted_model(sandbox, [turn | {"repeat": True}]) as (url, requests):
        session = Session(sandbox, runtime=RUNTIMES[package], **on_path(sandbox, package, url), **limits)
        session.say(RULE)
        eventually(lambda: not sandbox.processes())
        assert requests()

    assert (session.states(), session.outcomes()) == ([(RULE, "active")], [outcome])
    assert saved_sessions(sandbox) == []
