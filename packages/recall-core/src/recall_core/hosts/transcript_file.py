"""A session as JSON Lines: the host's own file, or the rows that its adapter supplies, kept in memory."""

from __future__ import annotations

import contextlib
import io
import json
import os
import stat
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from recall_core.base.public import public
from recall_core.base.runtime import Runtime

BUFFER_BYTES = 1 << 18
#: This much at each end of what has been read is compared, to notice that a file was rewritten.
SAMPLE_BYTES = 64 << 10


class Status(NamedTuple):
    """It is the same for as long as a transcript has not changed."""

    size: int
    #: In nanoseconds.
    modified: int
    inode: int = 0

    @property
    def seconds(self) -> float:
        return self.modified / 1e9


@public("__init__", "status_of", "status", "lines", "is_supplied", "sample", "close")
class TranscriptFile:
    """An open transcript. Opening raises `OSError` if it is missing or cannot be read, whatever the cause."""

    def __init__(self, runtime: Runtime, path: str) -> None:
        #: From before the rows were read, so that a change in between is noticed the next time.
        self.status = self.status_of(runtime, path)
        with _as_os_error(path):
            rows = runtime.transcript_rows(path)
            #: The adapter supplied the rows, so any of them may have changed since an earlier reading.
            self.is_supplied = rows is not None
            self.lines: BinaryIO
            if rows is None:
                self.lines = open(path, "rb", buffering=BUFFER_BYTES)  # noqa: SIM115 - see `close`
            else:
                self.lines = io.BytesIO()
                self.lines.writelines(f"{json.dumps(row, separators=(',', ':'))}\n".encode() for row in rows)
                self.lines.seek(0)

    @staticmethod
    def status_of(runtime: Runtime, path: str) -> Status:
        """Return a transcript's size and time without reading it, or raise `OSError`."""
        with _as_os_error(path):
            if version := runtime.transcript_version(path):
                seconds, size = version
                return Status(int(size), int(seconds * 1e9))
            found = os.stat(path)
        if not stat.S_ISREG(found.st_mode):  # opening a pipe would hang
            raise FileNotFoundError(path)
        return Status(found.st_size, found.st_mtime_ns, found.st_ino)

    def sample(self, offset: int) -> int:
        """Return a checksum of the bytes before `offset`. Of a host's own file, only their two ends count."""
        length, total = offset if self.is_supplied else min(offset, SAMPLE_BYTES), 0
        for start in sorted({0, offset - length}):
            self.lines.seek(start)
            total = zlib.crc32(self.lines.read(length), total)
        return total

    def close(self) -> None:
        self.lines.close()


@contextlib.contextmanager
def _as_os_error(path: str) -> Iterator[None]:
    """An adapter's failure on one session must not cost the others."""
    try:
        yield
    except OSError:
        raise
    except Exception as error:
        raise OSError(f"{path} cannot be read ({type(error).__name__}).") from error
