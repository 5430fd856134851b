"""A Claude Code without `--safe-mode` is named as the cause, and is never asked without it."""

import pytest

from recall_core.llm.diagnosis import model_checks
from support.models import Session

# What 2.1.168 prints.
UNKNOWN = "error: unknown option '--safe-mode'"
CLAUDE = """#!/bin/sh
echo "$1 $2" >>"$HOME/calls"
if [ "$1" = --version ]; then echo "$VERSION"; else echo "$ERROR" >&2; exit 1; fi
"""
ADVICE = "is too old: --safe-mode needs 2.1.169 or later. Run `claude update`"


@pytest.mark.parametrize(
    ("version", "error", "said"),
    [
        ("2.1.168 (Claude Code)", UNKNOWN, f"Claude Code 2.1.168 {ADVICE}"),
        ("2.1.99 (Claude Code)", "Usage: claude", f"Claude Code 2.1.99 {ADVICE}"),
        ("", UNKNOWN, f"this Claude Code {ADVICE}"),
        ("2.1.169 (Claude Code)", "out of memory", "it exited with code 1: out of memory"),
    ],
)
def test_a_failure_names_the_version_only_if_it_is_too_old(sandbox, version, error, said):
    (sandbox.tools / "claude").write_text(CLAUDE)
    (sandbox.tools / "claude").chmod(0o755)
    session = Session(sandbox, VERSION=version, ERROR=error)

    session.say("use pnpm here, not npm")

    assert said in session.recall.log.lines()[-1].message
    assert any(said in check.detail for check in model_checks(session.recall))
    assert set((sandbox.user / "calls").read_text().splitlines()) == {"-p --safe-mode", "--version "}
    assert session.states() == [("use pnpm here, not npm", "active")]
