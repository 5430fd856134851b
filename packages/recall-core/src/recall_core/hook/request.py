"""One call of `recall-hook`, and forwarding it to a resident process that has everything imported already.

Most calls run no more than this module, so it imports only what is built into Python.

Callers queue for a resident. It greets each in turn, and only then does the caller send the payload. If no
greeting comes in time, the resident has received nothing, and the caller does the work itself. If the
resident dies during the call, the caller repeats the work under the same `id`. Journal entries are named
after that id, and the worker applies each name once.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import sys
import time

from recall_core.base import home_path, system
from recall_core.base.interpreter import PLUGIN_PATH_VARIABLE
from recall_core.base.limits import MAX_PAYLOAD_BYTES

EXIT_AFTER_SECONDS = 1.7
#: A resident that has not greeted the caller by then is busy.
GREETING_SECONDS = 0.05
#: A caller leaves a queue that has not moved for this long.
STALLED_SECONDS = 0.3
#: It leaves even a moving queue after this long, while there is still time to do the work itself.
QUEUE_SECONDS = 0.9
SENDING_SECONDS = 0.5
#: A payload that is too long is read for no longer than this, so that there is time to say why it is skipped.
DRAINING_SECONDS = 0.8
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
            until = time.monotonic() + DRAINING_SECONDS
            self._payload = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
            while time.monotonic() < until and sys.stdin.buffer.read(1 << 20):
                pass  # Read the rest, or the host would see a broken pipe.
        return self._payload

    def forward_to_resident(self) -> int | None:
        """Have a resident answer this call. Return the exit code, or None if no resident answered."""
        if not self.arguments or any(word.startswith("-") for word in self.arguments):
            return None
        if sys.platform == "win32" or not (names := _resident_sockets()):
            return None
        started = time.monotonic()
        # Stdin may never be closed.
        _signal.signal(_signal.SIGALRM, lambda *_: system.exit_at_once(self.give_up()))
        _signal.setitimer(_signal.ITIMER_REAL, EXIT_AFTER_SECONDS)
        payload = self.payload()
        _signal.setitimer(_signal.ITIMER_REAL, 0)
        try:
            if connection := _wait_for_turn(names, started + QUEUE_SECONDS):
                connection.settimeout(SENDING_SECONDS)
                call = (self.id, self.arguments, system.getcwd(), system.variables(), payload)
                send(connection, (*call, _seconds_lost_since(started), system.getpid()))
                exit_code = _relay_reply(connection, started + EXIT_AFTER_SECONDS)
                # If the reply is late, the resident will still finish the call, so do not repeat the work.
                return self.give_up() if exit_code is None else exit_code
        except (OSError, EOFError):
            pass
        self.seconds_lost = _seconds_lost_since(started)
        return None

    def give_up(self) -> int:
        """Record that the host goes on without an answer, and return the exit code that lets it."""
        from recall_core.base.outages import record_missed_call

        if self.arguments:
            record_missed_call(self.arguments[0])
        return 0


def new_id() -> str:
    """Return a unique id. Ids sort by time."""
    return f"{time.time_ns():020d}-{system.urandom(8).hex()}"


def sockets_folder() -> str:
    """Return the folder in which residents listen."""
    return f"{home_path.recall_home(system.variables())}/state/hooks"


def fingerprint() -> str:
    """Return the prefix of the socket names of residents that run the same code as this process."""
    installation = (
        __file__,
        sys.executable.rpartition("/")[0],  # Under -S, `sys.prefix` is not the virtual environment's.
        sys.version,
        system.variables().get(PLUGIN_PATH_VARIABLE),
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
    connection, here = _socket.socket(_socket.AF_UNIX), system.getcwd()
    connection.settimeout(GREETING_SECONDS)
    system.chdir(sockets_folder())  # A socket's path may be only about 100 bytes long, so use a relative one.
    try:
        connection.connect(name)
    finally:
        system.chdir(here)
    return connection


def _resident_sockets() -> list[str]:
    """Return the socket names of the residents to try, in order."""
    try:
        prefix = fingerprint()
        names = [name for name in system.listdir(sockets_folder()) if name.startswith(prefix)]
    except OSError:
        return []
    first = system.getpid() % len(names) if names else 0  # This spreads parallel calls among them.
    return (names[first:] + names[:first])[:RESIDENTS_TRIED]


def _seconds_lost_since(started: float) -> float:
    """Return the time to take off the call's deadline. Some is always left, even after a resident's death."""
    return min(time.monotonic() - started, QUEUE_SECONDS)


def _wait_for_turn(names: list[str], until: float) -> _socket.socket | None:
    """Queue for these residents, and return the connection to the first that is free, if one is in time.

    On a busy machine, waiting costs far less than importing Recall, which would slow the other callers too.
    """
    queued: list[_socket.socket] = []
    try:
        for name in names:
            try:
                queued.append(connect(name))
                if queued[-1].recv(1) == GREETING:
                    return queued.pop()
            except OSError:  # It is busy, or has ended.
                continue
        return _first_to_greet(queued, names, until)
    finally:
        for other in queued:  # A resident that greeted one of these would wait for its payload.
            other.close()


def _first_to_greet(queued: list[_socket.socket], names: list[str], until: float) -> _socket.socket | None:
    """Wait for as long as the queues move. Take the connection that is greeted out of `queued`."""
    import select  # Most callers are greeted at once.

    while queued and (seconds_left := until - time.monotonic()) > 0:
        progress = _times_of_last_turns(names)
        ready = select.select(queued, [], [], min(seconds_left, STALLED_SECONDS))[0]
        if not ready and _times_of_last_turns(names) == progress:
            break
        if ready:
            queued.remove(connection := ready[0])
            if _is_greeted(connection):
                return connection
    return None


def _is_greeted(connection: _socket.socket) -> bool:
    try:
        return connection.recv(1) == GREETING
    except OSError:  # The resident has ended.
        return False


def _times_of_last_turns(names: list[str]) -> list[int]:
    """Return when each resident last took a call, which it shows by touching its socket."""
    with system.scandir(sockets_folder()) as entries:
        return [entry.stat().st_mtime_ns for entry in entries if entry.name in names]


def _relay_reply(connection: _socket.socket, until: float) -> int | None:
    """Copy the resident's reply to this process's streams. Return its exit code, or None if it is late."""
    connection.settimeout(max(until - time.monotonic(), GREETING_SECONDS))
    try:
        reply = receive(connection)
    except TimeoutError:
        return None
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
