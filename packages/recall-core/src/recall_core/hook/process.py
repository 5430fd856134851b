"""The hook process: its arguments and its streams."""

import os
import sys
from collections.abc import Sequence
from typing import BinaryIO

from recall_core.hook.deadline import ProcessDeadline
from recall_core.hook.handling import MAX_PAYLOAD_BYTES, Handler, parse
from recall_core.payload import Payload
from recall_core.runtime import Response
from recall_core.settings import RECURSION_GUARDS

USAGE = "Usage: recall-hook RUNTIME [WIRING | --lines]\nA host runs this; `recall setup` wires it.\n"


def run(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0].startswith("-"):
        os.write(2, USAGE.encode())
        return 0
    runtime, option, *_ = *arguments, ""
    if any(map(os.environ.get, RECURSION_GUARDS)):
        if option != "--lines":
            _discard_input()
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
    return handler.handle(_read, send, ProcessDeadline(handler.home, (stdout, stderr), handler.report))


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep the real streams for the reply: one stray `print` in a plugin would make the host drop it."""
    stdout, stderr = os.fdopen(os.dup(1), "wb"), os.fdopen(os.dup(2), "wb")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    return stdout, stderr


def _read() -> Payload:
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        _discard_input()
    return parse(data)


def _discard_input() -> None:
    while sys.stdin.buffer.read(1 << 20):
        pass  # or the host would see a broken pipe
