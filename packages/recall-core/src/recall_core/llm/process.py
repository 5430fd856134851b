"""Running a model's program so that neither it nor its children can outlive the call."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent import futures
from pathlib import Path
from typing import IO, Any, TypeVar

from recall_core.base.errors import ModelError
from recall_core.base.public import public
from recall_core.base.records import Record

MAX_OUTPUT_BYTES = 1 << 20
POLL_SECONDS = 0.05

#: Ctrl-C reaches only the main thread, which sets this to end the calls that other threads are making.
interrupted = threading.Event()
Value = TypeVar("Value")

_TERMINAL_CODES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_SIGNED_OUT = re.compile(
    r"\b40[13]\b|unauthori[sz]ed|authenticat|not (?:logged|signed) in|\b(?:log|sign) ?in\b|no api key",
    re.IGNORECASE,
)


class TimedOutError(ModelError):
    """A call reached its time limit."""


@public("answer")
class Finished(Record):
    """What a program printed, without terminal codes."""

    exit_code: int
    stdout: str
    stderr: str

    def answer(self) -> str:
        """Return the output if the program succeeded. Otherwise raise `ModelError` with its last line."""
        if self.exit_code == 0:
            return self.stdout
        # Only the end: some programs begin by echoing the prompt, which must stay out of the ledger.
        lines = (self.stderr.strip() or self.stdout.strip()).splitlines()
        last = next((line for line in reversed(lines) if not line.startswith("{")), "")
        is_signed_out = any(_SIGNED_OUT.search(line) for line in lines[-8:] if not line.startswith("{"))
        raise ModelError(
            f"it exited with code {self.exit_code}: {last or 'no message'}", signed_out=is_signed_out
        )


def run_in_own_group(
    argv: Sequence[str], stdin: str, folder: Path, environ: Mapping[str, str], seconds: float
) -> Finished:
    # Files, not pipes: a child that keeps a pipe open, or never reads one, cannot hold up the call.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode())
        given.seek(0)
        with _process_group() as grouping:
            try:
                child = subprocess.Popen(
                    argv, stdin=given, stdout=out, stderr=err, cwd=folder, env=environ, **grouping
                )
            except OSError as error:
                raise ModelError(f"{argv[0]} could not be started: {error.strerror}") from None
            try:
                exit_code = _wait(child, seconds, (out, err))
            finally:
                _end(child)
        return Finished(exit_code=exit_code, stdout=_text_of(out), stderr=_text_of(err))


@contextlib.contextmanager
def scratch_folder() -> Iterator[str]:
    """Yield a private folder that is removed afterwards, even if this process is killed outright."""
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="recall-"))
        if sys.platform != "win32":
            # The pause lets the program that writes there die first.
            watch = ["/bin/sh", "-c", 'read _; command -p sleep 0.2; command -p rm -rf -- "$0"', folder]
            remover = stack.enter_context(subprocess.Popen(watch, stdin=subprocess.PIPE, process_group=0))
            stack.callback(remover.kill)
        yield folder


def run_in_thread(call: Callable[[], Value], seconds: float) -> Value:
    """Return what a blocking call returns, or abandon it at the time limit or at Ctrl-C."""
    result: futures.Future[Value] = futures.Future()

    def run() -> None:
        try:
            result.set_result(call())
        except Exception as error:  # noqa: BLE001 - it is raised again in the caller's thread
            result.set_exception(error)

    started = time.monotonic()
    threading.Thread(target=run, daemon=True).start()  # an executor's thread would hold up the exit
    while not futures.wait([result], POLL_SECONDS).done:
        _check_time(started, seconds)
    return result.result()


@contextlib.contextmanager
def _process_group() -> Iterator[dict[str, Any]]:
    """Yield the `Popen` options that put a child in a new process group.

    The group's leader kills it when our pipe closes, even if this process is killed outright.
    """
    if sys.platform == "win32":  # it has no such groups, and `_end` stands in
        yield {"creationflags": subprocess.CREATE_NO_WINDOW}
        return
    watch = ["/bin/sh", "-c", "read _; kill -s KILL 0"]
    with subprocess.Popen(watch, stdin=subprocess.PIPE, process_group=0) as leader:
        try:
            yield {"process_group": leader.pid}
        finally:
            os.killpg(leader.pid, signal.SIGKILL)


def _end(child: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32" and child.poll() is None:
        argv = ["taskkill", "/T", "/F", "/PID", str(child.pid)]
        with contextlib.suppress(OSError):
            subprocess.run(argv, capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW)
    child.kill()
    child.wait()


def _wait(child: subprocess.Popen[bytes], seconds: float, outputs: Sequence[IO[bytes]]) -> int:
    started = time.monotonic()
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return child.wait(POLL_SECONDS)
        _check_time(started, seconds)
        if any(os.fstat(output.fileno()).st_size > MAX_OUTPUT_BYTES for output in outputs):
            raise ModelError(f"it printed more than {MAX_OUTPUT_BYTES >> 20} MiB")


def _check_time(started: float, seconds: float) -> None:
    if interrupted.is_set():
        raise KeyboardInterrupt
    if time.monotonic() - started > seconds:
        raise TimedOutError(f"it gave no answer in {seconds:g} s")


def _text_of(output: IO[bytes]) -> str:
    output.seek(0)
    return _TERMINAL_CODES.sub("", output.read(MAX_OUTPUT_BYTES).decode(errors="replace"))
