"""An interactive host in a pseudo-terminal."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from contextlib import contextmanager

import pyte

from support.sandbox import eventually

ROWS, COLUMNS = 100, 200
# Keyboard and capability negotiation, which the emulator would misread.
NEGOTIATION = re.compile(
    rb"\x1b\[(?:[<>=][0-9;?]*[a-zA-Z]|\?[0-9;]*(?:[mnu]|\$p))|\x1b[P_].*?(?:\x1b\\|\x07)"
)


class Terminal:
    """Emulated, because hosts redraw only the letters that change."""

    def __init__(self, descriptor):
        self._descriptor, self._screen = descriptor, pyte.Screen(COLUMNS, ROWS)
        self._screen.write_process_input = self.press  # answers where the cursor is
        self._stream = pyte.ByteStream(self._screen)

    def shows(self, words):
        output, until = b"", time.monotonic() + 0.2
        while time.monotonic() < until and select.select([self._descriptor], [], [], 0.05)[0]:
            output += os.read(self._descriptor, 65536)
        self._stream.feed(NEGOTIATION.sub(b"", output))
        return words in self.text

    @property
    def text(self):
        rows = self._screen.buffer
        return " ".join(
            " ".join("".join(rows[y][x].data for x in range(COLUMNS)) for y in range(ROWS)).split()
        )

    def wait_for(self, words):
        try:
            eventually(lambda: self.shows(words), seconds=40)
        except AssertionError:
            raise AssertionError(f"{words!r} never showed in: {self.text}") from None

    def press(self, keys):
        os.write(self._descriptor, keys.encode())

    def type(self, line):
        self.press(line)
        self.wait_for(line)
        time.sleep(0.3)  # or the Enter is taken for part of a paste
        self.press("\r")


@contextmanager
def in_terminal(sandbox, argv, variables):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    terminal = Terminal(ours)
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environ = sandbox.env | variables | {"TERM": "xterm"}
    with subprocess.Popen(argv, cwd=sandbox.project, env=environ, start_new_session=True, **streams) as host:
        try:
            yield terminal
        finally:
            host.terminate()
            eventually(lambda: terminal.shows("") and host.poll() is not None)
            os.close(ours)
            os.close(theirs)
