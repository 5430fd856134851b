"""Recording that Recall was off, so that a later hook and `recall doctor` can tell the user.

A hook that has run out of time calls this, so it imports nothing that is not loaded already. Each subject has
a file, with a line for each outage that the user has yet to hear of. `journal.outage_reports` reads them.
Nothing here raises.
"""

import os
import sys

from recall_core.base import home_path

UNTOLD, TOLD = ".untold", ".told"
MISSED_CALLS = "missed calls"
_MAX_FILE_BYTES = 1 << 16
_LARGE_PRIME = 3_999_999_979


def record_missed_call(runtime: str) -> None:
    """Record that the host with this name went on without the hook's answer."""
    record(home_path.recall_home(os.environ), MISSED_CALLS, runtime)


def record(home: str | os.PathLike[str], subject: str, message: str) -> bool:
    """Record an outage, and return False if nowhere can be written. `message` is not redacted."""
    line = " ".join(message.split()).encode(errors="replace") + b"\n"
    for folder in folders(home):
        try:
            if make(folder):
                _append(os.path.join(folder, subject + UNTOLD), line)
                return True
        except OSError:
            continue
    return False


def folders(home: str | os.PathLike[str]) -> tuple[str, str]:
    """Return the folder for a home's outages, and a temporary one for when the home cannot be written."""
    home = os.path.normpath(home)
    temporary = os.environ.get("TEMP" if sys.platform == "win32" else "TMPDIR", "")
    name = f"recall-outages-{int.from_bytes(os.fsencode(home)) % _LARGE_PRIME:08x}"
    fallback = os.path.join(temporary if os.path.isabs(temporary) else "/tmp", name)
    return os.path.join(home, "outages"), fallback


def make(folder: str) -> bool:
    """Create one of the `folders` if it is missing, and return whether it can be trusted."""
    try:
        os.makedirs(os.path.dirname(folder), 0o700, exist_ok=True)
        os.makedirs(folder, 0o700, exist_ok=True)
    except OSError:
        return False
    return is_ours(folder)


def is_ours(folder: str) -> bool:
    """True if the folder exists and belongs to this user. In a shared place, another may have made it."""
    try:
        owner = os.lstat(folder).st_uid
    except OSError:
        return False
    return sys.platform == "win32" or owner == os.getuid()


def _append(path: str, line: bytes) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab", buffering=0) as file:
        if file.tell() < _MAX_FILE_BYTES:
            file.write(line)
        else:
            os.utime(path)
