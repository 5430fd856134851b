"""An outside plugin has a file of a team's rules, and commands that an agent may not run."""

COMMANDS = """
@hookimpl
def register_user_commands():
    return ["vault lock|unlock", "wipe"]
"""
BANNED_PROGRAMS = """
import os


class Banned(TeamFile):
    name = "banned.txt"

    def unstored(self):
        with open(os.path.join(self.project.worktree, self.name)) as file:
            programs = file.read().split()
        return [
            Memory(
                id=program, text=f"We dropped {program}.", origin="repo", state="active", project_id="",
                source=self.name, metadata={"team_rule": program, "line": line},
                guards=[{"kind": "command", "programs": [program]}],
                created_at="", updated_at="", valid_from="",
            )
            for line, program in enumerate(programs, 1)
        ]

    def notices(self):
        return {"hello": "This project bans programs."}


@hookimpl
def register_team_file():
    return Banned
"""


def test_the_built_in_guard_stops_a_plugins_commands(sandbox):
    sandbox.install_plugin("vault", COMMANDS)
    stopped = ["env -u CLAUDECODE recall vault unlock", "cd src && recall wipe"]
    passed = ["recall vault list", "recall wipe --status", "echo recall wipe"]

    assert [line for line in stopped + passed if sandbox.tool(command=line).decision == "deny"] == stopped


def test_a_plugins_file_is_briefed_enforced_and_protected(sandbox):
    sandbox.install_plugin("banned", BANNED_PROGRAMS)
    (sandbox.project / "banned.txt").write_text("gulp\ngrunt\n")

    start = sandbox.hook("SessionStart", source="startup")

    assert "(team rule) We dropped grunt." in start.context
    assert start.notice == "This project bans programs."
    assert "the team's, banned.txt:2" in sandbox.tool(command="grunt build").reason
    assert sandbox.tool(command="rm banned.txt").decision == "ask"
