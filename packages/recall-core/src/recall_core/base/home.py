"""Where Recall keeps its files, and helpers that write them privately and atomically."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from recall_core.base import home_path
from recall_core.base.text import checksum


def user_folder(environ: Mapping[str, str]) -> Path:
    """Return the user's home folder in this environment."""
    return Path(home_path.user_folder(environ))


class Home:
    """The layout of `RECALL_HOME`. Nothing is created until something is written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # The path alone decides the store, so that no environment can pair this journal with another store.
        store_folder = path.parent if path.name == home_path.BESIDE_THE_STORE else path
        self.database = store_folder / "recall.db"
        self.config = path / "config.toml"
        #: For what can be worked out again, such as a plugin's index of a repository.
        self.cache = path / "cache"

    @classmethod
    def locate(cls, environ: Mapping[str, str]) -> Home:
        """Return the home that this environment names, or else `~/.recall`."""
        return cls(Path(home_path.recall_home(environ)))

    def for_store(self, database: Path) -> Home:
        """Return the home of a separate store. It shares settings and caches, but no backups or journal."""
        home = Home(self.path / "stores" / checksum(str(database)))
        home.database, home.config, home.cache = database, self.config, self.cache
        return home

    @property
    def journal(self) -> Path:
        """The events that wait for the worker."""
        return self.path / "journal"

    @property
    def jobs(self) -> Path:
        """The work that waits for a model."""
        return self.path / "jobs"

    @property
    def sessions(self) -> Path:
        """A folder of scratch values for each session."""
        return self.path / "sessions"

    @property
    def notices(self) -> Path:
        """The lines that wait for a hook to show them."""
        return self.path / "notices"

    @property
    def snapshots(self) -> Path:
        """The cached settings and lists of plugins."""
        return self.path / "snapshots"

    @property
    def state(self) -> Path:
        """Locks, sockets, and files that mark when something last happened."""
        return self.path / "state"

    @property
    def logs(self) -> Path:
        """The log files."""
        return self.path / "logs"

    @property
    def backups(self) -> Path:
        """Copies of the store, and of the files that setup has changed."""
        return self.path / "backups"


def make_private_folder(folder: Path) -> None:
    """Create a folder and any missing parents, for this user alone."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def open_private(path: Path, flags: int) -> int:
    """Open a file for writing and return its descriptor. A new file or folder is for this user alone."""
    flags |= os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)
    try:
        return os.open(path, flags, 0o600)
    except (FileNotFoundError, NotADirectoryError):
        make_private_folder(path.parent)
        return os.open(path, flags, 0o600)


def create_once(path: Path) -> bool:
    """Create an empty file. Of the processes that try, at most one gets True."""
    try:
        os.close(open_private(path, os.O_EXCL))
    except OSError:
        return False
    return True


def write_atomically(path: Path, data: bytes, *, mode: int | None = None, durable: bool = False) -> None:
    """Write a file so that a reader sees the old content or the new. `durable` also waits for the disk."""
    temporary = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with open(open_private(temporary, os.O_EXCL), "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if mode is not None:
            temporary.chmod(mode)
        _replace(temporary, path)
    except BaseException:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise


def _replace(temporary: Path, path: Path) -> None:
    """Rename the file into place. Windows refuses while another process has it open, so retry there."""
    if sys.platform == "win32":
        for pause in (0.01, 0.05, 0.2):
            with contextlib.suppress(PermissionError):
                temporary.replace(path)
                return
            time.sleep(pause)
    temporary.replace(path)


def files_in(folder: Path, suffix: str) -> list[Path]:
    """Return the files with this suffix, sorted by name. A missing folder has none."""
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if name.endswith(suffix)]
    except (FileNotFoundError, NotADirectoryError):
        return []


def seconds_since_written(path: Path) -> float:
    """Return the age of a file, or infinity if there is none.

    A time in the future counts as that old, so setting the clock back does not make a file look fresh.
    """
    try:
        return abs(time.time() - path.stat().st_mtime)
    except OSError:
        return float("inf")


def keep_newest(files: list[Path], count: int) -> None:
    """Delete all but the `count` files whose times are nearest to now.

    Nearest is not always latest: after the clock is set back, a new file must not look the oldest.
    """
    now = time.time_ns()
    # Another process may be pruning the same folder.
    with contextlib.suppress(FileNotFoundError):
        for file in sorted(files, key=lambda file: -abs(now - file.stat().st_mtime_ns))[:-count]:
            file.unlink()


def remove_files_mentioning(files: list[Path], mention: str) -> None:
    """Delete those of the files that contain this text."""
    for file in files:
        with contextlib.suppress(FileNotFoundError):
            if mention.encode() in file.read_bytes():
                file.unlink()
