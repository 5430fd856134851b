"""What every adapter must do with its host's payloads and transcripts, as tests to inherit."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, ClassVar

from recall_core.base.errors import RecallError
from recall_core.base.events import (
    BeforeTool,
    Event,
    Message,
    Outcome,
    Prompt,
    Reply,
    SessionEnd,
    SessionStart,
    ToolCall,
    ToolRecord,
)
from recall_core.base.home import Home
from recall_core.base.payload import Payload
from recall_core.base.public import public
from recall_core.base.runtime import HookCall, Runtime
from recall_core.base.sessions import SessionState
from recall_core.hook.turn_end import is_reviewed
from recall_core.hosts.transcript_file import TranscriptFile
from recall_core.hosts.transcripts import read_session_row
from recall_core.testing.sandbox import BIN, Sandbox
from recall_core.testing.setup_conformance import SetupConformance

RULE = "use pnpm here, not npm"

_WITNESS = """
    @hookimpl
    def on_session_start(): return Reply(context="saw SessionStart")
    @hookimpl
    def on_prompt(): return Reply(context="saw Prompt")
    @hookimpl
    def before_tool(): return Reply(context="saw BeforeTool", stop="stopped it")
    @hookimpl
    def on_outcome(): return Reply(context="saw Outcome")
    @hookimpl
    def on_session_end(context): context.remember(Draft(text="saw SessionEnd", origin="observed"))
"""
_OBJECTOR = """
    @hookimpl
    def before_turn_end(event, context):
        return Reply(stop=f"Always lint. In turn {context.turn} you said: {event.last_message}")
