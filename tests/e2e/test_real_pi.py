"""Both lines of the real Pi, with only the model scripted."""

import json
import os
import shutil
import signal
from functools import partial
from pathlib import Path

import pytest

from support import real_host, released_pi
from support.real_host import NEW_PI, NODE, OLD_PI, pi_command, scripted_model
from support.sandbox import BIN, eventually
from support.terminal import in_terminal

RULE = "use pnpm here, not npm"
BRIEFED = f"] {RULE}"
TOOLS = ("load_rules", "store_memory", "search_memory", "delete_memory", "save_checkpoint", "load_checkpoint")

pytestmark = pytest.mark.host(NODE, OLD_PI, NEW_PI)

# For what is up to the extension alone, and does not differ between Pi's two lines.
IN_ONE_PI = pytest.mark.parametrize("package", [OLD_PI], ids=["old"])


@pytest.fixture(params=[OLD_PI, NEW_PI], ids=["old", "new"])
def package(request):
    return request.param


@pytest.fixture
def pi(sandbox, package):
    sandbox.recall("pi", "setup")
    return partial(real_host.pi, sandbox, package=package)


def bash(command, **more):
    return {"tool": "bash", "input": {"command": command}, **more}


def children(sandbox):
    """The extension's."""
    found = []
    for pid in sandbox.processes():
        try:
            found += [pid] if b"--lines" in Path(f"/proc/{pid}/cmdline").read_bytes() else []
        except OSError:
            continue
    return found


def test_rules_tools_and_skill_arrive_once_also_on_resume(sandbox, pi):
    sandbox.remember(RULE)
    turns = [
        {"tool": "recall_store_memory", "input": {"content": "the docs are built with mkdocs"}},
        {"tool": "recall_search_memory", "input": {"query": "pnpm", "limit": "3"}},
        {"tool": "recall_store_memory", "input": {"content": " "}},
        bash("r=recall; $r pause"),
    ]

    requests = pi("hello", turns=turns)

    assert [request.count(BRIEFED) for request in requests] == [1] * 5
    assert {f"recall_{name}" for name in TOOLS} <= {tool["name"] for tool in json.loads(requests[0])["tools"]}
    assert "recall-memory" in requests[0]
    assert ("totalMatches" in requests[2], "The text is empty" in requests[3]) == (True, True)
    assert "Only the user can pause" in requests[4]
    note = sandbox.json("list")[0]
    assert (note["origin"], note["runtime"], bool(note["session"])) == ("agent", "pi", True)

    sandbox.remember("a rule from later")
    [resumed] = pi("again", "--continue")

    assert (resumed.count(BRIEFED), resumed.count("a rule from later")) == (1, 1)


@IN_ONE_PI
@pytest.mark.slow
def test_it_is_on_in_a_subfolder_and_off_in_another_project(sandbox, pi):
    (sandbox.project / "src").mkdir()
    sandbox.remember(RULE, universal=True)

    assert RULE in pi("hello", cwd=sandbox.project / "src")[0]
    [request] = pi("never commit to main", cwd=sandbox.repository("other"))

    assert ("recall_" in request, "recall-memory" in request, RULE in request) == (False, False, False)
    assert len(sandbox.everything()) == 1


def test_a_plugin_stops_a_call_and_a_second_copy_does_no_harm(sandbox, pi):
    extensions = sandbox.user / ".pi/agent/extensions"
    shutil.copy(extensions / "recall/index.js", extensions / "copy.js")
    sandbox.install_plugin("strict", "@hookimpl\ndef before_tool(): return Reply(stop='not that one')")
    sandbox.remember(RULE)

    requests = pi("hello", turns=[bash("echo > ran")])

    assert (requests[1].count("not that one"), requests[1].count(BRIEFED)) == (1, 1)
    assert not (sandbox.project / "ran").exists()


