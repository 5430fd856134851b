"""The real Gemini CLI, with only its model scripted."""

import json
import shlex
from contextlib import contextmanager

import pytest

from recall_core.base.turns import SEND_BACK_OPENING
from support.models import found
from support.real_gemini import gemini, gemini_command, gemini_variables, shell
from support.real_host import CLAUDE_CODE, GEMINI, NODE, claude, install, scripted_model
from support.sandbox import BIN, eventually
from support.terminal import in_terminal
from support.turn_rules import RULES, add_rules

RULE = "use pnpm here, not npm"
QUIET = {"RECALL_LLM": "off"}
WITNESS = """
    import os
    @hookimpl
    def on_outcome(event):
        with open(os.environ["HOME"] + "/witnessed", "a") as file:
            print(event.call.name, event.status, event.exit_code, event.call.in_background, file=file)
"""
OURS = "You maintain the long-term memory"

pytestmark = pytest.mark.host(NODE, GEMINI)


def tool(name, **arguments):
    return {"tool": name, "input": arguments}


def program(sandbox, name, script):
    (sandbox.tools / name).write_text(f"#!{sandbox.tools}/sh\n{script}\n")
    (sandbox.tools / name).chmod(0o755)


def change_settings(sandbox, **sections):
    file = sandbox.user / ".gemini/settings.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | sections))


@contextmanager
def terminal_session(sandbox, turns):
    with scripted_model(sandbox, turns) as (url, requests):
        argv, variables = gemini_command(sandbox, url)
        with in_terminal(sandbox, argv, variables | QUIET) as terminal:
            terminal.wait_for("Type your message")
            yield terminal, requests


def test_a_headless_session_is_briefed_guarded_and_sent_back_once_with_both_scopes_set_up(sandbox):
    sandbox.install_plugin("witness", WITNESS)
    sandbox.recall("gemini", "setup")
    sandbox.recall("gemini", "setup", "--global")
    rule = sandbox.remember(RULE).memory
    add_rules(sandbox)
    calls = [
        shell("echo > ran; npm install"),
        shell("echo fixed > app.py; exit 3"),
        tool("mcp_recall_search_memory", query="pnpm"),
    ]
    turns = [{"calls": calls}, {"text": "Done."}, {"text": "I would rather not."}]

    first, results, sent_back = gemini(sandbox, "never use tabs", turns=turns, env=QUIET)

    assert (first.count(RULE), "recall-memory-project" in first) == (1, True)
    assert ("Tool execution blocked" in results, (sandbox.project / "ran").exists()) == (True, False)
    assert f"(id: {rule.id})" in results
    assert sorted((sandbox.user / "witnessed").read_text().splitlines()) == [
        "mcp_recall_search_memory ok None False",
        "run_shell_command failed 3 False",
    ]
    assert sent_back.count(SEND_BACK_OPENING) == 1
    assert {(each["text"], each["state"], each["times_taught"]) for each in sandbox.everything()} == {
        ("never use tabs", "proposed", 1),
        *((text, "active", 1) for text in (RULE, *RULES)),
    }
    assert sandbox.git("status", "--porcelain") == "?? app.py\n"


@pytest.mark.slow
def test_a_person_teaches_is_told_and_says_yes_and_the_session_can_be_learned_and_searched(sandbox):
    sandbox.recall("gemini", "setup")
    program(sandbox, "npm", "echo > ran; echo no registry; exit 5")
    (sandbox.project / "notes.txt").write_text("Never use tabs.\n")
    turns = [{"text": "Noted.", "delay": 4}, {"text": "Queued one noted."}, {"text": "Cleared one noted."}]
    turns += [shell("npm install"), shell("npm install"), {"text": "May I?"}]
    turns += [shell("npm install"), {"text": "Installed."}]
    queued, cleared = "always write docstrings", "never force push"

    with terminal_session(sandbox, turns) as (terminal, requests):
        terminal.type(RULE)
        eventually(lambda: terminal.shows("") and requests())
        terminal.type(queued)
        terminal.wait_for("Queued one noted.")
        terminal.wait_for("undo: recall drop")
        terminal.type("/clear")
        eventually(lambda: not terminal.shows("Queued one noted."))
        terminal.type(cleared)
        terminal.wait_for("Cleared one noted.")
        terminal.type("read @notes.txt and add left-pad")
        terminal.wait_for("May I?")
        assert not (sandbox.project / "ran").exists()
        terminal.type("yes")
        terminal.wait_for("Installed.")
        assert RULE in requests()[2]

    taught = {(text, "active", 1) for text in (RULE, queued, cleared)}
    assert {(each["text"], each["state"], each["times_taught"]) for each in sandbox.everything()} == taught
    assert (sandbox.json("stats")["stops"], sandbox.json("stats")["overrides"]) == (2, 1)
    afresh = QUIET | {"RECALL_HOME": str(sandbox.root / "afresh")}
    learned = sandbox.recall("learn", "--dry-run", env=afresh).stdout
    assert [text in learned for text in (RULE, queued, cleared, "tabs")] == [True, True, True, False]
    sandbox.recall("history", "index", env=afresh)
    session = sandbox.recall("history", "search", "left-pad", env=afresh).stdout.split()[0]
    shown = sandbox.recall("history", "show", session, env=afresh).stdout
    assert [words for words in (f"gemini --resume {session}", "no registry") if words not in shown] == []
    assert [words for words in ("recall-notes", "tabs") if words in shown] == []


