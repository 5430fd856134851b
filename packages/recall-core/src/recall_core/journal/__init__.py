"""The queue between hooks and the worker. Each redacted event is a file, so that no writer waits.

`abridge` shortens tool calls for it, and `wake` starts the worker. The worker leaves `jobs` for a model, and
`notices` for a later hook to show. `outage_reports` reads the times when Recall was off.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Mapping, Sequence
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
#: A worker costs as much as several hooks, so this many tool calls may wait for one to apply them together.
MAX_LEFT_WAITING = 64
#: How many waiting tool calls are kept while the store cannot be used.
MAX_BACKLOG = 2000

_KINDS = {kind.__name__: kind for kind in (Event, SessionStart, Prompt, BeforeTool, Outcome, SessionEnd)}
# The version is in the name, so that a worker leaves a newer release's entries alone.
_SUFFIX = f".v{VERSION}.json"
_TIME_WIDTH = 20
_CAN_WAIT_SUFFIX = f"-later{_SUFFIX}"


class Entry(Record):
    """An event with its project and settings, since the worker may have another session's environment."""

    at: str
    runtime: str
    project: Project
    settings: Settings
    event: Event
    #: The ids of the memories that went out with the reply, and how each did.
    deliveries: Sequence[Sequence[str]] = ()
    #: How much the reply gave the model to read.
    sent_bytes: int = 0
    #: What features have noted about the reply for their own `on_recorded`, as JSON data under their names.
    details: Mapping[str, Any] = {}


def append(home: Home, entry: Entry, entry_id: str = "", *, can_wait: bool = False) -> None:
    """Add an entry. Of entries with one id, only one is applied. One that `can_wait` starts no worker."""
    suffix = _CAN_WAIT_SUFFIX if can_wait else _SUFFIX
    name = entry_id + suffix if entry_id else new_name(suffix)
    write_atomically(home.journal / _sorted_last(home, name), serialise(entry))


def entry_id_of(path: Path) -> str:
    """Return the part of an entry's name that all copies of it share. Their times may differ."""
    return path.name.partition("-")[2]


def _sorted_last(home: Home, name: str) -> str:
    """Return `name`, with a later time if the clock was set back, so that it sorts after waiting entries."""
    try:
        latest = max(filter(str.isdecimal, (each[:_TIME_WIDTH] for each in os.listdir(home.journal))))
    except (OSError, ValueError):
        return name
    return f"{int(latest) + 1:020d}{name[_TIME_WIDTH:]}" if int(latest) > time.time_ns() else name


def new_name(suffix: str) -> str:
    """Return a unique file name that sorts by time."""
    return f"{time.time_ns():020d}-{os.urandom(8).hex()}{suffix}"


def serialise(entry: Entry, **more: Any) -> bytes:
    """Return the redacted entry as JSON, with any `more` fields beside its own."""
    event = entry.event.as_dict()
    for name, value in event.items():
        if name not in Event.field_names:
            event[name] = redact_and_clip(value)
        elif value:  # The fields that all events share are ids and paths, which must stay whole.
            event[name] = storable(value)
    data = entry.as_dict() | {"kind": type(entry.event).__name__, "event": event} | more
    if entry.details:
        data["details"] = redact_and_clip(entry.details)
    return json.dumps(data, default=Record.as_dict).encode()


def pending(home: Home) -> list[Path]:
    """Return the entries that wait to be applied, oldest first."""
    return files_in(home.journal, _SUFFIX)


def due(home: Home) -> list[Path]:
    """Return the entries for which a worker should be running now."""
    waiting = pending(home)
    if len(waiting) > MAX_LEFT_WAITING:
        return waiting
    return [path for path in waiting if not path.name.endswith(_CAN_WAIT_SUFFIX)]


def trim(home: Home) -> None:
    """Drop the oldest tool calls of a backlog. A prompt is never dropped."""
    for path in files_in(home.journal, _CAN_WAIT_SUFFIX)[:-MAX_BACKLOG]:
        path.unlink(missing_ok=True)


def written_at(path: Path) -> float:
    """Return an entry's time in epoch seconds. It is read from the name, since the file may be gone."""
    nanoseconds = path.name.partition("-")[0]
    return int(nanoseconds) / 1e9 if nanoseconds.isdecimal() else 0


def read(path: Path) -> Entry:
    """Read an entry. Raises `ValueError` if the file is not a whole one."""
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
            details=dict(data.get("details", {})),
        )
    except (OSError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"not a journal entry ({error!r})") from error


def parse_tool_call(data: dict[str, Any]) -> ToolCall:
    """Rebuild a tool call from its JSON data."""
    files, tasks = tuple(map(FileAccess.from_dict, data["files"])), tuple(map(Task.from_dict, data["tasks"]))
    return ToolCall.from_dict(data | {"files": files, "tasks": tasks})


def set_aside(home: Home, path: Path) -> None:
    """Move an entry that cannot be applied to `failed/`, so that it does not hold up the rest."""
    make_private_folder(home.journal / "failed")
    path.replace(home.journal / "failed" / path.name)
    keep_newest([each for each in failed(home) if not _is_prompt(each)], KEPT_UNREADABLE)


def _is_prompt(path: Path) -> bool:
    try:
        return isinstance(read(path).event, Prompt)
    except ValueError:
        return False


def failed(home: Home) -> list[Path]:
    """Return the entries that were set aside."""
    return files_in(home.journal / "failed", ".json")


def redact_and_clip(value: Any) -> Any:
    """Return `value` as JSON data, with credentials redacted and long texts cut."""
    from recall_core.redaction import redact_data  # Most tool hooks record nothing.

    # Redact a wider window than is kept, so that the cut cannot leave half a credential.
    return _clip(redact_data(_clip(value, 2 * MAX_TEXT_BYTES)), MAX_TEXT_BYTES)


def _clip(value: Any, limit: int, depth: int = 0) -> Any:
    """Return `value` as JSON data, with each long text cut to its start and end."""
    if isinstance(value, Record):
        value = value.as_dict()
    if isinstance(value, str):
        return _start_and_end(value, limit)
    if depth > 20:
        return None
    if isinstance(value, dict):
        return {key: _clip(item, limit, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_clip(item, limit, depth + 1) for item in value]
    return value


def _start_and_end(text: str, limit: int) -> str:
    data = text.encode("utf-8", "replace")
    if len(data) <= limit:
        return storable(text)
    start, end = (part.decode(errors="ignore") for part in (data[: limit // 2 - 1], data[1 - limit // 2 :]))
    # Keep only whole lines or sentences, since half of one can say the opposite.
    start = start.rpartition("\n")[0] or start.rpartition(". ")[0]
    end = end.partition("\n")[2] or end.partition(". ")[2]
    return storable(f"{start}\n\n{end}")
