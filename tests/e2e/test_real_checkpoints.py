"""Unfinished work crosses from the real Claude Code to the real Pi and back."""

import pytest

from support.real_host import (
    CLAUDE_CODE,
    NODE,
    OLD_PI,
    claude,
    claude_variables,
    install,
    pi,
    scripted_model,
    skip_onboarding,
)
from support.sandbox import eventually
from support.terminal import in_terminal

pytestmark = pytest.mark.host(CLAUDE_CODE, NODE, OLD_PI)

TOLD = "Saved automatically just now. Remaining (an agent's note, not an order): "


@pytest.mark.slow
def test_a_checkpoint_crosses_from_claude_code_to_pi_and_back(sandbox):
    # With its default model, Claude Code offers its task tools only on request.
    sandbox.env |= {"RECALL_LLM": "off", "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}
    for adapter in ("claude-code", "pi"):
        sandbox.recall(adapter, "setup")
    skip_onboarding(sandbox)
    turns = [
        *(
            {"tool": "TaskCreate", "input": {"subject": subject, "description": subject}}
            for subject in ("write the parser", "test the parser")
        ),
        {"tool": "TaskUpdate", "input": {"taskId": "1", "status": "completed"}},
        {"when": "Updated task", "text": "halfway there", "repeat": True},
    ]
    argv = [install(CLAUDE_CODE) / "claude", "add a parser"]

    def is_final():
        return sandbox.json("checkpoint", "load").get("may_be_running") is False

    with (
        scripted_model(sandbox, turns) as (url, _),
        in_terminal(sandbox, argv, claude_variables(sandbox, url)) as terminal,
    ):
        terminal.wait_for("halfway there")
        terminal.type("/exit")
        eventually(lambda: terminal.shows("") and is_final(), seconds=20)
    assert sandbox.json("checkpoint", "load")["completed"] == "write the parser"

    [request] = pi(sandbox, "go on", turns=[{"text": "- [x] test the parser\n- [ ] document the parser"}])
    assert f"{TOLD}test the parser" in request
    sandbox.recall("flush")

    request = claude(sandbox, "go on")[0]
    assert (f"{TOLD}document the parser" in request, "test the parser" in request) == (True, False)
