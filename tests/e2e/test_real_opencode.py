"""The real OpenCode, with only the model scripted. A session costs it seconds, so each test covers much."""

import json
import shutil
from pathlib import Path

import pytest

from recall_core.base.turns import SEND_BACK_OPENING
from support.agent import Agent
from support.models import Session, found
from support.real_host import OPENCODE, install, scripted_model
from support.real_opencode import opencode, opencode_command, serving
from support.sandbox import BIN, eventually
from support.terminal import in_terminal
from support.turn_rules import RULES, add_rules

RULE = "use pnpm here, not npm"
BRIEFED = f"] {RULE}"
TITLE = {"when": "title generator", "text": "A title", "repeat": True}
WITNESS = """
    import os
    def note(line):
        with open(os.environ["HOME"] + "/witnessed", "a") as file: print(line, file=file)
    @hookimpl
    def on_session_start(event): note(f"start {event.reason}")
    @hookimpl
    def on_prompt(event): note(f"prompt {event.author}")
    @hookimpl
    def on_outcome(event):
        note(f"{event.call.name} {event.status} {event.exit_code}")
        return Reply(context=f"beside {event.call.name}")
    @hookimpl
    def before_turn_end(event): note(f"end {event.last_message}")
"""
OBJECTOR = """
    import os
    reviewed = open(os.environ["HOME"] + "/reviewed", "a")
    @hookimpl
    def before_turn_end(event):
        print(event.last_message, file=reviewed, flush=True)
        return None if event.last_message == "Linted." else Reply(stop="Lint it.")
"""

pytestmark = pytest.mark.host(OPENCODE)
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def wired(sandbox):
    sandbox.env["RECALL_LLM"] = "off"
    sandbox.recall("opencode", "setup")


@pytest.fixture
def ran(sandbox):
    """Lists the runs of a stand-in for npm, and of a `make` that fails until app.py is fixed."""
    log = sandbox.root / "ran.log"
    log.touch()
    for name, ending in {"npm": "", "make": 'read line < app.py; [ "$line" = fixed ]'}.items():
        (sandbox.tools / name).write_text(f'#!{sandbox.tools}/sh\necho "{name} $1" >> "{log}"\n{ending}\n')
        (sandbox.tools / name).chmod(0o755)
    return lambda: [line for line in log.read_text().splitlines() if line != "npm list"]


@pytest.fixture
def witnessed(sandbox):
    sandbox.install_plugin("witness", WITNESS)
    sandbox.recall("plugins")
    file = sandbox.user / "witnessed"
    file.touch()
    return lambda: file.read_text().splitlines()


def tool(name, **arguments):
    return {"tool": name, "input": arguments}


def bash(command, **more):
    return tool("bash", command=command, **more)


def children(sandbox):
    """The plugin's."""
    found = []
    for pid in sandbox.processes():
        try:
            found += [pid] if b"--lines" in Path(f"/proc/{pid}/cmdline").read_bytes() else []
        except OSError:
            continue
    return found


