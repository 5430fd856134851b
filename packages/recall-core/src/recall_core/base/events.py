"""What happens in a host, told the same way for all of them, and what Recall answers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from recall_core.base.records import Record


class Event(Record):
    session: str
    cwd: str
    #: Where the host was started, if it says. It decides the project, wherever the agent's shell has gone.
    launch_folder: str | None = None
    #: Set inside a sub-agent, which shares its parent's session.
    subagent: str | None = None
    #: The file may not exist.
    transcript: str | None = None
    #: The session's model, in the host's own spelling, if it says.
    model: str | None = None


class SessionStart(Event):
    """A context that holds none of Recall's notes has begun, or an old one is taken up again."""

    reason: Literal["start", "resume", "compact", "subagent"] = "start"


class Prompt(Event):
    #: The author's own words, without pasted blocks.
    text: str
    #: `unverified` is a headless prompt, which a model may have written.
    author: Literal["person", "unverified", "machine"] = "person"


class FileAccess(Record):
    """A file that a tool call reads or changes."""

    path: str
    added: str = ""
    removed: str = ""
    #: The call deletes the file, or moves it away.
    is_deleted: bool = False


class Task(Record):
    """An item of the agent's own to-do list."""

    #: The host's name for it, by which a later call changes it.
    id: str
    #: Empty if the call changes only its status.
    text: str = ""
    status: Literal["open", "done", "dropped"] = "open"


class ToolCall(Record):
    #: `subagent` is only for the `Outcome` of a sub-agent's whole run.
    kind: Literal["shell", "read", "write", "edit", "subagent", "other"]
    #: The host's name for the tool.
    name: str
    id: str | None = None
    command: str = ""
    files: tuple[FileAccess, ...] = ()
    #: The items of the to-do list that the call adds or changes.
    tasks: tuple[Task, ...] = ()
    #: Those are the whole list, and replace the last.
    lists_all_tasks: bool = False
    #: As the host sent them.
    arguments: Mapping[str, Any] | None = None


class BeforeTool(Event):
    call: ToolCall


class Outcome(Event):
    """A tool call or a sub-agent has finished."""

    call: ToolCall
    status: Literal["ok", "failed", "interrupted", "unknown"]
    output: str = ""
    exit_code: int | None = None


class SessionEnd(Event):
    """`exit` is the user's doing and `system` is not; `compact` means that compaction is near."""

    reason: Literal["turn", "exit", "system", "compact"]
    last_message: str = ""


class Message(Record):
    """Something said in a transcript. An agent's tool call counts, told in a line."""

    text: str
    #: As for a `Prompt`, or the agent.
    author: Literal["person", "unverified", "machine", "agent"]
    #: ISO 8601, if the transcript says.
    at: str | None = None


class Reply(Record):
    """An answer to an event. It cannot grant a permission."""

    #: For the model.
    context: str = ""
    #: One line for the user.
    notice: str = ""
    #: Refuse the tool call, for this reason. Only `before_tool` can.
    stop: str = ""
    #: Have the user decide on the tool call, for this reason. Where the host cannot ask, it is a stop.
    ask: str = ""
