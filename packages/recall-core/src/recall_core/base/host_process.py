"""Finding the process that ran a hook. On Linux it reads /proc, since psutil is slow to import."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Sequence

from recall_core.base.records import Record

_SHELLS = ("sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "cmd", "powershell", "pwsh")
_INTERPRETERS = ("node", "bun", "deno", "python")
_TERMINALS = ("/dev/pts/", "/dev/tty", "/dev/console")
_MOST_SHELLS = 4
_LSOF_SECONDS = 0.5


class HostProcess(Record):
    """The host's own process, which may show whether a person is at it."""

    #: Its command line, after the program, or after the script if an interpreter runs it.
    arguments: tuple[str, ...]
    #: Its stdin is a terminal. That is so for `host -p PROMPT` at a terminal too. On Windows it is False.
    reads_terminal: bool


def find_host(hook_id: int, names: Collection[str]) -> HostProcess | None:
    """Return the hook's nearest ancestor that is not a shell, if it has one of these names.

    The search goes no further: a host that another has started must never be taken for the outer one.
    """
    try:
        process_id, _ = _parent_and_words(hook_id)
        for _shell in range(_MOST_SHELLS + 1):
            parent_id, words = _parent_and_words(process_id)
            if _stem(words[0]) not in _SHELLS:
                arguments = _arguments_of(words, names)
                if arguments is None:
                    return None
                return HostProcess(arguments=arguments, reads_terminal=_reads_terminal(process_id))
            process_id = parent_id
    except (OSError, IndexError, ValueError):  # It has ended, or is another user's.
        pass
    return None


def _arguments_of(words: Sequence[str], names: Collection[str]) -> tuple[str, ...] | None:
    """Return a command line's arguments, or None if its program or script has none of these names."""
    start = 0
    if _stem(words[0]).startswith(_INTERPRETERS):
        start = next((n for n, word in enumerate(words) if n and not word.startswith("-")), 0)
    path = words[start].replace("\\", "/")
    is_named = any(name == _stem(path) or f"/node_modules/{name}/" in path for name in names)
    return tuple(words[start + 1 :]) if is_named else None


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].lower()


def _parent_and_words(process_id: int) -> tuple[int, list[str]]:
    """Return the id of a process's parent, and the process's own command line."""
    if sys.platform != "linux":
        return _ask_psutil(process_id)
    with open(f"/proc/{process_id}/stat", "rb") as stat, open(f"/proc/{process_id}/cmdline", "rb") as line:
        _state, parent, *_ = stat.read().rpartition(b")")[2].split()
        return int(parent), os.fsdecode(line.read()).removesuffix("\0").split("\0")


def _ask_psutil(process_id: int) -> tuple[int, list[str]]:
    import psutil

    try:
        process = psutil.Process(process_id)
        return process.ppid(), process.cmdline()
    except psutil.Error as error:
        raise OSError(error) from None


def _reads_terminal(process_id: int) -> bool:
    stdin = os.readlink(f"/proc/{process_id}/fd/0") if sys.platform == "linux" else _ask_lsof(process_id)
    return stdin.startswith(_TERMINALS)


def _ask_lsof(process_id: int) -> str:
    """Return the name of a process's stdin. psutil knows only its terminal, which `echo | host` has too."""
    import shutil
    import subprocess

    program = shutil.which("lsof", path="/usr/sbin:/usr/bin") or "lsof"
    argv = [program, "-nPw", "-a", "-p", str(process_id), "-d", "0", "-Fn"]
    try:
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=_LSOF_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(done.stdout).partition("\nn")[2].strip()
