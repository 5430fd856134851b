"""The queue between hooks and the worker: one file for each redacted event, so that no writer waits."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from recall_core.base.events import (
    BeforeTool,
    Event,
    FileAccess,
    Outcome,
    Prompt,
    SessionEnd,
    SessionStart,
    Task,
    ToolCall,
)
from recall_core.base.home import Home, files_in, keep_newest, make_private_folder, write_atomically
from recall_core.base.project import Project
from recall_core.base.records import Record
from recall_core.base.settings import Settings
from recall_core.base.text import storable

VERSION = 1
MAX_TEXT_BYTES = 64 * 1024
KEPT_UNREADABLE = 50
#: A worker costs several times a hook, so tool calls are left for one to take many at once.
MAX_LEFT_WAITING = 64
#: Of those, how many are kept while the store cannot be used.
MAX_BACKLOG = 2000

_KINDS = {kind.__name__: kind for kind in (Event, SessionStart, Prompt, BeforeTool, Outcome, SessionEnd)}
# The version is in the name, so that a worker leaves a newer release's entries alone.
_SUFFIX = f".v{VERSION}.json"
_TIME_WIDTH = 20
_CAN_WAIT = f"-later{_SUFFIX}"


class Entry(Record):
    """An event with its own project and settings: the worker's environment is some other session's."""

    at: str
    runtime: str
    project: Project
    settings: Settings
    event: Event
    #: The ids of the memories that went out with the reply, and how each did.
    deliveries: Sequence[Sequence[str]] = ()
    #: How much the reply gave the model to read.
    sent_bytes: int = 0


def append(home: Home, entry: Entry, entry_id: str = "", *, can_wait: bool = False) -> None:
    """Of entries with one id, only one is applied."""
    suffix = _CAN_WAIT if can_wait else _SUFFIX
    name = entry_id + suffix if entry_id else new_name(suffix)
    write_atomically(home.journal / _in_order(home, name), serialise(entry))


def entry_id_of(path: Path) -> str:
    """The name without its time, which may differ between two copies of one entry."""
    return path.name.partition("-")[2]


def _in_order(home: Home, name: str) -> str:
    """If the clock has been set back, an entry must still come after those that wait."""
    try:
        latest = max(filter(str.isdecimal, (each[:_TIME_WIDTH] for each in os.listdir(home.journal))))
    except (OSError, ValueError):
        return name
    return f"{int(latest) + 1:020d}{name[_TIME_WIDTH:]}" if int(latest) > time.time_ns() else name


def new_name(suffix: str) -> str:
    return f"{time.time_ns():020d}-{os.urandom(8).hex()}{suffix}"


def serialise(entry: Entry, **more: Any) -> bytes:
    event = {
        name: redact_and_clip(value) if name not in Event.field_names else value and storable(value)
        for name, value in entry.event.as_dict().items()
    }
    data = entry.as_dict() | {"kind": type(entry.event).__name__, "event": event} | more
    return json.dumps(data, default=Record.as_dict).encode()


def pending(home: Home) -> list[Path]:
    """Oldest first."""
    return files_in(home.journal, _SUFFIX)


def due(home: Home) -> list[Path]:
    """Those for which a worker should be running."""
    waiting = pending(home)
    is_backlog = len(waiting) > MAX_LEFT_WAITING
    return [path for path in waiting if is_backlog or not path.name.endswith(_CAN_WAIT)]


def trim(home: Home) -> None:
    """Drop the oldest tool calls of a backlog. A prompt is never dropped."""
    for path in files_in(home.journal, _CAN_WAIT)[:-MAX_BACKLOG]:
        path.unlink(missing_ok=True)


def written_at(path: Path) -> float:
    """Seconds since the epoch, from the name: the worker may remove the file at any moment."""
    nanoseconds = path.name.partition("-")[0]
    return int(nanoseconds) / 1e9 if nanoseconds.isdecimal() else 0


def read(path: Path) -> Entry:
    """Raises `ValueError` for a file that is not a whole entry."""
    try:
        data = json.loads(path.read_bytes())
        event, project = data["event"], data["project"]
        if call := event.get("call"):
            event["call"] = parse_tool_call(call)
        return Entry(
            at=data["at"],
            runtime=data["runtime"],
            project=Project.from_dict(
                project | {name: tuple(project[name]) for name in ("aliases", "hints")}
            ),
            settings=Settings.from_dict(data["settings"]),
            event=_KINDS[data["kind"]].from_dict(event),
            deliveries=[(memory_id, how) for memory_id, how in data["deliveries"]],
            sent_bytes=int(data.get("sent_bytes", 0)),
        )
    except (OSError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"not a journal entry ({error!r})") from error


def parse_tool_call(data: dict[str, Any]) -> ToolCall:
    files, tasks = tuple(map(FileAccess.from_dict, data["files"])), tuple(map(Task.from_dict, data["tasks"]))
    return ToolCall.from_dict(data | {"files": files, "tasks": tasks})


def set_aside(home: Home, path: Path) -> None:
    """Keep an entry that cannot be applied from holding up the rest."""
    make_private_folder(home.journal / "failed")
    path.replace(home.journal / "failed" / path.name)
    keep_newest([each for each in failed(home) if not _is_prompt(each)], KEPT_UNREADABLE)


def _is_prompt(path: Path) -> bool:
    try:
        return isinstance(read(path).event, Prompt)
    except ValueError:
        return False


def failed(home: Home) -> list[Path]:
    return files_in(home.journal / "failed", ".json")


def redact_and_clip(value: Any) -> Any:
    from recall_core.redaction import redact_data  # most tool hooks record nothing

    # Redaction sees past the final cut, so that the cut cannot leave half a credential.
    return _clipped(redact_data(_clipped(value, 2 * MAX_TEXT_BYTES)), MAX_TEXT_BYTES)


def _clipped(value: Any, limit: int, depth: int = 0) -> Any:
    """`value` as JSON data, with each long text cut to its start and end."""
    if isinstance(value, Record):
        value = value.as_dict()
    if isinstance(value, str):
        return _start_and_end(value, limit)
    if depth > 20:
        return None
    if isinstance(value, dict):
        return {key: _clipped(item, limit, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_clipped(item, limit, depth + 1) for item in value]
    return value


def _start_and_end(text: str, limit: int) -> str:
    data = text.encode("utf-8", "replace")
    if len(data) <= limit:
        return storable(text)
    start, end = (part.decode(errors="ignore") for part in (data[: limit // 2 - 1], data[1 - limit // 2 :]))
    # Whole lines or sentences only: half of one can say the opposite.
    start = start.rpartition("\n")[0] or start.rpartition(". ")[0]
    end = end.partition("\n")[2] or end.partition(". ")[2]
    return storable(f"{start}\n\n{end}")
