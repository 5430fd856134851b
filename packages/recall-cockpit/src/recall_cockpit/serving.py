"""Listening on the loopback address until the user presses Ctrl-C."""

import contextlib
import errno
import socket
import threading
import webbrowser

import uvicorn

from recall_cockpit.application import build
from recall_cockpit.checkup import Checkup
from recall_cockpit.gate import ADDRESS, Access
from recall_core import Recall, RecallError


def serve(recall: Recall, port: int, *, opens_browser: bool) -> None:
    recall.project()  # fail here, and not on every page, if the folder is gone
    with contextlib.suppress(KeyboardInterrupt), _listening(port) as listener:
        access = Access(listener.getsockname()[1])
        print(f"The cockpit is at {access.entrance}")
        print("Whoever has that address can change your memories. Ctrl-C stops it.", flush=True)
        with contextlib.closing(Checkup(recall)) as checkup:
            checkup.start()
            config = uvicorn.Config(
                build(recall, access, checkup),
                access_log=False,  # the first request holds the token
                log_level="error",
                server_header=False,
                proxy_headers=False,
                lifespan="off",
                ws="none",
            )
            if opens_browser:  # a browser in the terminal does not return until it is closed
                threading.Thread(target=webbrowser.open, args=(access.entrance,), daemon=True).start()
            uvicorn.Server(config).run(sockets=[listener])


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        problem = "is in use" if error.errno == errno.EADDRINUSE else "cannot be used"
        raise RecallError(f"Port {port} {problem}. Give another with --port, or leave that out.") from None
    # Connections inherit it. Without it, each page's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
