"""The events of a host, in one form for all hosts, and Recall's reply to them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from recall_core.base.records import Record


class Event(Record):
    """Something that happened in a host. These are the fields that every event has."""

    session: str
    cwd: str
    #: Where the host was started, if it says. This decides the project, even if the agent has changed folder.
    launch_folder: str | None = None
    #: The sub-agent's id, if the event is inside one. A sub-agent shares its parent's session.
    subagent: str | None = None
    #: The path of the session's transcript. The file may not exist.
    transcript: str | None = None
    #: The session's model, in the host's own spelling, if it says.
    model: str | None = None


class SessionStart(Event):
    """The agent has a new context, with none of Recall's notes in it, or has resumed an old one."""

    reason: Literal["start", "resume", "compact", "subagent"] = "start"


class Prompt(Event):
    """A prompt was sent to the agent."""

    #: The author's own words, without pasted blocks.
    text: str
    #: `unverified` is a headless prompt, which a model may have written.
    author: Literal["person", "unverified", "machine"] = "person"
    #: The host's id for the turn, if it says. A prompt that is typed while the agent works repeats it.
    turn_id: str | None = None
    #: The prompt held more than `text`, such as a paste that was left out.
    is_partial: bool = False


class FileAccess(Record):
    """A file that a tool call reads or changes."""

    path: str
    added: str = ""
    removed: str = ""
    #: The call deletes the file, or moves it away.
    is_deleted: bool = False
    #: An edit makes the file if it is not there, as at the new name of one that it moves.
    may_be_new: bool = False


class Task(Record):
    """An item of the agent's own to-do list."""

    #: The host's id for the item. A later call changes the item by this id.
    id: str
    #: Empty if the call changes only its status.
    text: str = ""
    status: Literal["open", "done", "dropped"] = "open"


class ToolCall(Record):
    """A call of one of the agent's tools, in one form for all hosts."""

    #: `subagent` is only for the `Outcome` of a sub-agent's whole run.
    kind: Literal["shell", "read", "write", "edit", "subagent", "other"]
    #: The host's name for the tool.
    name: str
    id: str | None = None
    command: str = ""
    files: tuple[FileAccess, ...] = ()
    #: The items of the to-do list that the call adds or changes.
    tasks: tuple[Task, ...] = ()
    #: True if `tasks` is the whole list, and replaces the previous one.
    lists_all_tasks: bool = False
    #: The tool's arguments, as the host sent them.
    arguments: Mapping[str, Any] | None = None
    #: The folder that the call asks to run in: absolute, or from the event's `cwd`, which is the default.
    folder: str = ""
    #: The call returns before its command ends, so its outcome says nothing of how that went.
    in_background: bool = False


class BeforeTool(Event):
    """A tool call is about to run, and can still be stopped."""

    call: ToolCall


class Outcome(Event):
    """A tool call or a sub-agent has finished."""

    call: ToolCall
    status: Literal["ok", "failed", "interrupted", "unknown"]
    output: str = ""
    exit_code: int | None = None


class SessionEnd(Event):
    """A turn or a session has ended, or its context is about to be compacted."""

    #: `turn`: the agent has finished answering. `exit`: the user left. `system`: the session ended for
    #: another reason. `compact`: compaction is about to begin.
    reason: Literal["turn", "exit", "system", "compact"]
    #: The agent's final reply in the turn.
    last_message: str = ""
    #: The user interrupted the turn, or the model failed.
    is_cut_short: bool = False
    #: A command or a sub-agent is still running, and the agent will go on when it finishes.
    has_background_work: bool = False
    #: Recall sent the agent back, so the turn goes on. Only `on_recorded` is given such an event.
    is_sent_back: bool = False


class Message(Record):
    """One message of a transcript. An agent's tool call is also a message, summarised in one line."""

    text: str
    #: As for a `Prompt`, or the agent.
    author: Literal["person", "unverified", "machine", "agent"]
    #: ISO 8601, if the transcript says.
    at: str | None = None


class ToolRecord(Record):
    """A tool call in a transcript, its result, or both. A result finds its call by `id`."""

    id: str
    #: ISO 8601, if the transcript says.
    at: str | None = None
    call: ToolCall | None = None
    #: As for an `Outcome`. None if this is only the call.
    status: Literal["ok", "failed", "interrupted", "unknown"] | None = None
    output: str = ""
    exit_code: int | None = None


class Reply(Record):
    """A plugin's answer to an event. It cannot grant a permission."""

    #: Text for the model to read.
    context: str = ""
    #: One line for the user.
    notice: str = ""
    #: The reason for refusing a call, in `before_tool`, or for sending the agent back, in `before_turn_end`.
    stop: str = ""
    #: Have the user decide on the tool call, for this reason. If the host cannot ask, this is a stop.
    ask: str = ""
