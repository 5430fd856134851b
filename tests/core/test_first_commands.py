"""What a new user sees first: help, bare `recall`, and doctor."""

import re

from recall_core.cli.help import FIRST_WEEK
from recall_core.cli.root import build
from support.agent import Agent

RULE = "use pnpm here, not npm"


def commands_in(help_text):
    return re.findall(r"^│ ([a-z][\w-]*) ", help_text, re.MULTILINE)


def sections(sandbox, **options):
    """Bare `recall`'s text, by label."""
    table = sandbox.recall(**options).stdout.partition("\n\n")[0]
    return dict(re.findall(r"^(\w+) +(.*(?:\n .*)*)", table, re.MULTILINE))


def test_help_is_the_first_weeks_commands_and_help_all_has_every_one(sandbox):
    short, whole = sandbox.recall("--help").stdout, sandbox.recall("--help-all").stdout
    visible = {name for name, each in build(sandbox.open()).commands.items() if not each.hidden}

    assert len(short.splitlines()) <= 45
    assert commands_in(short) == list(FIRST_WEEK)
    assert "--help-all" in short
    assert set(commands_in(whole)) == visible > set(FIRST_WEEK)


def test_help_leaves_out_a_command_whose_package_is_off(sandbox):
    short = sandbox.recall("-h", env={"RECALL_DISABLE_PLUGINS": "cockpit"}).stdout

    assert commands_in(short) == [name for name in FIRST_WEEK if name != "ui"]


def test_bare_recall_in_a_new_project_says_how_to_start_and_writes_nothing_there(sandbox):
    before = sandbox.files()

    found = sections(sandbox)

    assert "recall setup" in found["Agents"]
    assert "recall adopt" in found["Enforced"]
    assert (found["Waiting"], found["Stopped"]) == ("Nothing", "Nothing in the last 7 days")
    assert sandbox.files() == before


def test_bare_recall_says_what_is_enforced_waits_and_was_stopped_in_this_project_only(sandbox):
    sandbox.recall("claude-code", "setup")
    sandbox.remember(RULE)
    sandbox.remember("prefer small functions")
    agent = Agent(sandbox, CLAUDE_CODE_ENTRYPOINT="sdk-cli")
    agent.hears("never force push to main", recall_rehearsal=False)
    assert agent.tries("npm install").stop
    agent.settle()

    found = sections(sandbox)

    assert found["Agents"] == "Claude Code"
    assert re.fullmatch(rf"1 of 2 memories .*\n +\w{{8}} {RULE}", found["Enforced"])
    assert found["Waiting"].startswith("1 for your review")
    assert re.fullmatch(r"1 time in .*\n.*claude-code: npm install", found["Stopped"])
    elsewhere = sections(sandbox, cwd=sandbox.repository("other"))
    assert all(elsewhere[label].startswith("Nothing") for label in ("Enforced", "Waiting", "Stopped"))


def test_bare_recall_claims_no_enforcement_while_there_is_none(sandbox):
    sandbox.remember(RULE)

    assert sections(sandbox, env={"RECALL_GUARDS": "warn"})["Enforced"].startswith(
        "Nothing, since the guards"
    )
    assert sections(sandbox, env={"RECALL_DISABLE_PLUGINS": "guards"})["Enforced"].startswith("0 of 1")
    sandbox.recall("pause")
    assert "paused" in sections(sandbox)["Enforced"]


def test_doctor_prints_faults_then_warnings_then_a_count(sandbox):
    sandbox.recall("pause")
    options = {"env": {"RECALL_REVIEW": "maybe", "RECALL_DISABLE_PLUGINS": "nothing"}, "exits": 1}
    statuses = [check["status"] for check in sandbox.json("doctor", **options)]

    def printed(*arguments):
        rows, _, count = sandbox.recall(*arguments, **options).stdout.rpartition("\n\n")
        return [row.split()[0] for row in rows.splitlines()], count

    problems = ["fault"] * statuses.count("fault") + ["warning"] * statuses.count("warning")
    assert {"fault", "warning"} == set(problems)
    assert printed("doctor")[0] == problems
    assert f"1 fault and 3 warnings. {statuses.count('ok')} checks passed" in printed("doctor")[1]
    for arguments in (("doctor", "--verbose"), ("--verbose", "doctor")):
        assert printed(*arguments)[0] == problems + ["ok"] * statuses.count("ok")


def test_doctor_warns_until_an_agent_is_wired_and_is_then_one_line(sandbox):
    [warning] = (check for check in sandbox.json("doctor") if check["status"] != "ok")
    assert (warning["subject"], "`recall setup`" in warning["detail"]) == ("agents", True)

    sandbox.recall("claude-code", "setup")
    sandbox.briefing()

    assert re.fullmatch(r"No problems\. \d+ checks passed .*\n", sandbox.recall("doctor").stdout)


def test_the_list_of_guards_says_what_a_mode_means(sandbox):
    sandbox.remember(RULE)

    assert "ask: can override" in sandbox.recall("guard", "list").stdout
