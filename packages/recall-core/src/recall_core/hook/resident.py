"""The process that answers hooks for as long as its MCP server runs, which holds the other end of its stdin.

It takes one call at a time, and for that time takes on the caller's folder and variables. It is not a thread
of the server, where it could do neither, nor interrupt a plugin.
"""

import contextlib
import faulthandler
import os
import select
import socket
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import cast

from recall_core.app import Recall
from recall_core.base.home import make_private_folder
from recall_core.base.payload import parse
from recall_core.base.runtime import Response
from recall_core.hook import request
from recall_core.hook.deadline import BACKGROUND_SECONDS, Deadline
from recall_core.hook.handler import Handler, is_nested
from recall_core.journal import wake
from recall_core.plugin import snapshot
from recall_core.plugin.watchdog import supervised

REQUEST_SECONDS = 1
_ROOT = os.path.abspath(os.sep)

Request = tuple[str, list[str], str, dict[str, str], bytes]


def serve() -> None:
    """Returns when the server has gone, or when what is installed is no longer what is loaded."""
    with supervised():
        plugins = Recall().plugins.load_all()
    loaded = snapshot.installation(plugins)
    with _listening() as listener:
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            with listener.accept()[0] as line:
                if snapshot.installation(plugins) != loaded:
                    return
                with contextlib.suppress(OSError, EOFError):
                    _take_call(line)


@contextlib.contextmanager
def _listening() -> Iterator[socket.socket]:
    if sys.platform == "win32":
        raise OSError("There are no Unix sockets here.")
    folder = Path(request.sockets_folder())
    name = f"{request.fingerprint()}{os.urandom(4).hex()}"
    make_private_folder(folder)
    folder.chmod(0o700)
    _sweep(folder)
    with socket.socket(socket.AF_UNIX) as listener:
        with contextlib.chdir(folder):
            listener.bind(f".{name}")
            listener.listen()
            os.rename(f".{name}", name)  # only now, or another would take it for a dead one's
        try:
            yield listener
        finally:
            (folder / name).unlink(missing_ok=True)


def _sweep(folder: Path) -> None:
    """Remove the sockets that killed residents have left."""
    for name in (name for name in os.listdir(folder) if not name.startswith(".")):
        try:
            request.connected(name).close()
        except ConnectionRefusedError:
            (folder / name).unlink(missing_ok=True)
        except OSError:
            continue


def _take_call(line: socket.socket) -> None:
    line.settimeout(REQUEST_SECONDS)
    line.sendall(request.GREETING)
    call_id, (runtime, wiring, *_), folder, environ, payload = _request_from(line)
    deadline, sent = Deadline(), []

    def send(response: Response) -> None:
        sent.append(response)
        streams = (text.encode(errors="replace") for text in (response.stdout, response.stderr))
        try:
            request.send(line, (*streams, response.exit_code))
        except OSError:  # it has stopped waiting
            deadline.is_missed = True

    def release_host() -> None:
        if (held := wake.hold_busy_lock(handler.home)) is not None:  # `recall flush` waits for the rest
            stack.callback(os.close, held)
        with contextlib.suppress(OSError):
            line.shutdown(socket.SHUT_WR)

    with contextlib.ExitStack() as stack:
        stack.callback(deadline.stop_interrupting)
        stack.enter_context(_as_the_caller(folder, environ))
        if not is_nested():
            handler = Handler(runtime, wiring)
            handler.handle(call_id, lambda: parse(payload), send, deadline, release_host)
    if not sent:
        send(Response())


def _request_from(line: socket.socket) -> Request:
    call_id, arguments, *rest = cast(Request, request.receive(line))
    return cast(Request, (call_id, [*arguments, ""], *rest))


@contextlib.contextmanager
def _as_the_caller(folder: str, environ: Mapping[str, str]) -> Iterator[None]:
    for name in os.environ.keys() - environ.keys():
        del os.environ[name]
    os.environ.update(environ.items() - os.environ.items())
    if sys.platform != "win32":
        time.tzset()
    os.chdir(folder)
    # Ends even a process that is stuck with the interpreter's lock held. The server then starts another.
    faulthandler.dump_traceback_later(BACKGROUND_SECONDS, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        os.chdir(_ROOT)  # do not keep the user's repository busy


if __name__ == "__main__":
    os.chdir(_ROOT)
    serve()
