"""Time the hooks under 200 guards of mixed kinds, in a large checkout.

Run from tests/: python -m benchmarks.guards [FOLDER]. It copies the folder, or makes up 7,000 files.
"""

import itertools
import json
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.speed import CALL, NODE, filler, medians, serving
from support.actions import DATA
from support.sandbox import Sandbox

GUARDS = 200
FILES = 7000
#: Calling one of these breaks a syntax guard.
BANNED_CALLS = ("fetch", "eval", "alert", "confirm", "prompt", "escape", "require", "open", "atob", "btoa")
SOURCE = "".join(
    f"export function total{n}(items: Item[]) {{\n  return items.length;\n}}\n" for n in range(100)
)


def rules():
    """The guards that were written for real rules, over and over, but for one that stops every edit.

    None of those is a syntax guard, so some are added.
    """
    written = itertools.chain(
        *json.loads((DATA / "scenario_guards.json").read_text(encoding="utf-8")).values()
    )
    usable = [each for each in written if each["kind"] != "requires" or each["before"][0]["kind"] != "path"]
    syntax = [{"kind": "syntax", "patterns": [f"{name}($$$)"]} for name in BANNED_CALLS]
    guards = itertools.islice(itertools.chain(syntax, itertools.cycle(usable)), GUARDS)
    return [{"text": f"House rule {n}", "guards": [guard]} for n, guard in enumerate(guards)]


def fill(sandbox, folder):
    if folder:
        shutil.copytree(folder, sandbox.project, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
    for n in range(0 if folder else FILES):
        path = sandbox.project / f"package{n // 30}/part{n // 3}/file{n}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"number = {n}\n")
    (sandbox.project / "cart.ts").write_text(SOURCE)
    sandbox.git("add", "--all")
    sandbox.git("-c", "gc.auto=0", "commit", "--quiet", "--message", "Start")


def hooks(sandbox):
    cart = sandbox.project / "cart.ts"
    change = {"file_path": str(cart), "old_string": "total7(", "new_string": "sum7("}
    edit = {"tool_name": "Edit", "tool_input": change}

    # Only a search shows that these are methods, which the guards spare.
    methods = "".join(f"api.{name}();\n" for name in BANNED_CALLS[:3])
    line = "export function total7("
    searched = edit | {"tool_input": change | {"old_string": line, "new_string": methods + line}}

    def before_a_searched_edit(session):
        assert not sandbox.hook("PreToolUse", session, **searched).decision

    def turn_end(session):
        cart.write_text(f"{SOURCE}// {session}\n")  # as a script would
        assert "cart.ts" in sandbox.hook("Stop", session, last_assistant_message="Done.").notice

    found = medians(
        sandbox,
        {
            NODE: lambda _: sandbox.run([shutil.which("node"), "-e", "0"]),
            "Before the turn's first command": lambda session: sandbox.hook("PreToolUse", session, **CALL),
            "After a command": lambda session: sandbox.hook("PostToolUse", session, **CALL, tool_response={}),
            "Before a later command": lambda session: sandbox.hook("PreToolUse", session, **CALL),
            "Before an edit": lambda session: sandbox.hook("PreToolUse", session, **edit),
            "After an edit": lambda session: sandbox.hook("PostToolUse", session, **edit, tool_response={}),
            "Before an edit that three syntax guards search": before_a_searched_edit,
            "The turn's end": turn_end,
            "Prompt": lambda session: sandbox.prompt("add a spinner to the cart page", session),
        },
    )
    node = found.pop(NODE)
    return {name: f"{each:.0f} ms, {each / node:.2f}×" for name, each in found.items()}


def main(folder=None):
    with tempfile.TemporaryDirectory() as root:
        sandbox = Sandbox(Path(root), starts_warm=False)
        sandbox.env["RECALL_LLM"] = "off"
        fill(sandbox, folder)
        sandbox.load([*filler(1000), *rules()])
        sandbox.recall("flush")
        alone = hooks(sandbox)
        with serving(sandbox):
            resident = hooks(sandbox)
        sandbox.recall("flush")
    print("| Hook | With a resident | Without |\n|---|---|---|")
    for name in alone:
        print(f"| {name} | {resident[name]} | {alone[name]} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