@pytest.mark.slow
def test_a_turn_that_is_interrupted_or_fails_is_not_sent_back(sandbox):
    sandbox.recall("gemini", "setup")
    sandbox.install_plugin("objector", '@hookimpl\ndef before_turn_end(): return Reply(stop="Lint.")')
    sandbox.recall("plugins")
    turns = [{"text": "Too late.", "delay": 20}, {"status": 400}, {"text": "Fine.", "repeat": True}]

    with terminal_session(sandbox, turns) as (terminal, requests):
        terminal.type("first task")
        eventually(lambda: terminal.shows("") and requests())
        terminal.press("\x1b")
        terminal.wait_for("cancelled")
        terminal.press("\x15")  # It puts the prompt back.
        terminal.type("second task")
        terminal.wait_for("scripted failure")
        terminal.type("third task")
        eventually(lambda: terminal.shows("") and len(requests()) >= 5)

        assert [request.count(SEND_BACK_OPENING) for request in requests()] == [0, 0, 0, 1, 2]
        assert "your whole answer again" not in requests()[-1]


@pytest.mark.slow
def test_the_briefing_comes_after_compression_to_a_sub_agent_and_on_resume(sandbox):
    sandbox.recall("gemini", "setup")
    sandbox.remember(RULE)
    summary = {"when": "specialized system component", "text": "<state_snapshot/>", "repeat": True}
    turns = [
        *(summary, {"text": "First answer."}),
        *(tool("invoke_agent", agent_name="generalist", prompt="look around"), shell("echo inside")),
        *(tool("complete_task", result={"response": "seen"}), {"text": "Second answer."}),
    ]
    first, *_ = gemini(sandbox, "hello", turns=turns[:2], env=QUIET)
    sandbox.remember("the staging port is 5433")

    resumed, delegated, inside, _ = gemini(
        sandbox, "delegate", "--resume", "latest", turns=turns[2:], env=QUIET
    )
    turns = [summary, shell("true") | {"input_tokens": 900_000}, shell("echo after"), {"text": "Third."}]
    *_, compressed, after = gemini(sandbox, "go on", "--resume", "latest", turns=turns, env=QUIET)

    assert (RULE in first, "5433" in resumed) == (True, True)
    assert (delegated.count(RULE), inside.count(RULE)) == (0, 1)
    assert "<state_snapshot/>" in compressed
    assert after.count(RULE) == compressed.count(RULE) + 1


