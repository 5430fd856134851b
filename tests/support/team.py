"""A project with a recall.toml, for the tests of trust."""

from itertools import count

from recall_team import readings, trusting
from support.agent import Agent

PNPM = '[rules.pnpm]\ntext = "Use pnpm, not npm."\n'
NPM = '[rules.npm]\ntext = "Use npm, not pnpm."\n'
VARIABLE = {"RECALL_TRUST_TEAM_RULES": "1"}

_sessions = count()


def ban(name, program, text=None, more=""):
    """An entry whose words give no guard, with one that stops a program."""
    return (
        f'[rules.{name}]\ntext = "{text or f"We gave up on {program} last spring."}"\n{more}\n'
        f'[[rules.{name}.guards]]\nkind = "command"\nprograms = ["{program}"]\n'
        f'examples.must_stop = ["{program} go"]\n'
    )


def write(sandbox, *entries, root=None):
    ((root or sandbox.project) / "recall.toml").write_text("\n".join(["version = 1\n", *entries]))


def trusted(sandbox, *entries):
    """Write the file and trust it, in this process."""
    write(sandbox, *entries)
    recall = sandbox.open()
    project = recall.project(sandbox.project)
    assert trusting.trust(recall, project, readings.entries_in(project.worktree)) == []


def agent(sandbox, host="claude-code", **variables):
    """A new session."""
    return Agent(sandbox, host, f"session {next(_sessions)}", RECALL_LLM="off", **variables)


def stopped(sandbox, *commands, **variables):
    """Those of the commands that a new session may not run."""
    return [each for each in commands if agent(sandbox, **variables).tries(each).stop]
