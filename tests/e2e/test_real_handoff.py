"""A handoff crosses from the real Claude Code's worktree to the real Codex's."""

import pytest

from support.real_host import CLAUDE_CODE, CODEX, NODE, claude, codex

pytestmark = pytest.mark.host(CLAUDE_CODE, CODEX, NODE)


@pytest.mark.slow
def test_codex_receives_claude_codes_handoff_until_a_required_file_changes(sandbox):
    (sandbox.project / "billing.py").write_text("def total():\n    return 1\n")
    sandbox.git("add", ".")
    sandbox.git("commit", "-qm", "Add billing")
    worktree = sandbox.root / "work" / "claude"
    sandbox.git("worktree", "add", "-q", worktree)
    sandbox.remember("Always use Decimal for money")
    handoff = (
        "recall handoff --from claude-code --target codex --objective 'Round totals' --changed billing.py"
    )

    claude(sandbox, "hand over", turns=[{"tool": "Bash", "input": {"command": handoff}}], cwd=worktree)
    turns = [
        {
            "tool": "exec",
            "namespace": "functions",
            "input": f"text(await tools.exec_command({{cmd: '{command}', login: false}}))",
        }
        for command in ("recall context receive", "echo >> billing.py; recall context receive")
    ]
    _, ready, review = codex(sandbox, "take over", turns=turns)

    for expected in ("ready: handoff", "Objective: Round totals", "Always use Decimal for money"):
        assert expected in ready
    assert ("review: handoff" in ready, "review: handoff" in review) == (False, True)
    assert "billing.py has changed since the handoff" in review
