"""What a new user is told when `recall adopt` ends, and at the first stop."""

import shlex

import pytest

from support.agent import Agent

DEPLOY, VAGUE = "Never run `make deploy`.", "Keep functions small."
OFFER = "See a stop, without running anything: "


def adopt(sandbox, *rules, **variables):
    path = sandbox.project / "AGENTS.md"
    path.write_text("".join(f"- {rule}\n" for rule in rules))
    return sandbox.recall("adopt", "--yes", env=variables or {"RECALL_LLM": "off"})


@pytest.mark.parametrize(
    "rule",
    [
        DEPLOY,
        "Never edit files in `dist/`.",
        "Always run `make lint` after making changes.",
        "Always run `make test` before every commit.",
    ],
)
def test_it_ends_with_a_count_and_a_command_that_shows_a_stop(sandbox, rule):
    screen = adopt(sandbox, VAGUE, rule).stdout

    assert "Enforced now: 1 of the 2 rules" in screen
    assert "`recall guard compile`" in screen
    _, *arguments = shlex.split(screen.partition(OFFER)[2])
    shown = sandbox.json(*arguments)
    assert (shown["verdict"], [each["text"] for each in shown["rules"]]) == ("stop", [rule])
    assert sandbox.json("guard", "stops") == []


def test_no_stop_is_promised_that_would_not_happen(sandbox):
    sandbox.env["RECALL_GUARDS"] = "warn"

    screen = adopt(sandbox, DEPLOY).stdout

    assert "Enforced now: 0 of" in screen
    assert OFFER not in screen


def test_with_nothing_to_enforce_it_says_so_before_and_after(sandbox):
    before, after = adopt(sandbox, VAGUE).stdout.split("Adopted.")

    assert "No rule here will be enforced without a model." in before
    assert "Enforced now: 0 of the 1 rule" in after
    assert "say it to your agent" in after


@pytest.mark.parametrize("key", ["", "dummy-key"])
def test_a_signed_out_agent_is_only_a_warning_which_names_a_withheld_key(sandbox, key):
    program = sandbox.tools / "claude"
    program.write_text(f"#!{sandbox.tools / 'bash'}\necho Not logged in >&2; exit 1\n")
    program.chmod(0o755)

    done = adopt(sandbox, DEPLOY, VAGUE, RECALL_LLM="auto", ANTHROPIC_API_KEY=key)

    assert "Warning: Sign in to claude-code" in done.stderr
    assert ("keeps ANTHROPIC_API_KEY" in done.stderr) == bool(key)
    assert "Enforced now: 1 of the 2 rules" in done.stdout
    assert "Without a model" in done.stdout


def test_the_first_line_of_a_stop_has_the_rule(sandbox):
    adopt(sandbox, DEPLOY)

    assert Agent(sandbox).tries("make deploy").stop.splitlines()[0].endswith(f'rule: "{DEPLOY}"')
