"""The JavaScript bridge by itself, on Node and on the Bun that OpenCode is built with."""

import json

import pytest

from recall_core import Extension
from recall_core.hosts.installer import target_for
from support import real_host
from support.real_host import NODE, OPENCODE

RULE = "always use pnpm here, not npm"
PART = """
const [bridge, gone] = [new Bridge(process.cwd()), new Bridge(`${process.cwd()}/gone`)];
const tell = (sessionId, event) => bridge.tell({ sessionId, cwd: process.cwd(), hasUI: true, ...event });
const tools = await bridge.listTools();
await tell("a", { type: "input", text: process.env.RULE, source: "interactive" });
const stored = await bridge.callTool("store_memory", { content: "the API listens on port 8123" }, "b");
const circular = {};
circular.self = circular;
console.log(JSON.stringify({
  hasTools: tools.some(({ name }) => name === "store_memory"),
  stored: typeof stored,
  unknownTool: await bridge.callTool("nothing", {}, "a").catch((error) => error.message),
  unsendable: await bridge.tell(circular),
  gone: [await gone.tell({}), (await gone.isEnabled()) ?? null],
  goneTool: await gone.callTool("load_rules", {}).catch((error) => error.message),
  thrown: (await safely(() => null.field)()) ?? null,
  exports: Object.keys(await import("./empty.mjs")),
}));
"""


@pytest.mark.parametrize(
    ("package", "program"),
    [
        pytest.param(NODE, "node", marks=pytest.mark.host(NODE)),
        pytest.param(OPENCODE, "opencode", marks=[pytest.mark.host(OPENCODE), pytest.mark.slow]),
    ],
    ids=["node", "bun"],
)
def test_one_process_serves_two_sessions_under_the_agents_variables(sandbox, package, program):
    recall = sandbox.open()
    target = target_for(recall, recall.runtime("pi"))
    for name, part in (("host.mjs", PART), ("empty.mjs", "")):
        (sandbox.root / name).write_text(Extension(sandbox.root / name, target, part).installed(None))
    variables = {"PI_CODING_AGENT": "1", "BUN_BE_BUN": "1", "RULE": RULE}

    # It ends although nothing stops the bridge.
    done = sandbox.run([real_host.install(package) / program, sandbox.root / "host.mjs"], env=variables)

    assert json.loads(done.stdout) == {
        "hasTools": True,
        "stored": "string",
        "unknownTool": "There is no tool named 'nothing'.",
        "unsendable": {},
        "gone": [{}, None],
        "goneTool": "Recall did not answer. Carry on without it.",
        "thrown": None,
        "exports": [],
    }
    found = {each["session"]: (each["origin"], each["state"]) for each in sandbox.everything()}
    assert (found["a"], found["b"][0]) == (("user", "active"), "agent")


@pytest.mark.slow
@pytest.mark.host(NODE)
def test_a_process_that_starts_slowly_is_kept_and_one_that_stays_silent_is_not(sandbox):
    """The stand-in answers its second request, and no other."""
    recall, hook, host = sandbox.open(), sandbox.root / "recall-hook", sandbox.root / "host.mjs"
    answer = """echo '{"id": 2, "enabled": true}'"""
    hook.write_text(f"#!/bin/sh\necho >> starts; read a; read b; {answer}; while read c; do :; done\n")
    hook.chmod(0o755)
    part = """
        const bridge = new Bridge(process.cwd());
        for (const _ of Array(4)) console.log(await bridge.isEnabled());
    """
    extension = Extension(host, target_for(recall, recall.runtime("pi")), part, {"hook": hook})
    host.write_text(extension.installed(None))

    done = sandbox.run([real_host.install(NODE) / "node", host])

    assert done.stdout.split() == [b"undefined", b"true", b"undefined", b"undefined"]
    assert (sandbox.project / "starts").read_text() == "\n\n"
