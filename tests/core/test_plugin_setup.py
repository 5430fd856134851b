"""What an outside plugin offers at the end of `recall setup`."""

import pytest

from support.sandbox import BIN
from support.terminal import in_terminal

PLUGIN = """
    @hookimpl
    def offer_in_setup():
        return {"store outsiders-rule": "Store it?", "no-such-command": "Never asked?"}
"""


@pytest.mark.parametrize(("answer", "stored"), [("y", ["outsiders-rule"]), ("n", [])])
def test_its_command_runs_only_on_a_yes_at_a_terminal(sandbox, answer, stored):
    sandbox.install_plugin("outsider", PLUGIN)
    sandbox.env["RECALL_DISABLE_PLUGINS"] = "history"
    (sandbox.user / ".claude").mkdir(exist_ok=True)
    sandbox.recall("setup", "--yes")

    with in_terminal(sandbox, ["sh", "-c", f"{BIN / 'recall'} setup; echo over; cat"], {}) as terminal:
        terminal.wait_for("Store it?")
        terminal.press(f"{answer}\r")
        terminal.wait_for("over")

    assert sandbox.texts() == stored
