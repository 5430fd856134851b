"""Running ast-grep, in a process of its own.

Its parsers hold the interpreter's lock, so no deadline could interrupt them, and some texts make them abort.
In the hook's process either would cost every other guard its answer.

Starting it costs far more than a search, so one process serves guard after guard. It ends when this process
does, or after a minute without a request.
"""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from recall_core import RecallError

if TYPE_CHECKING:
    from recall_core import FileChange

#: A hook interrupts it much sooner.
MAX_SECONDS = 5
IDLE_SECONDS = 60

_SCRIPT = os.path.join(os.path.dirname(__file__), "searcher.py")
# Starts the line of an answer. Any other line is a warning or an error.
_ANSWER = b"answer "


def faults_of(patterns: Sequence[str], languages: Sequence[str]) -> list[str | None]:
    """Return why each pattern is valid in none of the languages, or None if it is valid in one."""
    return _searcher.ask({"task": "faults", "patterns": patterns, "languages": languages})


@lru_cache(maxsize=256)  # a listing asks more than once
def samples_of(pattern: str, languages: tuple[str, ...]) -> list[tuple[str, str]]:
    """Return each of the languages in which the pattern is valid, with a text that it matches there."""
    return _searcher.ask({"task": "samples", "patterns": [pattern], "languages": languages})


def gains_in(patterns: Sequence[str], files: Sequence[tuple[FileChange, str]]) -> list[list[int]]:
    """Return, for each pattern, how many matches each file gains when read in its language."""
    rows = [change.as_dict() | {"language": language} for change, language in files]
    return _searcher.ask({"task": "gains", "patterns": patterns, "files": rows})


def matches_in(patterns: Sequence[str], text: str, language: str) -> list[tuple[int, str]]:
    """Return the first line and the text of each match."""
    request = {"task": "matches", "patterns": patterns, "text": text, "language": language}
    return _searcher.ask(request) if text else []


class Searcher:
    """The process that runs `searcher.py`. It starts when it is first needed, and again if it has ended."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._last_used = 0.0
        self._lock = threading.Lock()  # a server's threads share it

    def ask(self, request: dict[str, Any]) -> list[Any]:
        """Return the answer to a request. Raises `RecallError` if the process dies or is too slow."""
        limits = {"path": sys.path, "seconds": MAX_SECONDS, "idle_seconds": IDLE_SECONDS}
        line = f"{json.dumps(request | limits, ensure_ascii=False)}\n".encode(errors="replace")
        with self._lock:
            try:
                return list(json.loads(_exchange(self._running(), line)))
            except BaseException:  # such as the hook's deadline. A late answer must not pass for the next.
                self.stop()
                raise

    def stop(self) -> None:
        """End the process, if there is one."""
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(OSError), process:
                process.kill()

    def _running(self) -> subprocess.Popen[bytes]:
        # One that has been idle for long could end just as it is asked.
        is_fresh = time.monotonic() - self._last_used < IDLE_SECONDS / 2
        if not (self._process and is_fresh and self._process.poll() is None):
            self.stop()
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", _SCRIPT],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=os.path.abspath(os.sep),  # so that it does not keep the user's repository in use
            )
        self._last_used = time.monotonic()
        return self._process


def _exchange(process: subprocess.Popen[bytes], request: bytes) -> bytes:
    """Send a request, and return the line that answers it."""
    assert process.stdin
    assert process.stdout
    timer, last_words = threading.Timer(MAX_SECONDS, process.kill), b""
    started = time.monotonic()
    try:
        timer.start()
        with contextlib.suppress(OSError):  # It has ended, and its output says why.
            process.stdin.write(request)
            process.stdin.flush()
        for line in process.stdout:
            if line.startswith(_ANSWER) and line.endswith(b"\n"):
                return line.removeprefix(_ANSWER)
            last_words = line.strip() or last_words
        status = process.wait()
    finally:
        timer.cancel()
    if time.monotonic() - started >= MAX_SECONDS:
        raise RecallError(f"ast-grep took over {MAX_SECONDS} s.")
    raise RecallError(f"ast-grep ended with status {status}. {last_words.decode(errors='replace')[-200:]}")


_searcher = Searcher()
atexit.register(_searcher.stop)
