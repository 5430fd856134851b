"""What an adapter tells Recall about its host."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core.base.events import (
    BeforeTool,
    Event,
    Message,
    Outcome,
    Prompt,
    Reply,
    SessionEnd,
    SessionStart,
    ToolRecord,
)
from recall_core.base.payload import Payload
from recall_core.base.project import Project
from recall_core.base.public import public
from recall_core.base.records import Record

if TYPE_CHECKING:
    from recall_core.base.host_process import HostProcess
    from recall_core.base.sessions import SessionState
    from recall_core.hosts.installer import Installer
    from recall_core.llm.backend import ModelBackend


class Capabilities(Record):
    """What a host can do, so that features can adapt to it without knowing its name."""

    #: The events that its adapter reports.
    events: tuple[type[Event], ...] = (SessionStart, Prompt, BeforeTool, Outcome, SessionEnd)
    #: The most context that one reply may carry, in UTF-8 bytes.
    context_limit: int = 10_000
    #: Context sent before or after a tool call reaches the model.
    advises_tool_calls: bool = False
    stops_tool_calls: bool = False
    reports_compaction: bool = False
    #: At the end of a turn, `Reply.stop` sends the agent back to work.
    continues_turns: bool = False
    #: The rule files that it loads itself, as globs in each folder from the root to the agent's. With `**/`
    #: in front, one is loaded in any folder. Of alternatives with `|` between them, the first that exists is.
    rule_files: tuple[str, ...] = ()
    #: Like those, but loaded only if none of them that has a fixed name is in the same folder, or in one
    #: from the root to the agent's.
    fallback_rule_files: tuple[str, ...] = ()
    #: It also loads the files that those name with `@`, if they are under the agent's folder.
    follows_imports: bool = False


@public("host_process", internal_fields=["process_id"])
class HookCall(Record):
    """One run of `recall-hook`, as an adapter sees it."""

    payload: Payload
    environ: Mapping[str, str]
    #: Returns the scratch values of the session with this id.
    session_state: Callable[[str], SessionState]
    #: The process that the host started. It is not this one if a resident answers.
    process_id: int | None = None

    def host_process(self, *names: str) -> HostProcess | None:
        """Return the process that ran the hook, shells aside, or None if it is gone or has another name.

        A name is that of a program or a script, without its suffix, or of the npm package that holds it:
        `call.host_process("acme", "@acme/cli")`. It is looked up at each call, so ask only about a prompt.
        """
        from recall_core.base.host_process import find_host  # Few calls need it.

        return find_host(self.process_id, names) if self.process_id else None


class Response(Record):
    """What `recall-hook` hands back to the host."""

    stdout: str = ""
    stderr: str = ""
    #: Used only if the reply stops a tool call. Otherwise the hook exits 0.
    exit_code: int = 0


@public(
    "name",
    "title",
    "capabilities",
    "refuses_by_exit_code",
    "agent_variables",
    "session_variable",
    "decode",
    "encode",
    "true_sender",
    "shows_notice",
    "drops_context",
    "configured_rule_files",
    "can_ask",
    "can_continue",
    "prints_only_last_answer",
    "rehearse",
    "rehearse_ending",
    "read_response",
    "may_be_typed",
    "is_enabled",
    "read_transcript",
    "transcript_rows",
    "transcript_version",
    "list_transcripts",
    "list_sessions",
    "read_session",
    "session_id",
    "subagent_transcripts",
    "resume_command",
    "model_backend",
    "installer",
)
class Runtime(ABC):
    """The description of a host. Subclass it, and return an instance from `register_runtime`."""

    #: The argument to `recall-hook`, and the name of the adapter's command group.
    name: str
    #: The host's name in a sentence.
    title: str
    capabilities: Capabilities = Capabilities()
    #: The host refuses a tool call when the hook exits 2, and shows the model its stderr.
    refuses_by_exit_code: bool = False
    #: Variables that the host sets in its agent's shell. Under one, `recall` has only an agent's rights.
    agent_variables: tuple[str, ...] = ()
    #: The variable that tells a child process its session's id.
    session_variable: str | None = None

    @abstractmethod
    def decode(self, call: HookCall) -> Sequence[Event]:
        """Return the events in a payload. There is usually one, and none if Recall has no use for it."""

    @abstractmethod
    def encode(self, call: HookCall, reply: Reply) -> Response:
        """Convert a reply to the host's format. It is not called for an empty reply."""

    def true_sender(self, payload: Payload, environ: Mapping[str, str]) -> Runtime | None:
        """Return a stand-in for another host, if it is that host that has run this one's hook.

        The installed adapter with the stand-in's `name` answers the call. Without one, the stand-in does.
        """
        return None

    def shows_notice(self, call: HookCall) -> bool:
        """True if the user would see `Reply.notice` at this call. If not, notices wait for a later call."""
        return False

    def drops_context(self, call: HookCall) -> bool:
        """True if the host would drop `Reply.context` here. It then goes with the next result or prompt."""
        return False

    def configured_rule_files(self, cwd: str, environ: Mapping[str, str]) -> Sequence[str]:
        """Return the globs that the host's settings add to its `rule_files`, for a session in `cwd`."""
        return ()

    def can_ask(self, call: HookCall) -> bool:
        """True if, given `Reply.ask` at this call, the host would run the tool only if the user agrees."""
        return False

    def can_continue(self, call: HookCall) -> bool:
        """True if `Reply.stop` at this end of a turn would send the agent back. Some modes may not."""
        return self.capabilities.continues_turns

    def prints_only_last_answer(self, call: HookCall) -> bool:
        """True if the user will see nothing of this turn but the agent's last message, as when headless."""
        return False

    def rehearse(self, event: SessionStart | Prompt | BeforeTool) -> Mapping[str, Any] | None:
        """Return the payload that the host would send for `event`, for `recall demo` and doctor's probes.

        A `BeforeTool` is always a shell command, and is given only if the host can stop tool calls.
        """
        return None

    def rehearse_ending(self, event: Outcome | SessionEnd) -> Mapping[str, Any] | None:
        """Like `rehearse`, for a shell command that has succeeded or a turn that has ended."""
        return None

    def read_response(self, response: Response) -> Reply:
        """Reverse `encode`, for `recall demo`, doctor's probe and the conformance suite."""
        if self.refuses_by_exit_code and response.exit_code == 2:
            return Reply(stop=response.stderr)
        return Reply(context=response.stdout.strip())

    def may_be_typed(self, row: bytes) -> bool:
        """True if a transcript's raw line may hold a typed prompt. `recall learn` parses only such lines."""
        return True

    def is_enabled(self, project: Project, environ: Mapping[str, str]) -> bool:
        """True if the user has set this project up. Only an extension that loads everywhere asks this."""
        return True

    def read_transcript(self, path: str, rows: Iterable[Payload]) -> Iterable[Message]:
        """Return the messages in some rows of a JSON Lines transcript. They need not be its first rows.

        By default they are those of `read_session`, and a line of the agent's for each tool call.
        """
        for part in (part for row in rows for part in self.read_session(path, row) or ()):
            if isinstance(part, Message):
                yield part
            elif call := part.call:
                subject = call.command or " ".join(file.path for file in call.files)
                yield Message(text=f"[{call.name}] {subject}", author="agent", at=part.at)

    def transcript_rows(self, path: str) -> Iterable[Mapping[str, Any]] | None:
        """Return all of a session's rows as they are now, oldest first, or None to have its file read.

        Implement it if the host does not simply append to a JSON Lines file. Leave out text that is still
        being written, and give each message and call a time that stays the same when its row changes.
        """
        return None

    def transcript_version(self, path: str) -> tuple[float, int] | None:
        """Return when a session last changed, in seconds, and its size in any unit, if `path` is no file."""
        return None

    def list_transcripts(self, environ: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        """Return each transcript that a person may have typed in, with its folder, for `recall learn`."""
        return ()

    def list_sessions(self, environ: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        """Like `list_transcripts`, with headless sessions too, for the history."""
        return self.list_transcripts(environ)

    def read_session(self, path: str, row: Payload) -> Iterable[Message | ToolRecord] | None:
        """Return what a row says and does, without thinking or injected context, for the history.

        With None, the messages of `read_transcript` are used.
        """
        return None

    def session_id(self, path: str) -> str:
        """Return the host's id for a transcript's session: the UUID that names it, or else its stem."""
        folder, name = os.path.split(path)
        found = re.findall(
            r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", f"{os.path.basename(folder)}/{name}"
        )
        return str(found[-1]) if found else os.path.splitext(name)[0]

    def subagent_transcripts(self, path: str) -> Iterable[str]:
        """Return the transcripts of a session's sub-agents. Their tool calls count as the session's."""
        return ()

    def resume_command(self, session: str) -> Sequence[str]:
        """Return the words of the command that resumes a session, when run in its folder, if there is one."""
        return ()

    def model_backend(self) -> ModelBackend | None:
        """Return the backend that asks the host's model. Import it here, so that hooks do not load it."""
        return None

    def installer(self) -> Installer | None:
        """Return the installer that wires the host. Import it here, so that hooks do not load it."""
        return None