def test_a_server_is_briefed_refused_and_sent_back_and_has_the_tools(sandbox, ran, witnessed):
    sandbox.remember(RULE)
    sandbox.remember(RULES[1])
    turns = [
        {"calls": [bash("npm install"), tool("recall_store_memory", content="the docs use mkdocs")]},
        bash("echo fixed > app.py; r=recall; $r pause; echo $OPENCODE_SESSION_ID; exit 3"),
        {"text": "Done."},
        bash("make lint"),
        {"text": "Linted."},
    ]

    with (
        scripted_model(sandbox, turns) as (url, requests),
        serving(sandbox, *opencode_command(sandbox, url, snapshot=False)) as (_, post),
    ):
        session = post("/session", title="test")["id"]
        post(f"/session/{session}/message", parts=[{"type": "text", "text": "never use yarn"}])
        eventually(lambda: "end Linted." in witnessed())

    sent = requests()
    assert [json.loads(each)["system"][-1]["text"].count(BRIEFED) for each in sent] == [1] * 5
    assert [SEND_BACK_OPENING in each for each in sent] == [False] * 3 + [True] * 2
    assert ran() == ["make lint"]
    assert witnessed() == [
        *("start start", "prompt unverified", "recall_store_memory ok None", "bash failed 3", "end Done."),
        *("prompt machine", "bash ok 0", "end Linted."),
    ]
    schemas = {each["name"]: each["input_schema"] for each in json.loads(sent[0])["tools"]}
    assert schemas["recall_store_memory"]["required"] == ["content"]
    assert "recall-memory" in sent[0]
    assert [
        words for words in ("Only the user can pause", session, "beside bash") if words not in sent[2]
    ] == []
    learned = {each["text"]: each for each in sandbox.everything() if each["text"] not in (RULE, RULES[1])}
    assert {text: (each["state"], each["origin"], each["session"]) for text, each in learned.items()} == {
        "never use yarn": ("proposed", "agent", session),
        "the docs use mkdocs": ("active", "agent", session),
    }
    assert sandbox.git("status", "--porcelain", "--ignored") == "?? app.py\n"
    eventually(lambda: not children(sandbox))


@slow
def test_a_failure_an_interruption_and_background_work_owe_nothing(sandbox):
    """The send-back that follows the background work keeps the session's agent."""
    sandbox.install_plugin("objector", OBJECTOR)
    sandbox.recall("plugins")
    begun, gate = sandbox.root / "begun", sandbox.root / "gate"
    wait = f"until [ -e {gate} ]; do {shutil.which('sleep')} 0.1; done"
    task = tool("task", description="Wait", prompt="child's job", subagent_type="general", background=True)
    turns = [
        {"when": "first prompt", "status": 400},
        {"when": "second prompt", **bash(f"echo > {begun}; {wait}")},
        {"when": "third prompt", **task},
        {"when": "Background task started", "text": "Waiting."},
        {"when": "Background task completed", "text": "All done."},
        {"when": SEND_BACK_OPENING, "text": "Linted."},
        {"when": "child's job", **bash(wait)},
    ]
    agents = {"careful": {"mode": "primary", "prompt": "Be careful."}}

    with scripted_model(sandbox, turns) as (url, requests):
        argv, variables = opencode_command(sandbox, url, agent=agents)
        variables["OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS"] = "true"
        with serving(sandbox, argv, variables) as (_, post):
            session = f"/session/{post('/session', title='test')['id']}"

            def say(text, route="message"):
                post(f"{session}/{route}", agent="careful", parts=[{"type": "text", "text": text}])

            say("first prompt")
            say("second prompt", "prompt_async")
            eventually(begun.exists)
            post(f"{session}/abort")
            say("third prompt")
            gate.touch()
            eventually(lambda: "Linted." in (sandbox.user / "reviewed").read_text())

    assert (sandbox.user / "reviewed").read_text().splitlines() == ["All done.", "Linted."]
    assert ["Be careful." in each for each in requests() if SEND_BACK_OPENING in each] == [True]


