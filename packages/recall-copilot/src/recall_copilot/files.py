"""Reading what Copilot keeps in its folder. Any file may be missing, huge or still growing."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from recall_core import Payload, read_tail

WINDOW_BYTES = 2 << 20
#: Copilot writes its transcript 0.1 s after the latest event, so a quick hook is ahead of it.
LAG_SECONDS = 0.4

Value = TypeVar("Value")


def home(environ: Mapping[str, str]) -> str:
    user_folder = environ.get("HOME") or os.path.expanduser("~")
    return environ.get("COPILOT_HOME") or os.path.join(user_folder, ".copilot")


def transcript_of(session: str, environ: Mapping[str, str]) -> str:
    return os.path.join(home(environ), "session-state", os.path.basename(session), "events.jsonl")


def read(path: str) -> bytes:
    """Return a small file, or the end of a large one."""
    return read_tail(path, WINDOW_BYTES)


def recent_rows(transcript: str, *kinds: str) -> list[Payload]:
    """Return the rows of these types near the end of a transcript."""
    marks = [f'"{kind}"'.encode() for kind in kinds]
    lines = read(transcript).split(b"\n")
    rows = (Payload.parse(line) for line in lines if any(mark in line for mark in marks))
    return [row for row in rows if row.text("type") in kinds]


def awaited(find: Callable[[], Value], seconds: float = LAG_SECONDS) -> Value:
    """Return the first true value that `find` gives, or its last when the time is up."""
    until = time.monotonic() + seconds
    while not (found := find()) and time.monotonic() < until:
        time.sleep(seconds / 50)
    return found


def is_expected(transcript: str) -> bool:
    """True if Copilot keeps this transcript. A new session has its folder before it has the file."""
    return os.path.isdir(os.path.dirname(transcript))


def catch_up(transcript: str, timestamp: str) -> None:
    """Wait a moment for a transcript to reach the time of a hook's event, which gets a row too."""

    def is_written() -> bool:
        last_row = read(transcript).rstrip().rpartition(b"\n")[2]
        return Payload.parse(last_row).text("timestamp") >= timestamp

    if is_expected(transcript):
        awaited(is_written)
