"""The hook process: its arguments and its streams."""

import os
import sys
from typing import BinaryIO

from recall_core.base.payload import parse
from recall_core.base.runtime import Response
from recall_core.hook.deadline import ProcessDeadline
from recall_core.hook.handler import Handler, is_nested
from recall_core.hook.request import HookRequest

USAGE = "Usage: recall-hook RUNTIME [WIRING | --lines]\nA host runs this; `recall setup` wires it.\n"


def run(errand: HookRequest) -> int:
    arguments = errand.arguments
    if not arguments or arguments[0].startswith("-"):
        os.write(2, USAGE.encode())
        return 0
    runtime, option, *_ = *arguments, ""
    if is_nested():
        if option != "--lines":
            errand.payload()  # or the host would see a broken pipe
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
    deadline = ProcessDeadline(handler.home, (stdout, stderr), handler.report, errand.seconds_lost)
    return handler.handle(errand.id, lambda: parse(errand.payload()), send, deadline)


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep the real streams for the reply: one stray `print` in a plugin would make the host drop it."""
    stdout, stderr = os.fdopen(os.dup(1), "wb"), os.fdopen(os.dup(2), "wb")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    return stdout, stderr
