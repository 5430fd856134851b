"""Where Recall keeps its files, and how they are written: private, and whole or not at all."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from recall_core.base import home_path


def user_folder(environ: Mapping[str, str]) -> Path:
    return Path(home_path.of_user(environ))


class Home:
    """The layout of `RECALL_HOME`. Nothing is created until something is written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # The path alone decides the store, so no environment can pair a journal with another one.
        self.database = (path.parent if path.name == home_path.BESIDE_THE_STORE else path) / "recall.db"
        self.config = path / "config.toml"
        #: For what can be worked out again, such as a plugin's index of a repository.
        self.cache = path / "cache"

    @classmethod
    def locate(cls, environ: Mapping[str, str]) -> Home:
        return cls(Path(home_path.of_home(environ)))

    def for_store(self, database: Path) -> Home:
        """For a separate store: settings and caches are shared, and backups and the journal are not."""
        from recall_core.base.text import checksum

        home = Home(self.path / "stores" / checksum(str(database)))
        home.database, home.config, home.cache = database, self.config, self.cache
        return home

    @property
    def journal(self) -> Path:
        return self.path / "journal"

    @property
    def jobs(self) -> Path:
        return self.path / "jobs"

    @property
    def sessions(self) -> Path:
        return self.path / "sessions"

    @property
    def notices(self) -> Path:
        return self.path / "notices"

    @property
    def snapshots(self) -> Path:
        return self.path / "snapshots"

    @property
    def state(self) -> Path:
        return self.path / "state"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def backups(self) -> Path:
        return self.path / "backups"


def make_private_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def open_private(path: Path, flags: int) -> int:
    """Open for writing, creating the file and its folders for this user alone."""
    make_private_folder(path.parent)
    return os.open(path, flags | os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)


def write_atomically(path: Path, data: bytes, *, mode: int | None = None, durable: bool = False) -> None:
    """Readers see the old content or the new. `durable` also waits for the disk."""
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with open(open_private(draft, os.O_EXCL), "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if mode is not None:
            draft.chmod(mode)
        _replace(draft, path)
    except BaseException:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while another process has either file open, which a reader or a scanner soon ends."""
    for pause in (0.01, 0.05, 0.2) if sys.platform == "win32" else ():
        with contextlib.suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def files_in(folder: Path, suffix: str) -> list[Path]:
    """The files with that ending, sorted by name; none if the folder is missing."""
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if name.endswith(suffix)]
    except (FileNotFoundError, NotADirectoryError):
        return []


def seconds_since_written(mark: Path) -> float:
    """Infinite if there is no such file. A clock that was set back does not make it look fresh."""
    try:
        return abs(time.time() - mark.stat().st_mtime)
    except OSError:
        return float("inf")


def keep_newest(files: list[Path], count: int) -> None:
    """Those nearest to now: after the clock is set back, what was just written must not look the oldest."""
    now = time.time_ns()
    # Another process may be pruning the same folder.
    with contextlib.suppress(FileNotFoundError):
        for file in sorted(files, key=lambda file: -abs(now - file.stat().st_mtime_ns))[:-count]:
            file.unlink()


def remove_files_mentioning(files: list[Path], mention: str) -> None:
    for file in files:
        with contextlib.suppress(FileNotFoundError):
            if mention.encode() in file.read_bytes():
                file.unlink()
