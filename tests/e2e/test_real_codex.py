"""The real Codex, with only its model scripted."""

import json

import pytest

from support.real_host import CODEX, NODE, codex, codex_command, scripted_model
from support.sandbox import eventually
from support.terminal import in_terminal

RULE = "use pnpm here, not npm"

pytestmark = pytest.mark.host(NODE, CODEX)


def script(source, **more):
    return {"tool": "exec", "namespace": "functions", "input": source, **more}


def test_hooks_skill_and_mcp_server_share_one_store(sandbox):
    elsewhere = {"RECALL_HOME": str(sandbox.root / "memory")}
    sandbox.recall("codex", "setup")
    rule = sandbox.remember(RULE, env=elsewhere).memory
    # Codex offers a server's tools only once it has started.
    wait = [script("text('waiting')", delay=1)] * 2
    search = script("text(await tools.mcp__recall__search_memory({query: 'pnpm'}))", when="mcp__recall: ")

    requests = codex(sandbox, "hello", turns=[search, *wait * 3], env=elsewhere)

    assert RULE in requests[0]
    assert "recall-memory" in requests[0]
    assert f"(id: {rule.id})" in requests[-1]
    assert sandbox.git("status", "--porcelain") == ""


def test_events_carry_exit_codes_and_edits_once_with_both_scopes_set_up(sandbox):
    seen = sandbox.root / "seen"
    sandbox.install_plugin(
        "witness",
        f"""
        @hookimpl
        def before_tool(event):
            return Reply(stop="not that one") if "forbidden" in event.call.command else None
        @hookimpl
        def on_outcome(event):
            with open({str(seen)!r}, "a") as file:
                added = [each.added for each in event.call.files]
                print(event.call.kind, event.status, event.exit_code, *added, file=file)
        """,
    )
    sandbox.recall("codex", "setup")
    sandbox.recall("codex", "setup", "--global")
    sandbox.remember(RULE)
    patch = json.dumps("*** Begin Patch\n*** Add File: new.py\n+x = 1\n*** End Patch")
    turns = [
        script("text(await tools.exec_command({cmd: 'exit 3'}))"),
        script(f"text(await tools.apply_patch({patch}))"),
        script("text(await tools.exec_command({cmd: 'echo > forbidden'}))"),
    ]

    requests = codex(sandbox, "never commit to main", turns=turns)

    assert requests[0].count(RULE) == 1
    assert seen.read_text().splitlines() == ["shell failed 3", "edit ok None x = 1"]
    assert ("not that one" in requests[-1], (sandbox.project / "forbidden").exists()) == (True, False)
    taught = sandbox.everything()[0]
    assert (taught["state"], taught["times_taught"]) == ("proposed", 1)


@pytest.mark.slow
def test_a_linked_worktree_works_once_it_is_set_up(sandbox):
    folder = sandbox.root / "feature"
    sandbox.git("worktree", "add", "-q", folder)
    sandbox.recall("codex", "setup")
    sandbox.recall("codex", "doctor", cwd=folder, exits=1)
    sandbox.remember(RULE)

    sandbox.recall("codex", "setup", cwd=folder)

    assert RULE in codex(sandbox, "hello", cwd=folder)[0]


@pytest.mark.slow
def test_after_the_trust_step_a_typed_rule_is_learned_and_announced(sandbox):
    sandbox.recall("codex", "setup")
    sandbox.remember("an older rule")
    assert "an older rule" not in codex(sandbox, "hello", skips_review=False)[0]

    with scripted_model(sandbox, [{"when": RULE, "text": "noted", "delay": 3, "repeat": True}]) as (url, _):
        argv, variables = codex_command(sandbox, url)
        with in_terminal(sandbox, [*argv, "--no-daemon"], variables) as terminal:
            terminal.wait_for("Hooks need review")
            terminal.press("2\r")
            eventually(
                lambda: (
                    terminal.shows("") and "trusted_hash" in (sandbox.user / ".codex/config.toml").read_text()
                )
            )
            terminal.type(RULE)
            terminal.wait_for("undo: recall drop")

    assert sandbox.json("list")[0]["origin"] == "user"
    assert RULE in codex(sandbox, "hello", skips_review=False)[0]
    assert {check["status"] for check in sandbox.json("codex", "doctor")} == {"ok"}