@slow
def test_run_waits_for_tests_to_commit_and_leaves_what_is_owed_for_the_next_session(sandbox, ran):
    (sandbox.user / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.test\n")
    add_rules(sandbox)
    commands = [
        *("echo broken > app.py; git add app.py", "git commit -m untested", "make test"),
        *(
            "git commit -m failing",
            "echo fixed > app.py; git add app.py",
            "make test",
            "git commit -m tested",
        ),
    ]

    requests = opencode(sandbox, "fix the bug", turns=[*map(bash, commands), {"text": "Done."}])

    assert sandbox.git("log", "--format=%s").split() == ["tested", "start"]
    assert (ran(), len(requests)) == (["make test"] * 2, 8)
    assert "still owed" in Agent(sandbox).starts().notice
    eventually(lambda: not children(sandbox))

    sandbox.remember(RULE)
    [resumed] = opencode(sandbox, "go on", "--continue")

    assert (resumed.count(BRIEFED), "left undone" in resumed) == (1, True)


@slow
def test_a_fix_a_checkpoint_and_the_history_reach_later_sessions(sandbox):
    builder = sandbox.tools / "builder"
    builder.write_text(
        f'#!{sandbox.tools}/sh\n[ -n "$SDK_ROOT" ] || {{ echo "Error: SDK_ROOT is not set"; exit 2; }}'
    )
    builder.chmod(0o755)
    todos = [
        {"content": "build the sdk", "status": "completed", "priority": "high"},
        {"content": "publish the tarball", "status": "pending", "priority": "low"},
    ]
    turns = [bash("builder all"), bash("SDK_ROOT=/opt/sdk builder all"), tool("todowrite", todos=todos)]
    opencode(sandbox, "build the walrus", turns=[*turns, {"text": "The walrus needs an SDK."}])
    sandbox.recall("flush")
    sandbox.recall("history", "index")
    [past] = sandbox.json("history", "--agent", "opencode")

    turns = [bash("builder all"), tool("recall_search_history", query="walrus")]
    requests = opencode(sandbox, "build again", turns=turns)

    assert "publish the tarball" in requests[0]
    assert ["SDK_ROOT=/opt/sdk builder all" in each for each in requests[:2]] == [False, True]
    assert past["id"][:8] in requests[2]
    shown = sandbox.recall("history", "show", past["id"]).stdout
    assert [
        each for each in ("build the walrus", "SDK_ROOT is not set", "needs an SDK") if each not in shown
    ] == []


@slow
def test_sub_agents_patches_mcp_tools_and_errors(sandbox, ran, witnessed):
    sandbox.recall("connect", "opencode", "--yes")
    plugins = sandbox.user / ".config/opencode/plugins"
    shutil.copy(plugins / "recall.js", plugins / "copy.js")
    (sandbox.project / "dist").mkdir()
    sandbox.remember(RULE)
    sandbox.remember("never edit files in dist/")
    turns = [
        tool("apply_patch", patchText="*** Begin Patch\n*** Add File: dist/a.js\n+a\n*** End Patch"),
        bash("echo b > b.js", workdir="dist"),
        tool("read", filePath="missing.txt"),
        tool("recall-context_memory_recall", query="x"),
        tool("task", description="Add it", prompt="always use yarn", subagent_type="general"),
        bash("npm install"),
        {"text": "I could not."},
        {"text": "Done."},
    ]

    requests = opencode(sandbox, "add a package", turns=turns, model="gpt-5")

    mcp_tool = "mcp__recall-context__memory_recall"
    assert witnessed() == [
        *("start start", "prompt unverified", "read failed None", f"{mcp_tool} ok None"),
        *("start subagent", "prompt machine", "task unknown None", "task ok None", "end Done."),
    ]
    assert (ran(), list((sandbox.project / "dist").iterdir())) == ([], [])
    assert ("beside read" in requests[4], f"beside {mcp_tool}" in requests[4]) == (True, True)
    assert ("add a package" in requests[5], requests[5].count(BRIEFED)) == (False, 1)
    assert len(sandbox.everything()) == 2
    sandbox.recall("disconnect", "opencode", "--yes")
    assert sandbox.git("status", "--porcelain", "--ignored") == ""


@slow
def test_in_a_terminal(sandbox, ran, witnessed):
    """A paste, a rule typed in mid-turn, a yes, a reason for a rejection, a command, and compaction."""
    gate = sandbox.root / "gate"
    config = {
        "permission": {"bash": {"git push*": "ask"}},
        "command": {"tidy": {"template": "always use tabs"}},
    }
    turns = [
        TITLE,
        bash(f"until [ -e {gate} ]; do {shutil.which('sleep')} 0.1; done"),
        *({"text": "first answer"}, bash("npm install"), {"text": "May I run npm install?"}),
        *(
            bash("npm install"),
            {"text": "third answer"},
            tool("task", description="Publish", prompt="push it", subagent_type="general"),
        ),
        *(bash("git push"), {"text": "Not pushed."}, {"text": "fourth answer"}),
        *({"text": "fifth answer"}, {"text": "a summary"}, {"text": "last answer"}),
    ]
    with (
        scripted_model(sandbox, turns) as (url, requests),
        in_terminal(sandbox, *opencode_command(sandbox, url, **config)) as tui,
    ):

        def say(line, answer):
            ends = sum(each.startswith("end") for each in witnessed())
            tui.type(line)
            tui.wait_for(answer)
            eventually(lambda: tui.shows("") and sum(each.startswith("end") for each in witnessed()) > ends)

        tui.wait_for("Ask anything")
        tui.press("\x1b[200~Their guide says:\nAlways use Poetry.\nNever use pip.\x1b[201~")
        tui.wait_for("[Pasted")
        tui.type("start the job")
        tui.wait_for("until [")
        tui.type(RULE)
        eventually(lambda: tui.shows("") and RULE in sandbox.texts())
        gate.touch()
        tui.wait_for("undo:")
        tui.wait_for("first answer")
        say("add left-pad", "May I run")
        assert ran() == []
        say("yes please", "third answer")
        assert ran() == ["npm install"]
        tui.type("publish it")
        tui.wait_for("Permission required")
        tui.press("\x1b")
        tui.wait_for("Reject permission")
        say("never push to main", "fourth answer")
        say("/tidy up", "fifth answer")
        tui.type("/compact")
        tui.wait_for("a summary")
        say("after compaction", "last answer")

    assert [BRIEFED in each for each in requests() if "title generator" in each] == [False]
    assert (requests()[-1].count(BRIEFED), "start compact" in witnessed()) == (1, True)
    assert [(each["text"], each["origin"], each["state"]) for each in sandbox.everything()] == [
        (text, "user", "active") for text in ("never push to main", RULE)
    ]
    eventually(lambda: not children(sandbox))


@slow
def test_a_terminal_that_is_attached_to_a_server_is_a_person_and_run_is_not(sandbox, witnessed):
    with scripted_model(sandbox, [TITLE]) as (url, _):
        argv, variables = opencode_command(sandbox, url)
        with serving(sandbox, argv, variables) as (address, _):
            with in_terminal(sandbox, [*argv, "attach", address], variables) as tui:
                tui.wait_for("Ask anything")
                tui.type(RULE)
                eventually(lambda: tui.shows("") and "end ok" in witnessed())
            sandbox.run([*argv, "run", "--attach", address, "never use yarn"], env=variables)

    states = {each["text"]: each["state"] for each in sandbox.everything()}
    assert states == {RULE: "active", "never use yarn": "proposed"}


@slow
def test_it_is_off_in_another_project(sandbox):
    sandbox.remember(RULE, universal=True)

    [request] = opencode(sandbox, "never commit to main", cwd=sandbox.repository("other"))

    assert ("recall_" in request, "recall-memory" in request, RULE in request) == (False, False, False)
    assert len(sandbox.everything()) == 1


@slow
def test_it_loads_claude_md_only_where_there_is_no_agents_md(sandbox):
    folder = sandbox.project / "src"
    folder.mkdir()
    (folder / "CLAUDE.md").write_text("words for Claude")
    [alone] = opencode(sandbox, "hello", cwd=folder)
    (sandbox.project / "AGENTS.md").write_text("words for agents")

    [both] = opencode(sandbox, "hello", cwd=folder)

    assert "words for Claude" in alone
    assert ("words for agents" in both, "words for Claude" in both) == (True, False)


@slow
@pytest.mark.parametrize("fault", ["removed", "hangs", "babbles"])
def test_a_broken_installation_blocks_no_tool(sandbox, fault):
    plugin, hook = sandbox.user / ".config/opencode/plugins/recall.js", sandbox.root / "recall-hook"
    plugin.write_text(plugin.read_text().replace(str(BIN / "recall-hook"), str(hook)))
    babble = """echo nonsense; echo '{"id": '$((n += 1))', "enabled": true, "stdout": "{"}'"""
    if fault != "removed":
        hook.write_text(f"#!/bin/sh\nwhile read line; do {babble if fault == 'babbles' else ':'}; done\n")
        hook.chmod(0o755)

    opencode(sandbox, "hello", turns=[bash("echo > ran")])

    assert (sandbox.project / "ran").exists()
    eventually(lambda: not children(sandbox))


@slow
def test_a_prompt_does_not_wait_out_a_list_of_tools_that_never_comes(sandbox):
    """Both timers are on one event loop, so their order does not depend on the machine's load."""
    plugin, hook = sandbox.user / ".config/opencode/plugins/recall.js", sandbox.root / "recall-hook"
    answer = """echo '{"id": '$n', "enabled": true, "stdout": "{}"}'"""
    hook.write_text(f"#!/bin/sh\nwhile read line; do n=$((n + 1)); [ $n = 2 ] || {answer}; done\n")
    hook.chmod(0o755)
    host = """
        const hooks = await Recall({ directory: process.cwd(), client: { session: { get: () => ({}) } } });
        const prompt = hooks["chat.message"]({ sessionID: "s" }, { message: {}, parts: [] });
        const first = (wait) => Promise.race([prompt.then(() => "prompt"), sleep(wait, "timer")]);
        console.log(...(await Promise.all([first(HOOK_MS - 500), first(HOOK_MS + 500)])));
        process.exit();
    """
    plugin.write_text(plugin.read_text().replace(str(BIN / "recall-hook"), str(hook)) + host)

    done = sandbox.run([install(OPENCODE) / "opencode", plugin], env={"BUN_BE_BUN": "1"})

    assert done.stdout.split() == [b"timer", b"prompt"]


@slow
def test_a_rule_is_refined_by_one_sealed_call(sandbox):
    ours, private, better = "You maintain the long-term memory", "PRIVATE WORDS", f"When installing, {RULE}"
    folder, started = sandbox.user / ".config/opencode", sandbox.root / "started"
    for file in (folder / "AGENTS.md", sandbox.user / "AGENTS.md", sandbox.user / ".claude/CLAUDE.md"):
        file.parent.mkdir(exist_ok=True)
        file.write_text(private)
    server = {"type": "local", "command": ["sh", "-c", f"echo server >> {started}"], "enabled": True}
    (folder / "opencode.jsonc").write_text(f'{{ // mine\n"mcp": {{"theirs": {json.dumps(server)},}} }}')
    (folder / "plugins/theirs.js").write_text(
        f'import fs from "node:fs";'
        f'export const P = async () => fs.appendFileSync("{started}", "plugin\\n") ?? {{}};'
    )
    answer = {"rules": [found(RULE, better, type="correction", all_projects=False, sure=True)]}

    with scripted_model(sandbox, [{"when": ours, "text": json.dumps(answer)}]) as (url, requests):
        [program], variables = opencode_command(sandbox, url)
        (sandbox.tools / "opencode").symlink_to(program)
        sandbox.env |= variables | {"RECALL_LLM": "auto", "RECALL_CAPTURE_HEADLESS": "1"}
        assert sandbox.run([program, "run", "--title", "test", RULE]).returncode == 0
        memories = sandbox.everything()

    assert [(each["text"], each["times_taught"]) for each in memories] == [(better, 1)]
    assert Session(sandbox).outcomes()[0] == "answered"
    own, *sealed = requests()
    assert (private in own, sum(ours in each for each in sealed)) == (True, 1)
    for request in sealed:
        assert (private in request, "recall-memory" in request, json.loads(request).get("tools")) == (
            False,
            False,
            None,
        )
    assert sorted(started.read_text().split()) == ["plugin", "server"]
    assert len(list(sandbox.open().runtime("opencode").list_sessions(sandbox.env))) == 1
    assert sandbox.git("status", "--porcelain") == ""