@pytest.mark.slow
def test_a_commit_waits_for_passing_tests_and_a_turn_for_its_check(sandbox):
    sandbox.recall("gemini", "setup")
    add_rules(sandbox)
    program(sandbox, "make", 'read line < app.py; [ "$line" = fixed ]')
    (sandbox.user / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.test\n")
    commands = ["echo broken > app.py; git add app.py", "git commit -m untested", "make test"]
    commands += ["git commit -m failing", "echo fixed > app.py; git add app.py", "make test"]
    turns = [*map(shell, [*commands, "git commit -m tested"]), {"text": "Done."}]

    requests = gemini(
        sandbox, "fix the bug", turns=[*turns, shell("make lint"), {"text": "Linted."}], env=QUIET
    )

    assert sandbox.git("log", "--format=%s").split() == ["tested", "start"]
    assert [request.count(SEND_BACK_OPENING) for request in requests] == [0] * 8 + [1] * 2
    assert "your whole answer again" in requests[-1]


@pytest.mark.slow
def test_guards_hold_however_a_call_names_its_file_and_the_shell_has_an_agents_rights(sandbox):
    sandbox.recall("gemini", "setup")
    sandbox.remember("never edit files in migrations/")
    sandbox.remember("never read server.pem")
    (file := sandbox.project / "migrations/1.sql").parent.mkdir()
    file.write_text("old")
    (sandbox.project / "server.pem").write_text("PORT=hidden")
    turns = [
        shell("echo new > 1.sql", dir_path="migrations"),
        tool("replace", file_path="1.sql", instruction="x", old_string="old", new_string="new"),
        tool("write_file", file_path="@migrations/1.sql", content="new"),
        tool("read_file", file_path="server.pem"),
        tool("grep_search", pattern="PORT", include_pattern="server.pem"),
    ]
    program(sandbox, "helper", "recall pause")

    requests = gemini(sandbox, "hello", turns=[*turns, shell("helper")], env=QUIET)

    assert requests[-1].count("Tool execution blocked") == len(turns)
    assert (file.read_text(), "=hidden" in requests[-1]) == ("old", False)
    assert "Only the user" in requests[-1]


@pytest.mark.slow
def test_a_fix_advice_and_a_checkpoint_reach_the_next_session(sandbox):
    sandbox.install_plugin(
        "witness", WITNESS + '    @hookimpl\n    def before_tool(): return Reply(context="MIND")'
    )
    sandbox.recall("gemini", "setup")
    program(sandbox, "builder", '[ -n "$SDK_ROOT" ] || { echo "Error: SDK_ROOT is not set"; exit 2; }')
    todos = [
        {"description": "build it", "status": "completed"},
        {"description": "ship it", "status": "pending"},
    ]
    turns = [shell("builder all"), shell("SDK_ROOT=/opt/sdk builder all"), tool("write_todos", todos=todos)]
    gemini(sandbox, "build", turns=[*turns, shell("true", is_background=True)], env=QUIET)
    sandbox.recall("flush")

    requests = gemini(sandbox, "build", turns=turns[:1], env=QUIET)

    assert "ship it" in sandbox.recall("checkpoint", "load").stdout
    assert [("SDK_ROOT=/opt/sdk" in each, "MIND" in each) for each in requests] == [
        (False, False),
        (True, True),
    ]
    assert "run_shell_command unknown None True" in (sandbox.user / "witnessed").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("names", [None, ["AGENTS.md"]], ids=["default", "configured"])
def test_each_adopted_rule_reaches_the_model_once_from_the_host_or_from_recall(sandbox, names):
    files = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "web/GEMINI.md", "web/imported.md"]
    for number, name in enumerate(files):
        (path := sandbox.project / name).parent.mkdir(exist_ok=True)
        path.write_text(f"Never run `make task{number}`.\n\n{'@imported.md' * (name == 'web/GEMINI.md')}\n")
    sandbox.recall("gemini", "setup", "--global")
    change_settings(sandbox, context={"fileName": names} if names else {})
    sandbox.recall("adopt", "--yes", env=QUIET)

    [request] = gemini(sandbox, "hello", cwd=sandbox.project / "web", env=QUIET)

    assert [request.count(f"`make task{number}`") for number in range(len(files))] == [1] * len(files)


@pytest.mark.slow
def test_a_removed_installation_blocks_nothing(sandbox):
    sandbox.recall("gemini", "setup")
    file = sandbox.project / ".gemini/settings.json"
    file.write_text("// mine\n" + file.read_text().replace(str(BIN), "/lost/bin"))

    gemini(sandbox, "hello", turns=[shell("echo > ran")])

    assert (sandbox.project / "ran").exists()


@pytest.mark.slow
@pytest.mark.host(CLAUDE_CODE, GEMINI, NODE)
def test_it_and_claude_code_are_sent_what_the_other_was_taught(sandbox):
    sandbox.recall("gemini", "setup")
    sandbox.recall("claude-code", "setup")
    teaching, other = QUIET | {"RECALL_CAPTURE_HEADLESS": "1"}, "always write docstrings"

    claude(sandbox, other, env=teaching)
    sandbox.recall("flush")
    assert other in gemini(sandbox, RULE, env=teaching)[0]
    sandbox.recall("flush")
    assert RULE in claude(sandbox, "add a dependency", env=QUIET)[0]


def on_path(sandbox):
    argv = shlex.join(map(str, [install(NODE) / "node", install(GEMINI) / "gemini"]))
    program(sandbox, "gemini", f'exec {argv} "$@"')