"""
_NOT_PAYLOADS = (b"", b"\xff\xfe\x00garbage", b"[]", b"{}", b'{"a": ' * 100_000)
_WRONG_VALUES: tuple[object, ...] = (None, 7, "", [None], {"a": []})
_TOO_HEAVY = {"typer", "pydantic", "mcp", "rich", "sqlite_utils"}


@public(
    "runtime",
    "payloads",
    "recorded_folder",
    "others_config",
    "other_tool",
    "failed_command",
    "transcript",
    "transcript_place",
    "transcript_session",
    "write_transcript",
)
class AdapterConformance(SetupConformance):
    """The tests for an installed adapter. Subclass it as `Test...`, and set the class attributes.

    `runtime` and `others_config` are described in `SetupConformance`.
    """

    #: For each event in `Capabilities.events`, a payload that the host really sends.
    payloads: ClassVar[Mapping[type[Event], Mapping[str, Any]]]
    #: The folder that the payloads name. It is replaced by the sandbox's project.
    recorded_folder: ClassVar[str] = "/home/dev/project"
    #: The payloads before and after a call of a tool that is no shell or file tool, such as an MCP server's.
    other_tool: ClassVar[Sequence[Mapping[str, Any]]] = ()
    #: The payload after a shell command that exited with an error, if the host tells.
    failed_command: ClassVar[Mapping[str, Any] | None] = None
    #: A transcript with a prompt, a reply and, if `read_session` is implemented, a failed command.
    transcript: ClassVar[str] = ""
    #: Where the host keeps that transcript, as `~/...`, and the id of its session.
    transcript_place: ClassVar[str] = ""
    transcript_session: ClassVar[str] = ""
    _loaded: Runtime | None = None

    def write_transcript(self, sandbox: Sandbox) -> str:
        """Put a past session where the host keeps it, and return its path. Override it for a database."""
        if not self.transcript:
            return ""
        path = sandbox.user / self.transcript_place[2:]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.transcript, encoding="utf-8")
        return str(path)

    def test_each_declared_event_makes_the_round_trip(self, recall_sandbox: Sandbox) -> None:
        runtime = self._runtime(recall_sandbox)
        capabilities = runtime.capabilities
        assert set(self.payloads) == set(capabilities.events)
        recall_sandbox.install_plugin("witness", _WITNESS)
        recall_sandbox.recall("plugins")

        for kind in capabilities.events:
            assert [type(event) for event in self._decode(recall_sandbox, self.payloads[kind])] == [kind]
            reply = self._send(recall_sandbox, kind)

            is_heard = kind in (SessionStart, Prompt) or (
                kind in (BeforeTool, Outcome) and capabilities.advises_tool_calls
            )
            if runtime.drops_context(self._call(recall_sandbox, self.payloads[kind])):
                is_heard = False
            assert reply.context.endswith(f"saw {kind.__name__}") if is_heard else not reply.context, kind
            assert reply.stop == (
                "stopped it" if kind is BeforeTool and capabilities.stops_tool_calls else ""
            )
        texts = [memory["text"] for memory in recall_sandbox.everything()]
        assert ("saw SessionEnd" in texts) == (SessionEnd in capabilities.events)

    def test_a_typed_rule_reaches_the_next_session(self, recall_sandbox: Sandbox) -> None:
        runtime, folder = self._runtime(recall_sandbox), str(recall_sandbox.project)
        prompt = runtime.rehearse(Prompt(session="first", cwd=folder, text=RULE))
        assert prompt, "implement `rehearse`: doctor's probe and `recall demo` need it too"

        recall_sandbox.send(self.runtime, prompt)

        [memory] = recall_sandbox.everything()
        assert (memory["origin"], memory["state"], memory["runtime"]) == ("user", "active", self.runtime)
        assert RULE in self._send(recall_sandbox, SessionStart).context

    def test_a_rule_stops_a_call_also_when_it_is_repeated(self, recall_sandbox: Sandbox) -> None:
        runtime, folder = self._runtime(recall_sandbox), str(recall_sandbox.project)
        if not runtime.capabilities.stops_tool_calls:
            return  # not a skip, which some suites take for a failure
        recall_sandbox.remember(RULE)

        def run(command: str) -> Reply:
            call = ToolCall(kind="shell", name="shell", command=command)
            payload = runtime.rehearse(BeforeTool(session="first", cwd=folder, call=call))
            events = self._decode(recall_sandbox, payload or {})
            commands = [each.call.command for each in events if isinstance(each, BeforeTool)]
            assert commands == [command], "rehearse a `BeforeTool`: `recall hooks test-enforcement` needs it"
            return recall_sandbox.send(self.runtime, payload or {})

        allowed, first, second = map(run, ("pnpm install", "npm install", "npm install"))

        assert (allowed.stop, allowed.ask) == ("", "")
        assert RULE in first.stop
        assert RULE in (second.stop or second.ask)

    def test_a_turn_is_sent_back_at_most_twice_and_that_teaches_nothing(
        self, recall_sandbox: Sandbox
    ) -> None:
        runtime, folder = self._runtime(recall_sandbox), str(recall_sandbox.project)
        if not runtime.capabilities.continues_turns:
            return
        end = runtime.rehearse_ending(
            SessionEnd(session="first", cwd=folder, reason="turn", last_message="Done.")
        )
        assert end, "implement `rehearse_ending`: `recall demo` needs it too"
        recall_sandbox.install_plugin("objector", _OBJECTOR)
        recall_sandbox.recall("plugins")

        def prompt(text: str) -> Reply:
            payload = runtime.rehearse(Prompt(session="first", cwd=folder, text=text))
            return recall_sandbox.send(self.runtime, payload or {})

        prompt("fix the bug")
        for _ in range(2):
            reason = recall_sandbox.send(self.runtime, end).stop
            assert "In turn 1 you said: Done." in reason
            prompt(reason)  # Some hosts hand it back.

        assert not recall_sandbox.send(self.runtime, end).stop
        assert "In turn 1 you said: Done." in prompt("what now?").context
        assert recall_sandbox.everything() == []

    def test_the_hosts_own_end_of_a_turn_can_be_sent_back(self, recall_sandbox: Sandbox) -> None:
        runtime, payload = self._runtime(recall_sandbox), self.payloads.get(SessionEnd, {})
        is_turn = any(map(is_reviewed, self._decode(recall_sandbox, payload)))
        if not (is_turn and runtime.can_continue(self._call(recall_sandbox, payload))):
            return
        recall_sandbox.install_plugin("objector", _OBJECTOR)

        assert "Always lint." in self._send(recall_sandbox, SessionEnd).stop

    def test_any_tool_is_reported_with_its_name_and_arguments(self, recall_sandbox: Sandbox) -> None:
        for kind, payload in zip((BeforeTool, Outcome), self.other_tool, strict=False):
            [event] = self._decode(recall_sandbox, payload)

            assert isinstance(event, BeforeTool | Outcome)
            assert (type(event), event.call.kind) == (kind, "other")
            assert event.call.name
            assert event.call.arguments

    def test_a_failed_command_is_reported_as_failed(self, recall_sandbox: Sandbox) -> None:
        if self.failed_command:
            [event] = self._decode(recall_sandbox, self.failed_command)

            assert isinstance(event, Outcome)
            assert (event.call.kind, event.status, event.call.in_background) == ("shell", "failed", False)

    def test_a_past_session_is_found_and_read(self, recall_sandbox: Sandbox) -> None:
        if not (path := self.write_transcript(recall_sandbox)):
            return
        runtime, before = self._runtime(recall_sandbox), recall_sandbox.files()

        parts = [part for line in _lines_of(runtime, path) for part in read_session_row(runtime, path, line)]

        assert [each for each, _ in runtime.list_sessions(recall_sandbox.env)] == [path]
        assert runtime.session_id(path) == self.transcript_session
        assert recall_sandbox.files() == before, "reading a session must write nothing"
        resume = " ".join(runtime.resume_command(self.transcript_session))
        assert self.transcript_session in resume or not resume
        assert {part.author == "agent" for part in parts if isinstance(part, Message)} == {True, False}
        if runtime.read_session(path, Payload()) is not None:
            records = [part for part in parts if isinstance(part, ToolRecord)]
            commands = {each.id for each in records if each.call and each.call.command}
            assert any(each.id in commands and each.status == "failed" and each.output for each in records)

    def test_supplied_rows_are_steady_and_say_each_thing_once(self, recall_sandbox: Sandbox) -> None:
        runtime, path = self._runtime(recall_sandbox), self.write_transcript(recall_sandbox)
        if not path or runtime.transcript_rows(path) is None:
            return
        status, lines = TranscriptFile.status_of(runtime, path), _lines_of(runtime, path)

        parts = [part for line in lines for part in read_session_row(runtime, path, line)]

        assert (TranscriptFile.status_of(runtime, path), _lines_of(runtime, path)) == (status, lines)
        assert all(part.at for part in parts), "a row that has changed is recognised by its time"
        said = [(part.at, part.text) for part in parts if isinstance(part, Message)]
        calls = [part.id for part in parts if isinstance(part, ToolRecord) and part.call and part.id]
        assert (len(set(said)), len(set(calls))) == (len(said), len(calls)), "give only a row's last version"

    def test_a_damaged_row_of_a_transcript_is_survived(self, recall_sandbox: Sandbox) -> None:
        runtime, path = self._runtime(recall_sandbox), str(recall_sandbox.user / "gone.jsonl")
        written = self.write_transcript(recall_sandbox)
        for line in _lines_of(runtime, written) if written else ():
            for damaged in _damaged(json.loads(line)):
                for part in read_session_row(runtime, path, json.dumps(damaged).encode()):
                    assert isinstance(part.text if isinstance(part, Message) else part.id + part.output, str)

    def test_the_briefing_keeps_to_the_hosts_cap(self, recall_sandbox: Sandbox) -> None:
        limit = self._runtime(recall_sandbox).capabilities.context_limit
        rules = recall_sandbox.root / "rules.json"
        rules.write_text(json.dumps([{"text": f"{n} {'é' * 200}"} for n in range(limit // 300)]))
        recall_sandbox.recall("import", rules)

        reply = self._send(recall_sandbox, SessionStart, env={"RECALL_LOAD_BUDGET_TOKENS": str(limit)})

        assert "left out" in reply.context
        assert len(reply.context.encode()) <= limit

    def test_what_is_not_a_payload_is_passed_over(self, recall_sandbox: Sandbox) -> None:
        for stdin in _NOT_PAYLOADS:
            assert recall_sandbox.send(self.runtime, stdin) == Reply()

        assert self._decode(recall_sandbox, {}) == []

    def test_a_missing_or_mistyped_field_is_survived(self, recall_sandbox: Sandbox) -> None:
        for payload in self.payloads.values():
            for field in payload:
                without = {name: value for name, value in payload.items() if name != field}
                for damaged in (without, *({**payload, field: value} for value in _WRONG_VALUES)):
                    events = self._decode(recall_sandbox, damaged)
                    assert all(isinstance(each.session, str) and isinstance(each.cwd, str) for each in events)

    def test_the_hook_imports_nothing_heavy(self, recall_sandbox: Sandbox) -> None:
        recall_sandbox.recall("plugins")
        listing = recall_sandbox.root / "modules"
        script = (
            "import sys; from recall_core.hook.process import HookRequest, run; "
            "run(HookRequest(sys.argv[1:2])); "
            "open(sys.argv[2], 'w').write(' '.join(sys.modules))"
        )

        stdin = self._in_project(recall_sandbox, self.payloads[SessionStart])
        recall_sandbox.run([BIN / "python", "-c", script, self.runtime, listing], stdin=stdin)

        assert not set(listing.read_text().split()) & _TOO_HEAVY

    def test_the_agents_shell_has_only_an_agents_rights(self, recall_sandbox: Sandbox) -> None:
        variables = self._runtime(recall_sandbox).agent_variables
        assert variables, "name a variable that the host sets in its agent's shell"

        for name in variables:
            assert "Only the user" in recall_sandbox.recall("pause", exits=1, env={name: "1"}).stderr

    def _runtime(self, sandbox: Sandbox) -> Runtime:
        if self._loaded is None:  # Once for each test, since some decode hundreds of payloads.
            self._loaded = sandbox.open().runtime(self.runtime)
        return self._loaded

    def _in_project(self, sandbox: Sandbox, payload: Mapping[str, Any]) -> bytes:
        return (
            json.dumps(payload).replace(self.recorded_folder, json.dumps(str(sandbox.project))[1:-1]).encode()
        )

    def _send(self, sandbox: Sandbox, kind: type[Event], **options: Any) -> Reply:
        return sandbox.send(self.runtime, self._in_project(sandbox, self.payloads[kind]), **options)

    def _call(self, sandbox: Sandbox, payload: Mapping[str, Any]) -> HookCall:
        return HookCall(
            payload=Payload(payload),
            environ=sandbox.env,
            session_state=lambda session: SessionState(Home.locate(sandbox.env), self.runtime, session),
        )

    def _decode(self, sandbox: Sandbox, payload: Mapping[str, Any]) -> Sequence[Event]:
        try:
            return self._runtime(sandbox).decode(self._call(sandbox, payload))
        except RecallError:  # This is how an adapter rejects a payload.
            return []


def _lines_of(runtime: Runtime, path: str) -> list[bytes]:
    with closing(TranscriptFile(runtime, path)) as file:
        return file.lines.readlines()


def _damaged(data: Any) -> Iterator[Any]:
    """Yield copies of JSON data, each with one value, at any depth, replaced by a wrong one."""
    keys = list(data) if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    for key in keys:
        for value in (*_WRONG_VALUES, *_damaged(data[key])):
            copy = data.copy()
            copy[key] = value
            yield copy
