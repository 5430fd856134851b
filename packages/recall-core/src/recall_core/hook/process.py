"""Handling a hook call in the process that the host started, when no resident has answered it."""

import os
import sys
from typing import BinaryIO

from recall_core.base.payload import parse
from recall_core.base.runtime import Response
from recall_core.hook.deadline import ProcessDeadline
from recall_core.hook.handler import Handler, is_nested
from recall_core.hook.request import HookRequest

USAGE = "Usage: recall-hook RUNTIME [WIRING | --lines]\nA host runs this; `recall setup` wires it.\n"


def run(request: HookRequest) -> int:
    """Read the payload from stdin, write the reply to stdout and stderr, and return the exit code."""
    arguments = request.arguments
    if not arguments or arguments[0].startswith("-"):
        os.write(2, USAGE.encode())
        return 0
    runtime = arguments[0]
    option = arguments[1] if len(arguments) > 1 else ""
    if is_nested():
        if option != "--lines":
            request.payload()  # Read it, or the host would see a broken pipe.
        return 0
    stdout, stderr = _take_streams()
    if option == "--lines":
        from recall_core.hook.lines import LineServer

        LineServer(Handler(runtime), sys.stdin.buffer, stdout).serve()
        return 0

    def send(response: Response) -> None:
        for stream, text in ((stdout, response.stdout), (stderr, response.stderr)):
            if text:
                stream.write(text.encode(errors="replace"))
                stream.flush()

    handler = Handler(runtime, wiring=option)
    deadline = ProcessDeadline(handler.home, (stdout, stderr), handler.report, request.seconds_lost, runtime)
    return handler.handle(request.id, lambda: parse(request.payload()), send, deadline)


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Return the real stdout and stderr, and discard whatever else is printed from now on.

    One stray `print` in a plugin would make the host drop the reply.
    """
    stdout, stderr = os.fdopen(os.dup(1), "wb"), os.fdopen(os.dup(2), "wb")
    devnull = os.open(os.devnull, os.O_WRONLY)
    os.dup2(devnull, 1)
    os.dup2(devnull, 2)
    return stdout, stderr
