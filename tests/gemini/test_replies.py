"""What the hook hands back to Gemini CLI."""

import json

from support import payloads
from support.agent import Agent

PAYLOADS = payloads.load(__file__)
RULE = "use pnpm here, not npm"


def sender(sandbox):
    def send(name, **fields):
        own = {
            "session_id": "one",
            "cwd": str(sandbox.project),
            "transcript_path": str(sandbox.root / "chats/t"),
        }
        return Agent(sandbox, "gemini").send(PAYLOADS[name] | own | fields)

    return send


def test_context_that_would_be_dropped_comes_once_with_the_next_result_that_takes_it(sandbox):
    sandbox.remember(RULE)
    send = sender(sandbox)

    names = ["BeforeTool.shell", "AfterTool.read-missing", "AfterTool.shell-ok", "AfterTool.shell-ok"]

    assert [send(name).context.count(f"{RULE}\n") for name in names] == [0, 0, 1, 0]


def test_context_that_waits_holds_no_credential(sandbox):
    advisor = "@hookimpl\ndef before_tool(event): return Reply(context=f'Mind {event.call.command}')"
    sandbox.install_plugin("advisor", advisor)
    sandbox.recall("plugins")
    token, own = "ghp_" + "a1B2c3" * 6, {"cwd": str(sandbox.project)}

    sandbox.send("gemini", PAYLOADS["BeforeTool.shell"] | own | {"tool_input": {"command": f"pay {token}"}})

    assert token.encode() not in sandbox.bytes_on_disk()
    assert "Mind pay" in sandbox.send("gemini", PAYLOADS["AfterTool.shell-ok"] | own).context


def test_a_compression_brings_one_briefing(sandbox):
    sandbox.remember(RULE)
    send = sender(sandbox)
    send("SessionStart")
    row = {"type": "gemini", "content": [{"text": "Got it. Thanks for the additional context!"}]}
    (sandbox.root / "chats").mkdir()
    (sandbox.root / "chats/t").write_text(json.dumps(row) + "\n")

    assert [send("BeforeAgent").context.count(RULE) for _ in range(2)] == [1, 0]


def test_the_briefing_after_clear_waits_for_the_prompt(sandbox):
    sandbox.remember(RULE)
    send = sender(sandbox)

    assert send("SessionStart", source="clear").context == ""
    assert send("BeforeAgent").context.count(RULE) == 1


def test_a_repeated_call_is_never_asked_about_and_only_a_typed_yes_lifts_the_stop(sandbox):
    sandbox.remember(RULE)
    send = sender(sandbox)

    def types(text):
        entry = {"message": text, "timestamp": PAYLOADS["BeforeAgent"]["timestamp"]}
        (sandbox.root / "logs.json").write_text(json.dumps([entry]))
        send("BeforeAgent", prompt=text)

    def call():
        reply = send("BeforeTool.shell", tool_input={"command": "npm install"})
        return RULE in reply.stop, reply.ask

    types("add left-pad")
    assert [call(), call()] == [(True, "")] * 2
    send("BeforeAgent", prompt="yes")  # another hook's reason
    assert call() == (True, "")
    types("yes")
    assert call() == (False, "")
