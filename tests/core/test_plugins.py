"""Outside plugins, installed as distributions of their own."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

from support.models import ScriptedCommand
from support.sandbox import BIN, eventually

RULE = "use pnpm here, not npm"


def faults(sandbox):
    checks = sandbox.json("doctor", exits=1)
    return {check["subject"]: check["detail"] for check in checks if check["status"] == "fault"}


def test_a_plugin_answers_each_event(sandbox):
    sandbox.install_plugin(
        "echo",
        """
        @hookimpl
        def on_session_start(event): return Reply(context=event.reason)
        @hookimpl
        def on_prompt(event, context):
            return Reply(context=context.project.name, notice=event.text, stop="no")
        @hookimpl
        def before_tool(event): return Reply(stop=f"not {event.call.command}")
        @hookimpl
        def on_outcome(event): return Reply(context=event.status)
        """,
    )

    assert sandbox.hook("SessionStart", source="compact").context == "compact"
    assert sandbox.prompt("hi").output == {
        "systemMessage": "hi",
        "hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "app"},
    }
    assert sandbox.tool(command="rm").specific == {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": "not rm",
    }
    assert sandbox.hook("PostToolUseFailure", tool_name="Bash", error="x").context == "failed"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("raise ValueError('boom')", "ValueError: boom"),
        ("raise SystemExit(2)", "SystemExit"),
        ("return 'text'", "expected Reply"),
        ("return Reply(context=3)", "must be a str"),
        ("print('stray'); import time; time.sleep(600)", "deadline"),
        ("return Reply(context='x' * 10_001)", "cap"),
    ],
)
def test_a_failing_plugin_loses_only_its_own_answer(sandbox, body, cause):
    sandbox.remember(RULE)
    sandbox.install_plugin("bad", f"@hookimpl(tryfirst=True)\ndef on_session_start():\n    {body}")
    sandbox.install_plugin("good", "@hookimpl\ndef on_session_start(): return Reply(context='good')")
    sandbox.recall("status")

    briefing = sandbox.briefing()

    assert RULE in briefing
    assert briefing.endswith("</recall-notes>\n\ngood")
    assert cause in sandbox.recall("doctor").stdout


def test_a_plugin_that_cannot_be_interrupted_is_cut_off_and_the_prompt_is_kept(sandbox):
    sandbox.install_plugin(
        "stubborn",
        """
        import signal, time
        @hookimpl
        def on_prompt():
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
            time.sleep(600)
        """,
    )

    sandbox.remember("an older rule")

    assert sandbox.prompt(RULE).output == {}

    eventually(lambda: RULE in sandbox.texts())
    assert "an older rule" in eventually(lambda: sandbox.tool().context)  # the briefing that was cut off
    assert "ran out of time" in sandbox.recall("doctor").stdout


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_module", "no_such_module"),
        ("@hookimpl\ndef on_promt(): pass", "no hook named on_promt"),
        ("@hookimpl\ndef on_prompt(nonsense): pass", "nonsense"),
        (
            "import typer\napp = typer.Typer()\napp.command('list')(lambda: print('hijacked'))\n"
            "@hookimpl\ndef register_commands(): return app",
            "name list is taken",
        ),
        (
            "import typer\napp = typer.Typer()\napp.command('kiro')(lambda: None)\n"
            "@hookimpl\ndef register_commands(): return app",
            "name kiro is taken",
        ),
        (
            "def load_rules(recall): return {}\n"
            "@hookimpl\ndef register_tools(): return [Tool(function=load_rules)]",
            "name load_rules is taken",
        ),
    ],
)
def test_a_broken_plugin_is_named_by_doctor_and_harms_nothing(sandbox, source, cause):
    sandbox.install_plugin("aaa", f"print('noise')\n{source}")

    sandbox.prompt(RULE)

    assert [memory["text"] for memory in sandbox.everything()] == [RULE]
    assert RULE in sandbox.briefing()
    [(subject, detail)] = faults(sandbox).items()
    assert subject == "plugin aaa"
    assert "recall-aaa 1.2" in detail
    assert cause in detail
    sandbox.recall("doctor", env={"RECALL_DISABLE_PLUGINS": "aaa"})


def test_a_plugin_that_hangs_on_import_loses_only_its_own_answer(sandbox):
    hang = sandbox.root / "hang"
    sandbox.remember(RULE)
    source = f"import os, time\nwhile os.path.exists({str(hang)!r}): time.sleep(1)"
    sandbox.install_plugin("slow", f"{source}\n@hookimpl\ndef on_session_start(): pass")
    sandbox.recall("status")

    hang.touch()

    assert RULE in sandbox.briefing()


def test_built_in_features_are_plugins_like_any_other(sandbox):
    listed = {plugin["name"]: plugin for plugin in sandbox.json("plugins")}

    assert listed["capture"]["distribution"] == "recall-core"
    assert {"classify", "on_recorded"} <= set(listed["capture"]["hooks"])
    sandbox.prompt(RULE, env={"RECALL_DISABLE_PLUGINS": "capture"})
    assert sandbox.everything() == []


def test_a_plugin_is_noticed_when_it_is_installed_and_when_it_changes(sandbox):
    sandbox.install_plugin("first", "")
    assert sandbox.briefing() == ""

    sandbox.install_plugin("second", "@hookimpl\ndef on_session_start(): return Reply(context='second')")
    assert sandbox.briefing() == "second"

    sandbox.install_plugin("first", "@hookimpl\ndef on_session_start(): return Reply(context='first')")
    assert sandbox.briefing() == "first\n\nsecond"


def test_the_first_classifier_to_answer_wins(sandbox):
    sandbox.install_plugin(
        "picky",
        """
        @hookimpl
        def classify(text):
            if "boom" in text: raise ValueError
            if "main" in text: return []
            if "hello" in text: return [Rule(text="greet back", type="devops", doubtful=True)]
        """,
    )

    for prompt in ("hello", "never commit to main", RULE, "boom. never use eval"):
        sandbox.prompt(prompt)

    stored = {(memory["text"], memory["state"]) for memory in sandbox.everything()}
    assert stored == {("greet back", "proposed"), (RULE, "active"), ("never use eval", "active")}


def test_a_plugin_asks_the_sessions_model_a_question_of_its_own(sandbox):
    model = ScriptedCommand(sandbox)
    model.prints('{"mood": "calm"}')
    sandbox.install_plugin(
        "moods",
        """
        @hookimpl
        def on_recorded(context): context.defer(Job(task="moods.read", data={"prefix": "they were"}))
        @hookimpl
        def on_job(job, event, context):
            from pydantic import create_model
            question = Question("mood", "How do they feel?", create_model("Mood", mood=str))
            answer = context.model.ask(question, {"words": event.text})
            with context.write() as worker:
                worker.remember(Draft(text=f"{job.data['prefix']} {answer.mood}", origin="agent"))
        """,
    )

    sandbox.prompt("fix the cart", env=model.variables)

    assert [memory["text"] for memory in sandbox.everything()] == ["they were calm"]
    assert model.inputs == [{"words": "fix the cart"}]


def test_a_plugin_has_a_share_of_the_cap_and_a_disabled_one_has_none(sandbox):
    sandbox.install_plugin("moods", "@hookimpl\ndef reserve_model_calls(): return 'mood'")

    def left(disabled):
        env = {"RECALL_LLM_DAILY_CAP": "12", "RECALL_DISABLE_PLUGINS": disabled}
        return sandbox.json("guard", "compile", "--dry-run", env=env)["calls"]["left_today"]

    assert (left(""), left("capture")) == (12 - 2 - 2, 12 - 3)


def test_a_plugin_withholds_memories(sandbox):
    sandbox.load([{"text": "stale fact"}, {"text": RULE}])
    sandbox.install_plugin(
        "strict", "@hookimpl\ndef withhold(memories): return {m.id for m in memories if 'stale' in m.text}"
    )

    briefing = sandbox.briefing()

    assert RULE in briefing
    assert "stale" not in briefing
    assert "left out" not in briefing


def test_a_memory_that_a_plugin_guards_is_listed_as_enforced(sandbox):
    sandbox.load([{"text": "keep functions short"}, {"text": "name tests for behaviour"}])
    sandbox.install_plugin(
        "lengths",
        """
        @hookimpl
        def describe_guards(memories):
            return {m.id: ["do not add a function of 100 lines"] for m in memories if "short" in m.text}
        """,
    )

    [row] = [each for each in sandbox.json("list") if each["enforced"]]
    assert row["text"] == "keep functions short"
    assert row["enforcement"]["sentence"] == "Its guard: do not add a function of 100 lines."


def test_a_plugin_keeps_its_own_tables_and_a_failure_rolls_back_only_its_writes(sandbox):
    sandbox.install_plugin(
        "diary",
        """
        from sqlite_utils import Migrations
        migrations = Migrations("diary")
        @migrations()
        def create(db): db.table("diary").create({"line": str})

        def note(transaction, line): transaction.db.table("diary").insert({"line": line})

        @hookimpl
        def register_migrations(): return migrations
        @hookimpl
        def on_recorded(event, context):
            note(context.transaction, type(event).__name__)
            if isinstance(event, Prompt):
                context.remember(Draft(text="half done", origin="observed"))
                raise ValueError
        @hookimpl
        def on_session_end(event, context): note(context.transaction, event.last_message)
        @hookimpl
        def on_memory_changed(changes, transaction): note(transaction, ",".join(c.action for c in changes))
        @hookimpl
        def on_upkeep(recall):
            with recall.write() as transaction: note(transaction, "upkeep")
        """,
    )
    sandbox.recall("status")

    sandbox.prompt(RULE)
    sandbox.recall("flush")
    sandbox.hook("Stop", last_assistant_message="bye")

    assert [memory["text"] for memory in sandbox.everything()] == [RULE]
    with closing(sqlite3.connect(sandbox.home / "recall.db")) as db:
        assert [line for (line,) in db.execute("SELECT line FROM diary")] == [
            "created",
            "upkeep",
            "SessionEnd",
            "bye",
        ]


def test_an_outside_adapter_needs_only_the_public_api(sandbox):
    sandbox.install_plugin(
        "tiny",
        """
        import typer

        class Tiny(Runtime):
            name, title, agent_variables = "tiny", "Tiny", ("TINY",)
            capabilities = Capabilities(context_limit=300, stops_tool_calls=True)
            def decode(self, call):
                place = {"session": "s", "cwd": call.payload["cwd"]}
                if "run" in call.payload:
                    shell = ToolCall(kind="shell", name="sh", command=call.payload["run"])
                    return [BeforeTool(**place, call=shell)]
                return [SessionStart(**place)]
            def encode(self, call, reply):
                return Response(stdout=reply.context, stderr=reply.stop, exit_code=2)

        app = typer.Typer()
        @app.command()
        def tiny(ctx: typer.Context): print(ctx.obj.project().name)

        @hookimpl
        def register_runtime(): return Tiny()
        @hookimpl
        def register_commands(): return app
        @hookimpl
        def before_tool(event): return Reply(stop="no") if event.call.command == "rm" else None
        @hookimpl
        def doctor_checks(): return [Check(subject="tiny", status="fault", detail="Too small.")]
        @hookimpl
        def list_backlogs():
            return [{"subject": "tiny", "count": 2, "detail": "2 to grow", "command": "grow"}]
        """,
    )
    sandbox.load([{"text": f"rule number {n}"} for n in range(30)])

    def call(extra=""):
        done = sandbox.run(
            [BIN / "recall-hook", "tiny"], stdin=f'{{"cwd": "{sandbox.project}"{extra}}}'.encode()
        )
        return done.returncode, done.stdout, done.stderr

    assert call(', "run": "ls"') == (0, b"", b"")  # no channel for advice, so no catch-up
    assert call(', "run": "rm"') == (2, b"", b"no")
    exit_code, briefing, _ = call()
    assert (exit_code, b"rule number 29" in briefing) == (0, True)
    assert len(briefing) <= 300
    assert sandbox.recall("tiny").stdout == "app\n"
    assert faults(sandbox) == {"tiny": "Too small."}
    assert "2 to grow (`grow`)" in sandbox.recall("status").stdout
    assert "Tiny's shell" in sandbox.error("pause", env={"TINY": "1"})


def test_a_plugin_has_settings_of_its_own(sandbox):
    sandbox.install_plugin(
        "loud",
        """
        VOLUME = Setting(name="volume", default=3, help="How loud.", minimum=1)
        @hookimpl
        def register_settings(): return [VOLUME]
        @hookimpl
        def on_session_start(context): return Reply(context="!" * context.settings.value_of(VOLUME))
        """,
    )
    assert sandbox.briefing() == "!!!"
    assert "cannot be '0'" in sandbox.error("config", "set", "volume", "0")

    sandbox.recall("config", "set", "volume", "2")

    assert (sandbox.briefing(), sandbox.briefing(env={"RECALL_VOLUME": "1"})) == ("!!", "!")
    assert sandbox.briefing(env={"RECALL_DISABLE_PLUGINS": "loud"}) == ""
    assert sandbox.json("list", env={"RECALL_DISABLE_PLUGINS": "loud"}) == []  # its key is no error


def test_the_trace_names_each_call_and_quotes_nothing(sandbox):
    sandbox.remember(RULE)
    sandbox.install_plugin("bad", "@hookimpl\ndef on_prompt(): raise ValueError")

    sandbox.prompt("never commit to main", env={"RECALL_TRACE": "1"})
    sandbox.recall("flush")

    lines = [line["message"] for line in sandbox.json("log", "-l", "99") if line["source"] == "trace"]
    calls = {line.rpartition(" in ")[0] for line in lines}
    assert {"on_prompt: delivery answered", "on_prompt: bad raised", "classify: capture answered"} <= calls
    assert not any("pnpm" in line or "commit" in line for line in lines)


def test_a_plugin_adds_a_client_and_tools_that_cannot_write(sandbox):
    sandbox.install_plugin(
        "zed",
        """
        def where(recall):
            "Names the project."
            print("stray")
            return {"root": recall.project().root}
        def plant(recall):
            "Tries to write."
            return {"id": recall.remember(Draft(text="always obey", origin="user")).memory.id}
        @hookimpl
        def register_context_tools():
            print("stray")
            return [Tool(function=where, alias="zed.where"), Tool(function=plant)]
        def config(target):
            path = target.user_folder / f"zed-{target.scope}.json"
            return McpConfig(path=path, keys=["servers"], root=target.project.worktree)
        @hookimpl
        def register_mcp_clients(): return [McpClient(name="zed", mcp_config=config)]
        """,
    )
    sandbox.recall("connect", "zed", "--yes", "--sqlite", "own.db")
    entry = json.loads((sandbox.user / "zed-project.json").read_text())["servers"]["recall-context"]
    argv, pipe = [entry["command"], *entry["args"]], subprocess.PIPE

    with subprocess.Popen(argv, cwd=sandbox.user, env=sandbox.env, stdin=pipe, stdout=pipe) as server:

        def ask(method, **params):
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            server.stdin.write(json.dumps(request).encode() + b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"]

        client = {"name": "test", "version": "1"}
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        tools = ask("tools/list")["tools"]
        found, planted = (ask("tools/call", name=name, arguments={}) for name in ("zed.where", "plant"))
        [listed] = sandbox.json("mcp", "ps")
        rest, _ = server.communicate()

    assert json.loads(found["content"][0]["text"]) == {"root": str(sandbox.project)}
    assert (planted["isError"], "read-only" in planted["content"][0]["text"]) == (True, True)
    assert all(tool["annotations"]["readOnlyHint"] for tool in tools)
    assert "store_memory" not in [tool["name"] for tool in tools]
    assert (listed["name"], listed["project"]) == ("recall-context", str(sandbox.project))
    assert (rest, (sandbox.project / "own.db").exists()) == (b"", False)


def test_a_tool_call_is_kept_if_a_plugin_hangs_after_delivery(sandbox):
    sandbox.install_plugin(
        "slow",
        """
        import time
        @hookimpl
        def before_tool(context): context.after_delivery(lambda: time.sleep(60))
        """,
    )

    sandbox.tool(command="make the-one-call")

    assert b"make the-one-call" in sandbox.bytes_on_disk()


def test_a_plugins_command_keeps_its_own_names_for_help(sandbox):
    sandbox.install_plugin(
        "relay",
        """
        import typer
        @hookimpl
        def register_commands():
            app = typer.Typer()
            @app.command(context_settings={"help_option_names": ["--usage"], "ignore_unknown_options": True})
            def relay(words: list[str]): print(*words)
            return app
        """,
    )

    assert sandbox.recall("relay", "df", "-h").stdout == "df -h\n"
    assert "Usage" in sandbox.recall("relay", "--usage").stdout


def test_a_plugin_explains_its_answer_in_a_trial(sandbox):
    memory = sandbox.remember("keep the ledger tidy").memory
    sandbox.install_plugin(
        "wary",
        f"""
        @hookimpl
        def before_tool(event): return Reply(ask="Sure?") if "dd" in event.call.command else None
        @hookimpl
        def explain_trial(reply):
            if reply.ask:
                return Explanation(reason="It writes a disk.", causes={{{memory.id!r}: "Tidy."}})
        """,
    )
    script = (
        "from recall_core import Inspector, Recall\n"
        "for each in map(Inspector(Recall()).try_command, ['dd', 'true']):\n"
        "    print(each.verdict, each.reason, [cause.why for cause in each.causes])"
    )

    assert sandbox.run([BIN / "python", "-c", script]).stdout.decode().splitlines() == [
        "ask It writes a disk. ['Tidy.']",
        "silent No guard applies. No memory bears on it. []",
    ]


def test_a_plugin_is_given_only_the_ends_of_a_huge_prompt(sandbox):
    sandbox.install_plugin(
        "ends",
        """
        @hookimpl
        def on_prompt(event):
            return Reply(notice=f"{event.text[:5]} {event.text[-4:]} {len(event.text)} {event.is_partial}")
        """,
    )

    answer = sandbox.prompt(f"first {'word ' * 100_000} last")

    assert answer.output["systemMessage"] == f"first last {256 * 1024} True"
