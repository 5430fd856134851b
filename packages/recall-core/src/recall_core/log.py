"""The log, and the times at which each host last called and last failed. Writing here never raises."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from pathlib import Path
from typing import Any, Literal

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.home import Home, open_private, write_atomically
from recall_core.base.records import Record
from recall_core.base.text import checksum, one_line, shorten, storable

ROTATE_AT_BYTES = 1 << 20


class LogLine(Record):
    """One line of the log."""

    at: str
    level: Literal["info", "error"]
    source: str
    message: str


def describe(error: BaseException) -> str:
    """Describe an error in one line. For a bug, also say where it was raised."""
    if isinstance(error, RecallError):
        return str(error)
    place, frame = "", error.__traceback__
    while frame:
        place = f" ({os.path.basename(frame.tb_frame.f_code.co_filename)}:{frame.tb_lineno})"
        frame = frame.tb_next
    return f"{type(error).__name__}: {error}{place}"


class RotatingFile:
    """A JSON Lines log in two files. When the newer is full, it replaces the older."""

    def __init__(self, home: Home, name: str, rotate_at_bytes: int) -> None:
        self.paths = (home.logs / f"{name}.1.log", home.logs / f"{name}.log")
        self._limit = rotate_at_bytes

    def append(self, row: dict[str, Any]) -> None:
        """Add a row, or do nothing if it cannot be written."""
        rotated, current = self.paths
        with contextlib.suppress(OSError):
            with open(open_private(current, os.O_APPEND), "ab", buffering=0) as file:
                file.write(_serialise(row))
                is_full = file.tell() > self._limit
            if is_full:
                current.replace(rotated)

    def rows(self) -> list[dict[str, Any]]:
        """Return the rows of both files, oldest first."""
        return [row for path in self.paths for row in _read_rows(path)]


class Log:
    """Recall's log, as `recall log` shows it. Messages are redacted and shortened."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._file = RotatingFile(home, "recall", ROTATE_AT_BYTES)
        #: Also print each line on stderr.
        self.is_echoed = False

    def info(self, source: str, message: str) -> None:
        """Log something that happened."""
        self._write(_new_row("info", source, message))

    def error(self, source: str, message: str) -> None:
        """Log a failure."""
        self._write(_new_row("error", source, message))

    def host_called(self, runtime: str, project_root: str = "") -> None:
        """Note that a host has just called the hook, in any project or in this one."""
        with contextlib.suppress(OSError):
            marker = self._marker_file(runtime + project_root, "called")
            os.close(open_private(marker, 0))
            os.utime(marker)

    def host_failed(self, runtime: str, message: str) -> None:
        """Keep a host's latest failure, which would otherwise rotate out of the log."""
        with contextlib.suppress(OSError):
            write_atomically(
                self._marker_file(runtime, "failed"), _serialise(_new_row("error", runtime, message))
            )

    def last_call(self, runtime: str, project_root: str = "") -> str | None:
        """Return when a host last called the hook, in any project or in this one."""
        try:
            return clock.from_epoch(self._marker_file(runtime + project_root, "called").stat().st_mtime)
        except OSError:
            return None

    def last_failure(self, runtime: str) -> LogLine | None:
        """Return what `host_failed` last kept for this host."""
        return next(iter(_as_lines(_read_rows(self._marker_file(runtime, "failed")))), None)

    def lines(self) -> list[LogLine]:
        """Return the whole log, oldest first."""
        return _as_lines(self._file.rows())

    def _write(self, line: dict[str, Any]) -> None:
        self._file.append(line)
        if self.is_echoed:
            print(one_line(f"{line['source']}: {line['message']}"), file=sys.stderr)

    def _marker_file(self, runtime: str, kind: str) -> Path:
        return self._home.state / f"host-{checksum(runtime)}.{kind}"


def _new_row(level: Literal["info", "error"], source: str, message: str) -> dict[str, Any]:
    from recall_core.redaction import redact  # Most hook calls log nothing.

    # Redact a wider window than is kept, so that the cut cannot leave half a credential.
    safe = shorten(redact(storable(message[:20_000])), 1000)
    return LogLine(at=clock.now(), level=level, source=source, message=safe).as_dict()


def _as_lines(rows: list[dict[str, Any]]) -> list[LogLine]:
    return [LogLine.from_dict(row) for row in rows if row.keys() >= set(LogLine.field_names)]


def _serialise(row: dict[str, Any]) -> bytes:
    return json.dumps(row).encode() + b"\n"


def _read_rows(path: Path) -> list[dict[str, Any]]:
    rows = []
    with contextlib.suppress(OSError):
        for raw in path.read_bytes().splitlines():
            with contextlib.suppress(ValueError):  # A full disk can leave half a line.
                rows.append(json.loads(raw))
    return [row for row in rows if isinstance(row, dict)]
