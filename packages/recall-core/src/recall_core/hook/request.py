"""One call of `recall-hook`, and handing it to a resident process that has everything imported already.

This is all that most calls run, so it imports only what is built into Python.

A resident greets a caller when it is free, and only then is the payload sent. So one that was too slow to
greet has heard nothing, and the caller can do the work itself. If it dies later on, the caller does so too,
under the same `id`: journal entries are named after it, and the worker applies each name once.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import os
import sys
import time

from recall_core.base import home_path
from recall_core.base.limits import MAX_PAYLOAD_BYTES

EXIT_AFTER_SECONDS = 1.7
GREETING_SECONDS = 0.05
SENDING_SECONDS = 0.5
RESIDENTS_TRIED = 2
GREETING = b"."
_SIZE_BYTES = 4
_LARGE_PRIME = 3_999_999_979


class HookRequest:
    def __init__(self, arguments: list[str]) -> None:
        self.arguments = arguments
        self.id = new_id()
        #: Time that went on residents that did not answer.
        self.seconds_lost = 0.0
        self._payload: bytes | None = None

    def payload(self) -> bytes:
        """One byte more than the limit shows that it was passed."""
        if self._payload is None:
            self._payload = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
            while sys.stdin.buffer.read(1 << 20):
                pass  # or the host would see a broken pipe
        return self._payload

    def ask_a_resident(self) -> int | None:
        """The exit code, or None if none has answered."""
        if not self.arguments or any(word.startswith("-") for word in self.arguments):
            return None
        if sys.platform == "win32" or not (names := _residents()):
            return None
        started = time.monotonic()
        _signal.signal(_signal.SIGALRM, lambda *_: os._exit(0))  # the host may never close stdin
        _signal.setitimer(_signal.ITIMER_REAL, EXIT_AFTER_SECONDS)
        payload = self.payload()
        _signal.setitimer(_signal.ITIMER_REAL, 0)
        try:
            if line := next(filter(None, map(_greeted_by, names)), None):
                line.settimeout(SENDING_SECONDS)
                send(line, (self.id, self.arguments, os.getcwd(), dict(os.environ), payload))
                return _pass_on_reply(line, started + EXIT_AFTER_SECONDS)
        except (OSError, EOFError):
            pass
        self.seconds_lost = min(time.monotonic() - started, SENDING_SECONDS)
        return None


def new_id() -> str:
    """Ids sort by time."""
    return f"{time.time_ns():020d}-{os.urandom(8).hex()}"


def sockets_folder() -> str:
    return os.path.join(home_path.of_home(os.environ), "state", "hooks")


def fingerprint() -> str:
    """Starts the name of each socket whose resident runs the code that this process would."""
    same = (__file__, sys.prefix, sys.version, os.environ.get("PYTHONPATH"), sys.getfilesystemencoding())
    return f"{int.from_bytes(ascii(same).encode()) % _LARGE_PRIME:08x}-"  # zlib is slow to load


def send(line: _socket.socket, value: object) -> None:
    data = marshal.dumps(value)  # type: ignore[arg-type]
    line.sendall(len(data).to_bytes(_SIZE_BYTES) + data)


def receive(line: _socket.socket) -> object:
    """Raises `EOFError` if the other end has gone."""
    return marshal.loads(_exactly(line, int.from_bytes(_exactly(line, _SIZE_BYTES))))


def connected(name: str) -> _socket.socket:
    """From inside its folder, since a socket's whole path may be only about 100 bytes long."""
    if sys.platform == "win32":
        raise OSError("There are no Unix sockets here.")
    line, here = _socket.socket(_socket.AF_UNIX), os.getcwd()
    line.settimeout(GREETING_SECONDS)
    os.chdir(sockets_folder())
    try:
        line.connect(name)
    finally:
        os.chdir(here)
    return line


def _residents() -> list[str]:
    try:
        own = fingerprint()
        names = [name for name in os.listdir(sockets_folder()) if name.startswith(own)]
    except OSError:
        return []
    first = os.getpid() % len(names) if names else 0  # spreads parallel calls among them
    return (names[first:] + names[:first])[:RESIDENTS_TRIED]


def _greeted_by(name: str) -> _socket.socket | None:
    try:
        line = connected(name)
        return line if line.recv(1) == GREETING else None
    except OSError:
        return None


def _pass_on_reply(line: _socket.socket, until: float) -> int:
    line.settimeout(max(until - time.monotonic(), GREETING_SECONDS))
    try:
        reply = receive(line)
    except TimeoutError:  # it has the event, and goes on with it
        return 0
    assert isinstance(reply, tuple)
    stdout, stderr, exit_code = reply
    try:
        for stream, data in ((sys.stdout, stdout), (sys.stderr, stderr)):
            stream.buffer.write(data)
            stream.flush()
        line.settimeout(max(until - time.monotonic(), GREETING_SECONDS))
        line.recv(1)  # it hangs up when it has noted what the host's next hook may depend on
    except OSError:
        pass
    return int(exit_code)


def _exactly(line: _socket.socket, size: int) -> bytes:
    chunks = []
    while size:
        if not (chunk := line.recv(min(size, 1 << 18))):
            raise EOFError
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)
