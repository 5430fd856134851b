"""A copy in memory of a database that another program may be using, made without touching its folder."""

import contextlib
import shutil
import sqlite3
import tempfile
from pathlib import Path

ATTEMPTS = 5
WAIT_SECONDS = 10
_WAL_FORMAT = b"\2"


def snapshot(path: Path) -> sqlite3.Connection:
    """Copy a database into memory. Raises `sqlite3.Error` or `OSError`."""
    path = path.resolve()
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    with path.open("rb") as file:
        uses_log = file.read(19)[18:] == _WAL_FORMAT
    if not uses_log:
        return _backup(path, "mode=ro")
    # Even a read-only connection creates whichever of the two files is missing, and leaves it there.
    for _ in range(ATTEMPTS):
        if log.exists() and index.exists():
            with contextlib.suppress(sqlite3.OperationalError):  # as in some read-only folders
                return _backup(path, "mode=ro")
        # These ways take no lock, so the copy counts only if nothing has written meanwhile.
        before = _sizes_and_times(path, log)
        try:
            copy = _with_its_log(path, log) if log.exists() else _backup(path, "immutable=1")
        except (sqlite3.Error, OSError):
            if _sizes_and_times(path, log) == before:
                raise
            continue
        if _sizes_and_times(path, log) == before:
            return copy
        copy.close()
    raise sqlite3.OperationalError("it keeps changing")


def _with_its_log(path: Path, log: Path) -> sqlite3.Connection:
    with tempfile.TemporaryDirectory() as private:
        for file in (path, log):
            shutil.copyfile(file, Path(private, file.name))
        return _backup(Path(private, path.name), "mode=ro")


def _backup(path: Path, option: str) -> sqlite3.Connection:
    address = f"{path.as_uri()}?{option}"
    with contextlib.closing(sqlite3.connect(address, uri=True, timeout=WAIT_SECONDS)) as source:
        # Take the read lock first: `backup` would wait for it for ever.
        source.execute("BEGIN")
        source.execute("SELECT count(*) FROM sqlite_master").fetchall()
        copy = sqlite3.connect(":memory:")
        source.backup(copy)
    copy.text_factory = lambda data: data.decode(errors="replace")
    return copy


def _sizes_and_times(*files: Path) -> list[tuple[int, int]]:
    stamps = []
    for file in files:
        with contextlib.suppress(FileNotFoundError):
            status = file.stat()
            stamps.append((status.st_size, status.st_mtime_ns))
    return stamps
