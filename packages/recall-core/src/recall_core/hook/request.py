"""One call of `recall-hook`, and forwarding it to a resident process that has everything imported already.

Most calls run no more than this module, so it imports only what is built into Python.

A resident greets a caller when it is free, and only then does the caller send the payload. If no greeting
comes in time, the resident has received nothing, and the caller does the work itself. If the resident dies
during the call, the caller repeats the work under the same `id`. Journal entries are named after that id, and
the worker applies each name once.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import os
import sys
import time

from recall_core.base import home_path
from recall_core.base.interpreter import PLUGIN_PATH_VARIABLE
from recall_core.base.limits import MAX_PAYLOAD_BYTES

EXIT_AFTER_SECONDS = 1.7
GREETING_SECONDS = 0.05
SENDING_SECONDS = 0.5
RESIDENTS_TRIED = 2
GREETING = b"."
_SIZE_BYTES = 4
_LARGE_PRIME = 3_999_999_979


class HookRequest:
    """The arguments and the payload of this process's hook call."""

    def __init__(self, arguments: list[str]) -> None:
        self.arguments = arguments
        self.id = new_id()
        #: Time spent waiting for residents that did not answer.
        self.seconds_lost = 0.0
        self._payload: bytes | None = None

    def payload(self) -> bytes:
        """Read stdin, once. At most one byte beyond the limit is kept, which shows that it was too long."""
        if self._payload is None:
            self._payload = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
            while sys.stdin.buffer.read(1 << 20):
                pass  # Read the rest, or the host would see a broken pipe.
        return self._payload

    def forward_to_resident(self) -> int | None:
        """Have a resident answer this call. Return the exit code, or None if no resident answered."""
        if not self.arguments or any(word.startswith("-") for word in self.arguments):
            return None
        if sys.platform == "win32" or not (names := _resident_sockets()):
            return None
        started = time.monotonic()
        _signal.signal(_signal.SIGALRM, lambda *_: os._exit(0))  # The host may never close stdin.
        _signal.setitimer(_signal.ITIMER_REAL, EXIT_AFTER_SECONDS)
        payload = self.payload()
        _signal.setitimer(_signal.ITIMER_REAL, 0)
        try:
            for name in names:
                if connection := _connect_if_free(name):
                    connection.settimeout(SENDING_SECONDS)
                    send(connection, (self.id, self.arguments, os.getcwd(), dict(os.environ), payload))
                    return _relay_reply(connection, started + EXIT_AFTER_SECONDS)
        except (OSError, EOFError):
            pass
        self.seconds_lost = min(time.monotonic() - started, SENDING_SECONDS)
        return None


def new_id() -> str:
    """Return a unique id. Ids sort by time."""
    return f"{time.time_ns():020d}-{os.urandom(8).hex()}"


def sockets_folder() -> str:
    """Return the folder in which residents listen."""
    return os.path.join(home_path.recall_home(os.environ), "state", "hooks")


def fingerprint() -> str:
    """Return the prefix of the socket names of residents that run the same code as this process."""
    installation = (
        __file__,
        os.path.dirname(sys.executable),  # Under -S, `sys.prefix` is not the virtual environment's.
        sys.version,
        os.environ.get(PLUGIN_PATH_VARIABLE),
        sys.getfilesystemencoding(),
    )
    # A remainder serves as the hash, since zlib is slow to load.
    return f"{int.from_bytes(ascii(installation).encode()) % _LARGE_PRIME:08x}-"


def send(connection: _socket.socket, value: object) -> None:
    """Send one value, preceded by its size."""
    data = marshal.dumps(value)  # type: ignore[arg-type]
    connection.sendall(len(data).to_bytes(_SIZE_BYTES) + data)


def receive(connection: _socket.socket) -> object:
    """Receive one value that `send` sent. Raises `EOFError` if the other end has gone."""
    size = int.from_bytes(_receive_exactly(connection, _SIZE_BYTES))
    return marshal.loads(_receive_exactly(connection, size))


def connect(name: str) -> _socket.socket:
    """Connect to the resident whose socket has this name. Raises `OSError` if that fails."""
    if sys.platform == "win32":
        raise OSError("There are no Unix sockets here.")
    connection, here = _socket.socket(_socket.AF_UNIX), os.getcwd()
    connection.settimeout(GREETING_SECONDS)
    os.chdir(sockets_folder())  # A socket's path may be only about 100 bytes long, so use a relative one.
    try:
        connection.connect(name)
    finally:
        os.chdir(here)
    return connection


def _resident_sockets() -> list[str]:
    """Return the socket names of the residents to try, in order."""
    try:
        prefix = fingerprint()
        names = [name for name in os.listdir(sockets_folder()) if name.startswith(prefix)]
    except OSError:
        return []
    first = os.getpid() % len(names) if names else 0  # This spreads parallel calls among them.
    return (names[first:] + names[:first])[:RESIDENTS_TRIED]


def _connect_if_free(name: str) -> _socket.socket | None:
    try:
        connection = connect(name)
        return connection if connection.recv(1) == GREETING else None
    except OSError:
        return None


def _relay_reply(connection: _socket.socket, until: float) -> int:
    """Copy the resident's reply to this process's streams, and return its exit code."""
    connection.settimeout(max(until - time.monotonic(), GREETING_SECONDS))
    try:
        reply = receive(connection)
    except TimeoutError:  # The resident has the event and will finish it, so do not repeat the work.
        return 0
    assert isinstance(reply, tuple)
    stdout, stderr, exit_code = reply
    try:
        for stream, data in ((sys.stdout, stdout), (sys.stderr, stderr)):
            stream.buffer.write(data)
            stream.flush()
        connection.settimeout(max(until - time.monotonic(), GREETING_SECONDS))
        # The resident hangs up once it has saved the state that the host's next hook may depend on.
        connection.recv(1)
    except OSError:
        pass
    return int(exit_code)


def _receive_exactly(connection: _socket.socket, size: int) -> bytes:
    chunks = []
    while size:
        if not (chunk := connection.recv(min(size, 1 << 18))):
            raise EOFError
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)
