"""The headless call, against a script that behaves as Kiro is reported to."""

import json

import pytest

from support.models import Session, found

RULE = "use pnpm here, not npm"
BETTER = "When installing packages, use pnpm, not npm"
KIRO = """#!/bin/sh
echo "$* | $KIRO_SESSION_ID$KIRO_TUI_READY_FILE | $RECALL_NESTED" >>"$HOME/calls"
case "$*" in
    whoami) exit "$WHOAMI" ;;
    "chat --help") echo "$OPTIONS" ;;
    *) read -r agent <.kiro/agents/recall-bare.json; echo "$agent" >"$HOME/agent"
       printf '\\033[38;5;141m> \\033[0m```json\\n%s\\n```\\n' "$ANSWER"; echo "Credits: 0.06" >&2 ;;
esac
"""


def calls_made(sandbox, **variables):
    (sandbox.tools / "kiro-cli").write_text(KIRO)
    (sandbox.tools / "kiro-cli").chmod(0o755)
    of_the_session = {"KIRO_SESSION_ID": "sess_1", "KIRO_TUI_READY_FILE": "ready"}
    answer = json.dumps({"rules": [found(RULE, BETTER)]})
    session = Session(sandbox, runtime="kiro", ANSWER=answer, **of_the_session, **variables)
    session.say(RULE)
    return session, (sandbox.user / "calls").read_text().splitlines()


@pytest.mark.parametrize(("options", "pin"), [("--v2 --v3", " --v2"), ("--agent", "")])
def test_the_call_uses_a_bare_agent_and_the_older_engine(sandbox, options, pin):
    session, calls = calls_made(sandbox, WHOAMI="0", OPTIONS=options, CLAUDE_RECALL_KIRO_MODEL="small")

    assert calls[-1] == f"chat --no-interactive --agent recall-bare --trust-tools= --model small{pin} |  | 1"
    agent = json.loads((sandbox.user / "agent").read_text())
    assert (agent["tools"], agent["mcpServers"], agent["includeMcpJson"], "hooks" in agent) == (
        [],
        {},
        False,
        False,
    )
    assert session.states() == [(BETTER, "active")]


def test_signed_out_it_starts_no_chat(sandbox):
    session, calls = calls_made(sandbox, WHOAMI="1")

    # The rule's guard is the second question.
    assert (calls, session.outcomes()) == (["whoami |  | 1"], ["signed out", "backed off"])
    assert "kiro: signed out" in session.notices()[-1]