@pytest.mark.parametrize("fault", ["removed", "hangs", "babbles"])
@IN_ONE_PI
def test_a_broken_installation_neither_stops_pi_nor_blocks_a_tool(sandbox, pi, fault):
    extension, hook = sandbox.user / ".pi/agent/extensions/recall/index.js", sandbox.root / "recall-hook"
    extension.write_text(extension.read_text().replace(str(BIN / "recall-hook"), str(hook)))
    answers = {
        "hangs": "",
        "babbles": """echo nonsense; echo '{"id": '$((n += 1))', "enabled": true, "stdout": "{"}'""",
    }
    if fault != "removed":
        hook.write_text(f"#!/bin/sh\nwhile read line; do {answers[fault] or ':'}; done\n")
        hook.chmod(0o755)

    pi("hello", turns=[bash("echo > ran")])

    assert (sandbox.project / "ran").exists()


@pytest.mark.slow
def test_the_extension_of_the_first_release_still_briefs_guards_and_has_tools(sandbox, pi):
    released_pi.put_back(sandbox)
    sandbox.remember(RULE)

    first, second = pi("hello", turns=[bash("echo > ran; npm install")])

    assert (first.count(BRIEFED), "recall_search_memory" in first) == (1, True)
    assert second.count(RULE) > first.count(RULE)
    assert not (sandbox.project / "ran").exists()


@IN_ONE_PI
@pytest.mark.slow
def test_a_first_child_that_dies_costs_nothing(sandbox, pi):
    extension, hook = sandbox.user / ".pi/agent/extensions/recall/index.js", sandbox.root / "recall-hook"
    extension.write_text(extension.read_text().replace(str(BIN / "recall-hook"), str(hook)))
    hook.write_text('#!/bin/sh\n[ -e "$0.ran" ] && exec recall-hook "$@"\necho > "$0.ran"\n')
    hook.chmod(0o755)
    sandbox.remember(RULE)

    [request] = pi("hello")

    assert (request.count(BRIEFED), "recall_search_memory" in request) == (1, True)


@pytest.mark.slow
def test_a_branch_from_before_the_briefing_is_briefed(sandbox, package):
    sandbox.recall("pi", "setup")
    sandbox.remember(RULE)
    (sandbox.user / ".pi/agent/extensions/rewind.js").write_text("""
        export default (pi) => pi.registerCommand("rewind", { handler: async (_, ctx) => {
          await ctx.navigateTree(ctx.sessionManager.getBranch().find((entry) => entry.type === "message").id);
        } });
    """)

    requests = real_host.pi(sandbox, "second try", "first try", "/rewind", package=package)

    assert ("first try" in requests[-1], requests[-1].count(BRIEFED)) == (False, 1)


@pytest.mark.slow
def test_in_a_terminal(sandbox, package):
    """A correction typed in mid-turn, after the child has been killed; then compaction; then Pi is killed."""
    sandbox.recall("pi", "setup")
    sandbox.remember("an older rule")
    (sandbox.user / ".pi/agent/settings.json").write_text('{"compaction": {"keepRecentTokens": 1}}')
    gate = sandbox.root / "gate"
    turns = [bash(f"until [ -e {gate} ]; do {shutil.which('sleep')} 0.1; done"), {"text": "first answer"}]
    with (
        scripted_model(sandbox, turns) as (url, requests),
        in_terminal(sandbox, *pi_command(sandbox, url, package)) as tui,
    ):
        tui.wait_for("recall-memory")
        tui.type("start the job")
        tui.wait_for("until [")
        [child] = children(sandbox)
        os.kill(child, signal.SIGKILL)
        eventually(lambda: not Path(f"/proc/{child}").exists())
        tui.type(RULE)
        eventually(lambda: tui.shows("") and RULE in sandbox.texts())
        gate.touch()
        tui.wait_for("undo: recall drop")
        tui.wait_for("first answer")
        assert len(children(sandbox)) == 1
        tui.type("/compact")
        tui.wait_for("Compacted from")
        tui.type("after compaction")
        eventually(lambda: tui.shows("") and "after compaction" in requests()[-1])

        assert requests()[-1].count(BRIEFED) == 1
    assert (sandbox.json("list")[0]["origin"], sandbox.json("list")[0]["runtime"]) == ("user", "pi")
    eventually(lambda: not children(sandbox))
