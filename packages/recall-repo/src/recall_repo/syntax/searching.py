"""Running ast-grep, in a process of its own.

Its parsers hold the interpreter's lock, so no deadline could interrupt them, and some texts make them abort.
In the hook's process either would cost every other guard its answer.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from recall_core import RecallError

if TYPE_CHECKING:
    from recall_core import FileChange

#: A hook interrupts it much sooner.
MAX_SECONDS = 5

_SCRIPT = os.path.join(os.path.dirname(__file__), "searcher.py")


def faults_of(patterns: Sequence[str], languages: Sequence[str]) -> list[str | None]:
    """Return why each pattern is valid in none of the languages, or None if it is valid in one."""
    return _run({"patterns": patterns, "languages": languages})


def gains_in(patterns: Sequence[str], files: Sequence[tuple[FileChange, str]]) -> list[list[int]]:
    """Return, for each pattern, how many matches each file gains when read in its language."""
    rows = [change.as_dict() | {"language": language} for change, language in files]
    return _run({"patterns": patterns, "files": rows})


def _run(request: dict[str, Any]) -> list[Any]:
    data = json.dumps(request | {"path": sys.path, "seconds": MAX_SECONDS}, ensure_ascii=False)
    try:
        done = subprocess.run(
            [sys.executable, "-I", "-S", _SCRIPT],
            input=data.encode(errors="replace"),
            capture_output=True,
            timeout=MAX_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise RecallError(f"ast-grep took over {MAX_SECONDS} s.") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][-200:]
        raise RecallError(f"ast-grep ended with status {done.returncode}. {cause}")
    return list(json.loads(done.stdout))
