"""Backups of the files that setup changes, and what is needed to put each back exactly."""

import contextlib
import json
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from recall_core.base.home import Home, files_in, keep_newest, write_atomically
from recall_core.base.text import checksum

KEPT_BACKUPS = 5


class Receipt:
    """The backups of one file, and what setup did to it."""

    def __init__(self, home: Home, path: Path) -> None:
        self._folder = home.backups / "config" / f"{path.name.lstrip('.')}-{checksum(str(path))}"
        self._record = self._folder / "receipt.json"
        try:
            recorded = json.loads(self._record.read_bytes())
        except (OSError, ValueError):
            recorded = {}
        self._originals: list[str] = recorded.get("originals", [])
        #: Folders that setup made for the file.
        self.folders = [Path(folder) for folder in recorded.get("folders", [])]

    def originals(self) -> Iterator[bytes]:
        """Yield the file as each setup found it, the latest first."""
        for name in self._originals:
            with contextlib.suppress(OSError):
                yield (self._folder / name).read_bytes()

    def back_up(self, content: bytes) -> Path:
        backup = self._folder / f"{time.time_ns()}.bak"
        write_atomically(backup, content, durable=True)
        keep_newest(files_in(self._folder, ".bak"), KEPT_BACKUPS)
        return backup

    def record_setup(self, backup: Path | None, new_folders: Sequence[Path]) -> None:
        folders = sorted({str(folder) for folder in (*self.folders, *new_folders)})
        originals = [backup.name, *self._originals][:KEPT_BACKUPS] if backup else []
        write_atomically(self._record, json.dumps({"originals": originals, "folders": folders}).encode())
