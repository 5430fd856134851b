"""Reading the times when Recall was off: once for a hook to tell, and for a week for `recall doctor`."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from recall_core.base import clock, outages
from recall_core.base.home import Home, create_once, files_in, keep_newest, seconds_since_written
from recall_core.base.records import Record
from recall_core.base.text import checksum, counted

DAY = 24 * 3600
REPORTED_SECONDS = 7 * DAY
KEPT_MARKS = 200


class Outage(Record):
    """What has gone wrong with one subject since the user last heard of it."""

    subject: str
    #: When it last happened.
    at: str
    lines: tuple[str, ...]

    @property
    def message(self) -> str:
        """The outage in a sentence or two."""
        if self.subject != outages.MISSED_CALLS:
            return self.lines[-1]
        return (
            f"Recall missed {counted(len(self.lines), 'call')} from {', '.join(sorted(set(self.lines)))}, "
            "through its deadline or an error, so rules may not have been sent or enforced."
        )


def take(home: Home) -> list[Outage]:
    """Return the outages that the user has not heard of, and mark them as told."""
    taken = []
    for file in _files(home, outages.UNTOLD):
        with contextlib.suppress(OSError):  # Only the hook that moves the file tells of it.
            claimed = file.replace(file.with_suffix(f".{os.getpid()}.tmp"))
            taken += _read(claimed, file.stem)
            claimed.replace(file.with_suffix(outages.TOLD))
    return taken


def put_back(home: Home, taken: Iterable[Outage]) -> None:
    """Leave outages for a later hook, since the reply that told of them did not arrive."""
    for outage in taken:
        for line in outage.lines:
            outages.record(home.path, outage.subject, line)


def recent(home: Home) -> list[Outage]:
    """Return each subject's latest outage, told or not, if it was in the last week."""
    files = [*_files(home, outages.TOLD), *_files(home, outages.UNTOLD)]
    found = [outage for file in files for outage in _read(file, file.stem)]
    latest = {outage.subject: outage for outage in sorted(found, key=lambda outage: outage.at)}
    return [each for each in latest.values() if abs(clock.seconds_since(each.at)) < REPORTED_SECONDS]


def record_daily(home: Home, subject: str, message: str) -> None:
    """Record an outage that may come again and again, unless the user has heard of it within a day."""
    told = (file for file in _files(home, outages.TOLD) if seconds_since_written(file) < DAY)
    if not any(message in each.lines for file in told for each in _read(file, file.stem)):
        outages.record(home.path, subject, message)


def mark(home: Home, key: str) -> bool:
    """Set a mark, even if the home cannot be written. True if this call has set it."""
    for folder in filter(outages.make, outages.folders(home.path)):
        path = _mark_file(folder, key)
        if create_once(path):
            keep_newest(files_in(path.parent, ""), KEPT_MARKS)
            return True
        if os.path.exists(path):
            break
    return False


def unmark(home: Home, key: str) -> None:
    """Remove a mark, if it is set."""
    for folder in filter(outages.is_ours, outages.folders(home.path)):
        with contextlib.suppress(OSError):
            _mark_file(folder, key).unlink()


def _mark_file(folder: str, key: str) -> Path:
    return Path(folder, "marks", checksum(key))


def _files(home: Home, suffix: str) -> Iterator[Path]:
    for folder in filter(outages.is_ours, outages.folders(home.path)):
        with contextlib.suppress(OSError):
            yield from files_in(Path(folder), suffix)


def _read(file: Path, subject: str) -> list[Outage]:
    """Return the file's outage, or none if it is empty or gone."""
    try:
        lines, at = file.read_bytes().decode(errors="replace").splitlines(), file.stat().st_mtime
    except OSError:
        return []
    return [Outage(subject=subject, at=clock.from_epoch(at), lines=tuple(lines))] if lines else []
