"""The resident: a child of the MCP server that answers hooks, so that they need not import Recall.

It answers one call at a time, in the caller's folder and with the caller's variables. A thread of the server
could do neither, nor interrupt a plugin. The server holds the other end of its stdin, which closes when the
server ends.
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

#: A call's id, arguments, folder, environment and payload, the seconds that it has waited, and its process.
Request = tuple[str, list[str], str, dict[str, str], bytes, float, int]


def serve() -> None:
    """Answer calls until the server ends, or until the installed packages differ from those loaded."""
    with supervised():
        plugins = Recall().plugins.load_all()
    loaded = snapshot.installation(plugins)
    with _listening() as (listener, path):
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            with listener.accept()[0] as connection:
                if snapshot.installation(plugins) != loaded:
                    return
                with contextlib.suppress(OSError):
                    os.utime(path)  # This tells the callers in the queue that it moves.
                with contextlib.suppress(OSError, EOFError):
                    _answer_call(connection)


@contextlib.contextmanager
def _listening() -> Iterator[tuple[socket.socket, Path]]:
    if sys.platform == "win32":
        raise OSError("There are no Unix sockets here.")
    folder = Path(request.sockets_folder())
    name = f"{request.fingerprint()}{os.urandom(4).hex()}"
    make_private_folder(folder)
    folder.chmod(0o700)
    _remove_dead_sockets(folder)
    with socket.socket(socket.AF_UNIX) as listener:
        with contextlib.chdir(folder):
            listener.bind(f".{name}")
            listener.listen()
            # The socket is hidden until it listens, or another resident would remove it as dead.
            os.rename(f".{name}", name)
        try:
            yield listener, folder / name
        finally:
            (folder / name).unlink(missing_ok=True)


def _remove_dead_sockets(folder: Path) -> None:
    """Remove the sockets that killed residents have left."""
    for name in (name for name in os.listdir(folder) if not name.startswith(".")):
        try:
            request.connect(name).close()
        except ConnectionRefusedError:
            (folder / name).unlink(missing_ok=True)
        except OSError:
            continue


def _answer_call(connection: socket.socket) -> None:
    connection.settimeout(REQUEST_SECONDS)
    connection.sendall(request.GREETING)
    call_id, arguments, folder, environ, payload, waited, caller = cast(Request, request.receive(connection))
    runtime = arguments[0]
    wiring = arguments[1] if len(arguments) > 1 else ""
    deadline, sent = Deadline(waited), []

    def send(response: Response) -> None:
        sent.append(response)
        streams = (text.encode(errors="replace") for text in (response.stdout, response.stderr))
        try:
            request.send(connection, (*streams, response.exit_code))
        except OSError:  # The caller has stopped waiting.
            deadline.is_missed = True

    def release_host() -> None:
        # Hold the lock until the call is finished, so that `recall flush` waits for its journal entry.
        if (held := wake.hold_busy_lock(handler.home)) is not None:
            stack.callback(os.close, held)
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_WR)

    with contextlib.ExitStack() as stack:
        stack.callback(deadline.stop_interrupting)
        stack.enter_context(_as_the_caller(folder, environ))
        if not is_nested():
            handler = Handler(runtime, wiring, caller=caller)
            handler.handle(call_id, lambda: parse(payload), send, deadline, release_host)
    if not sent:
        send(Response())


@contextlib.contextmanager
def _as_the_caller(folder: str, environ: Mapping[str, str]) -> Iterator[None]:
    """Run the block with the caller's folder and variables, and exit if it gets stuck."""
    for name in os.environ.keys() - environ.keys():
        del os.environ[name]
    os.environ.update(environ.items() - os.environ.items())
    if sys.platform != "win32":
        time.tzset()
    os.chdir(folder)
    # This ends even a process that is stuck holding the interpreter's lock. The server then starts another.
    faulthandler.dump_traceback_later(BACKGROUND_SECONDS, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        os.chdir(_ROOT)  # Do not keep the user's repository in use.


if __name__ == "__main__":
    os.chdir(_ROOT)
    serve()
