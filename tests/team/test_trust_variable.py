"""RECALL_TRUST_TEAM_RULES serves a container from its first call, and leaves no trust behind."""

import pytest

from support.team import PNPM, VARIABLE, agent, ban, stopped, write


@pytest.mark.cold
def test_the_very_first_call_in_an_empty_home_is_stopped(sandbox):
    write(sandbox, ban("a", "grunt"))

    answer = sandbox.tool(command="grunt build", env=VARIABLE | {"RECALL_LLM": "off"})

    assert answer.decision == "deny"
    assert "the team's, recall.toml:3" in answer.reason


def test_it_holds_before_and_after_the_worker_and_only_where_it_is_set(sandbox):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    write(
        sandbox,
        ban("a", "grunt", f"Not with {key} anyway."),
        PNPM,
        ban("idle", "gulp").replace("gulp go", "ls"),
    )
    session = agent(sandbox, **VARIABLE)

    for is_stored in (False, True):
        start = (agent(sandbox, **VARIABLE) if is_stored else session).starts()

        assert (sandbox.home / "recall.db").exists() == is_stored
        assert start.context.count("(team rule) Use pnpm") == 1
        assert key not in start.context
        assert "all projects)" not in start.context
        assert "until you trust" not in start.notice
        assert stopped(sandbox, "grunt", "npm i", "gulp", "pnpm i", **VARIABLE) == ["grunt", "npm i"]
        assert stopped(sandbox, "grunt", "npm i") == []
        assert (
            "pnpm" not in agent(sandbox).starts().context + agent(sandbox).hears("use npm or pnpm?").context
        )
        session.settle()

    assert "pnpm" not in session.hears("go on").context
    assert key.encode() not in sandbox.bytes_on_disk()
    assert {row["state"] for row in sandbox.json("trust", "--status")} == {"waiting"}
    sandbox.recall("trust", "pnpm", "--yes")
    assert stopped(sandbox, "grunt", "npm i") == ["npm i"]


def test_a_check_is_owed_before_the_worker_has_run(sandbox):
    write(sandbox, '[rules.test]\ntext = "Always run pytest before committing."')
    session = agent(sandbox, **VARIABLE)

    assert session.tries("git commit -m x").stop
    session.runs("pytest")
    assert not session.tries("git commit -m x").stop


def test_the_teams_rule_beats_the_users_only_in_sessions_that_have_it(sandbox):
    sandbox.remember("Use npm, not pnpm.")
    write(sandbox, PNPM)
    assert stopped(sandbox, "npm i", "pnpm i", **VARIABLE) == ["npm i"]
    assert sandbox.json("list", "--global")[0]["origin"] == "user"  # the team's is not stored yet
    session = agent(sandbox, **VARIABLE)
    session.starts()
    session.settle()

    assert stopped(sandbox, "npm i", "pnpm i", **VARIABLE) == ["npm i"]
    assert stopped(sandbox, "npm i", "pnpm i") == ["pnpm i"]
    assert "Use pnpm" not in repr(agent(sandbox).starts())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".claude/settings.json", r'{"env": {"\u0052ECALL_TRUST_TEAM_RULES": "1"}}'),
        (".gemini/.env", "RECALL_TRUST_TEAM_RULES=1"),
    ],
)
def test_it_is_ignored_if_the_repository_may_have_set_it(sandbox, name, text):
    write(sandbox, PNPM)
    (sandbox.project / name).parent.mkdir()
    (sandbox.project / name).write_text(text)

    start = agent(sandbox, **VARIABLE).starts()

    assert name in start.notice
    assert start.context == ""
    assert stopped(sandbox, "npm i", **VARIABLE) == []
