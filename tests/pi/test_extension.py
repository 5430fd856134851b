"""The installed file, which is a copy and so can fall behind."""

import pytest

from recall_core.cli.refresh_extensions import refresh
from recall_core.hosts.installer import target_for
from support import released_pi


@pytest.fixture
def current(sandbox):
    """The text that setup writes."""
    sandbox.recall("pi", "setup")
    return (sandbox.user / ".pi/agent/extensions/recall/index.js").read_text()


def test_doctor_tells_a_stale_edited_or_missing_file_and_setup_and_repair_replace_it(sandbox, current):
    recall = sandbox.open()
    installer, target = recall.runtime("pi").installer(), target_for(recall, recall.runtime("pi"))
    target = target.replace(project=recall.project(sandbox.project))

    def state():
        [check] = installer.checks(target)
        return check.status, "send the agent back" in check.detail, len(installer.hook_commands(target))

    for command in (["pi", "setup"], ["repair", "--auto"]):
        file = released_pi.put_back(sandbox)
        assert state() == ("warning", True, 1)
        sandbox.recall(*command)
        assert (file.read_text(), state()) == (current, ("ok", False, 1))

    file.write_text(f"{current}// mine\n")
    assert state() == ("warning", False, 1)
    file.unlink()
    assert state() == ("fault", False, 0)


def test_an_upgrade_leaves_another_installations_file_and_installs_none(sandbox, current):
    file = released_pi.put_back(sandbox, hook="/elsewhere/recall-hook")
    theirs = file.read_text()

    refresh(sandbox.open())
    assert file.read_text() == theirs

    file.unlink()
    refresh(sandbox.open())
    assert not file.exists()