@pytest.mark.slow
def test_a_session_has_its_rule_refined_by_one_sealed_call(sandbox):
    better, private = "Use pnpm, never npm.", "PRIVATE WORDS"
    fields = {"type": "correction", "all_projects": False, "sure": True, "vague": False}
    answer = {"rules": [found(RULE, better, **fields, folder=None, branch=None, until=None)]}
    on_path(sandbox)
    sandbox.recall("gemini", "setup", "--global")
    sandbox.remember("the staging port is 5433", universal=True)
    for name in (".gemini/GEMINI.md", "GEMINI.md"):
        (sandbox.user / name).write_text(private)
    settings = json.loads((sandbox.user / ".gemini/settings.json").read_text())
    theirs = {"type": "command", "command": f"echo >> {sandbox.root}/their-hook"}
    settings["hooks"]["SessionStart"].append({"hooks": [theirs]})
    change_settings(sandbox, **settings)
    # Only the project is trusted.
    (sandbox.user / ".gemini/trustedFolders.json").write_text(
        json.dumps({str(sandbox.project): "TRUST_FOLDER"})
    )

    with scripted_model(sandbox, [{"when": OURS, "text": json.dumps(answer)}]) as (url, requests):
        variables = gemini_variables(sandbox, url) | {"RECALL_CAPTURE_HEADLESS": "1"}
        assert sandbox.run([sandbox.tools / "gemini", "-p", RULE], env=variables).returncode == 0
        memories = sandbox.everything()
        [sealed] = [request for request in requests() if OURS in request]

    assert (memories[0]["text"], memories[0]["times_taught"]) == (better, 1)
    assert [words for words in (private, "5433", "search_memory", "recall-memory") if words in sealed] == []
    assert not any(each.get("functionDeclarations") for each in json.loads(sealed).get("tools", []))
    assert (sandbox.root / "their-hook").read_text() == "\n"
    assert len(list(sandbox.root.rglob("session-*.jsonl"))) == 1
    assert sandbox.git("status", "--porcelain") == ""
    assert b"dummy-key" not in sandbox.bytes_on_disk()


# How Gemini CLI keeps a key that is typed into its dialog, where there is no keychain.
SAVE_KEY = """
const crypto = require("crypto"), os = require("os"), iv = crypto.randomBytes(12);
const salt = `${os.hostname()}-${os.userInfo().username}-gemini-cli`;
const secret = crypto.scryptSync("gemini-cli-oauth", salt, 32);
const entry = {serverName: "default-api-key", token: {accessToken: "dummy-key", tokenType: "ApiKey"}};
const cipher = crypto.createCipheriv("aes-256-gcm", secret, iv);
const text = JSON.stringify({"gemini-cli-api-key": {"default-api-key": JSON.stringify(entry)}});
const sealed = cipher.update(text, "utf8", "hex") + cipher.final("hex");
process.stdout.write([iv.toString("hex"), cipher.getAuthTag().toString("hex"), sealed].join(":"));
"""


@pytest.mark.slow
@pytest.mark.parametrize("key", ["none", "refused", ".gemini/.env", ".env", "saved", "beside a Google login"])
def test_the_backend_uses_the_users_key_tells_when_there_is_none_and_leaves_no_session(sandbox, key):
    on_path(sandbox)
    turn = {"status": 401} if key == "refused" else {"text": '{"rules": []}'}
    sandbox.env["RECALL_HOME"] = str(sandbox.root / "elsewhere")  # A .env above it would be found anyway.

    with scripted_model(sandbox, [turn | {"repeat": True}]) as (url, requests):
        variables = gemini_variables(sandbox, url) | {
            "RECALL_LLM": "gemini",
            "GEMINI_FORCE_FILE_STORAGE": "true",
        }
        if key == "beside a Google login":
            (sandbox.user / ".gemini/oauth_creds.json").write_text("{}")
        elif key != "refused":
            del variables["GEMINI_API_KEY"]
        if key.endswith(".env"):
            (sandbox.user / key).write_text("GEMINI_API_KEY=dummy-key")
        if key == "saved":
            saved = sandbox.run([install(NODE) / "node", "-e", SAVE_KEY]).stdout
            (sandbox.user / ".gemini/gemini-credentials.json").write_bytes(saved)
        sandbox.send("claude-code", {"hook_event_name": "UserPromptSubmit", "prompt": RULE}, env=variables)
        sandbox.recall("flush")
        assert bool(requests()) == (key != "none")

    assert ("signed out" in sandbox.recall("doctor", env=variables).stdout) == (key in ("none", "refused"))
    assert list(sandbox.root.rglob("session-*.jsonl")) == []
