"""A plugin names the commands of its own that an agent may not run."""

PLUGIN = """
@hookimpl
def register_user_commands():
    return ["vault lock|unlock", "wipe"]
"""


def test_the_built_in_guard_stops_a_plugins_commands(sandbox):
    sandbox.install_plugin("vault", PLUGIN)
    stopped = ["env -u CLAUDECODE recall vault unlock", "cd src && recall wipe"]
    passed = ["recall vault list", "recall wipe --status", "echo recall wipe"]

    assert [line for line in stopped + passed if sandbox.tool(command=line).decision == "deny"] == stopped
