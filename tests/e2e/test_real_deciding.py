"""`recall drop` and `recall keep`, typed into real hosts."""

import pytest

from support.real_gemini import gemini_command
from support.real_host import (
    CLAUDE_CODE,
    GEMINI,
    NEW_PI,
    NODE,
    claude_variables,
    install,
    pi_command,
    scripted_model,
    skip_onboarding,
)
from support.sandbox import eventually
from support.terminal import in_terminal

RULE = "use pnpm here, not npm"


def claude_command(sandbox, url):
    skip_onboarding(sandbox)
    return [install(CLAUDE_CODE) / "claude"], claude_variables(sandbox, url)


def case(adapter, command, ready, *packages):
    return pytest.param(adapter, command, ready, id=adapter, marks=pytest.mark.host(*packages))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("adapter", "command", "ready"),
    [
        case("claude-code", claude_command, "❯", CLAUDE_CODE),
        case("pi", lambda sandbox, url: pi_command(sandbox, url, NEW_PI), "recall-memory", NODE, NEW_PI),
        case("gemini", gemini_command, "Type your message", NODE, GEMINI),
    ],
)
def test_a_rule_is_dropped_and_kept_without_leaving_the_agent(sandbox, adapter, command, ready):
    sandbox.recall(adapter, "setup")

    with scripted_model(sandbox, [{"text": "Noted.", "delay": 4, "repeat": True}]) as (url, requests):
        argv, variables = command(sandbox, url)
        with in_terminal(sandbox, argv, variables | {"RECALL_LLM": "off"}) as terminal:
            terminal.wait_for(ready)
            terminal.type(RULE)
            terminal.wait_for("undo: recall drop")
            [rule] = sandbox.json("list")
            terminal.type("Recall drop.")
            terminal.wait_for(f"Recall dropped {rule['id'][:8]}")
            assert sandbox.texts() == []
            eventually(lambda: terminal.shows("") and terminal.text.count("Noted.") >= 2)
            terminal.type(f"recall keep {rule['id'][:6]}")
            terminal.wait_for(f"Recall kept {rule['id'][:8]}")
            assert any("is a command to Recall" in request for request in requests())

    assert [(each["text"], each["state"]) for each in sandbox.everything()] == [(RULE, "active")]
