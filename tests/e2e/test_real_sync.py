"""A rule taught in the real Claude Code on one machine stops the call in the real Pi on another."""

import pytest

from support.real_host import CLAUDE_CODE, NEW_PI, NODE, claude, pi
from support.sandbox import eventually
from support.sync_homes import another_machine, empty_remote, with_remote

RULE = "use pnpm here, not npm"
CALL = {"tool": "bash", "input": {"command": "npm install"}}

pytestmark = pytest.mark.host(CLAUDE_CODE, NODE, NEW_PI)


def test_it_travels_with_no_command_after_setup(sandbox):
    remote = empty_remote(sandbox)
    laptop, desktop = with_remote(sandbox), another_machine(sandbox, "desktop")
    ran, npm = desktop.root / "ran", desktop.tools / "npm"
    npm.write_text(f'#!{desktop.tools}/sh\n[ "$1" != install ] || echo >> "{ran}"\n')
    npm.chmod(0o755)
    for machine, host in ((laptop, "claude-code"), (desktop, "pi")):
        machine.recall(host, "setup")
        machine.recall("sync", "setup", remote)

    claude(laptop, RULE, env={"RECALL_CAPTURE_HEADLESS": "1"})
    eventually(lambda: not laptop.processes())
    assert desktop.everything() == []
    # The sync that Pi's start began runs beside the session, so its first call waits for that.
    wait = {"tool": "bash", "input": {"command": "recall flush"}}
    requests = pi(desktop, "add left-pad", package=NEW_PI, turns=[wait, CALL])

    assert not ran.exists()
    assert [f'{RULE}\\" (given on' in request for request in requests] == [False, False, True]
    eventually(lambda: not desktop.processes())
