"""What an adapter tells Recall about its host."""

from __future__ import annotations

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
)
from recall_core.base.payload import Payload
from recall_core.base.project import Project
from recall_core.base.public import public
from recall_core.base.records import Record

if TYPE_CHECKING:
    from recall_core.base.sessions import SessionState
    from recall_core.hosts.installer import Installer
    from recall_core.llm.backend import ModelBackend


class Capabilities(Record):
    """What a host can do, so that features adapt without knowing its name."""

    #: The events that its adapter reports.
    events: tuple[type[Event], ...] = (SessionStart, Prompt, BeforeTool, Outcome, SessionEnd)
    #: The most context that one reply may carry, in UTF-8 bytes.
    context_limit: int = 10_000
    #: Context sent before or after a tool call reaches the model.
    advises_tool_calls: bool = False
    stops_tool_calls: bool = False
    reports_compaction: bool = False


class HookCall(Record):
    """One run of `recall-hook`."""

    payload: Payload
    environ: Mapping[str, str]
    #: Gives the scratch record of a session, by its id.
    session_state: Callable[[str], SessionState]


class Response(Record):
    """What `recall-hook` hands back to the host."""

    stdout: str = ""
    stderr: str = ""
    #: Honoured only when the reply stops a tool call; the hook exits 0 otherwise.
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
    "shows_notice",
    "can_ask",
    "rehearse",
    "read_response",
    "may_be_typed",
    "is_enabled",
    "read_transcript",
    "list_transcripts",
    "model_backend",
    "installer",
)
class Runtime(ABC):
    """A host. Subclass it, and return an instance from `register_runtime`."""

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
        """The events in a payload: usually one, and none if it is of no use to Recall."""

    @abstractmethod
    def encode(self, call: HookCall, reply: Reply) -> Response:
        """Put a reply in the host's form. It is not called for an empty reply."""

    def shows_notice(self, call: HookCall) -> bool:
        """Whether the user would see `Reply.notice` now. If not, it is kept for a later call."""
        return False

    def can_ask(self, call: HookCall) -> bool:
        """Whether, given `Reply.ask` now, the host would run the tool call only if the user agrees."""
        return False

    def rehearse(self, event: SessionStart | Prompt | BeforeTool) -> Mapping[str, Any] | None:
        """The payload that the host would send for `event`, for `recall demo` and the probes.

        A `BeforeTool` is a shell command, and is asked for only if the host can stop tool calls.
        """
        return None

    def read_response(self, response: Response) -> Reply:
        """The reverse of `encode`, for `recall demo`, doctor's probe and the conformance suite."""
        if self.refuses_by_exit_code and response.exit_code == 2:
            return Reply(stop=response.stderr)
        return Reply(context=response.stdout.strip())

    def may_be_typed(self, row: bytes) -> bool:
        """A quick look at a transcript's line. `recall learn` parses only those that pass."""
        return True

    def is_enabled(self, project: Project, environ: Mapping[str, str]) -> bool:
        """For an extension that its host loads everywhere: whether the user has set this project up."""
        return True

    def read_transcript(self, path: str, rows: Iterable[Payload]) -> Iterable[Message]:
        """The messages in some rows of a JSON Lines transcript. They need not be its first rows."""
        return ()

    def list_transcripts(self, environ: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        """For `recall learn`: each transcript that a person may have typed in, and the folder it began in."""
        return ()

    def model_backend(self) -> ModelBackend | None:
        """The host's headless mode, as a way to ask its model. Import it here, as with `installer`."""
        return None

    def installer(self) -> Installer | None:
        """What wires the host to Recall. Import it here, to keep it off the hook path."""
        return None
