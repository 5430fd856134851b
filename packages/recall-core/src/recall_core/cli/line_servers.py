"""Ending the `recall-hook --lines` processes that were started before an upgrade.

Those of version 0.2.0 do not notice an upgrade, and enforce no guard after it. A host that keeps such a
process starts another when it has ended.
"""

import contextlib
import os
from pathlib import Path

import psutil

from recall_core.base.home import Home


def end_outdated(home: Home) -> None:
    """End the line servers of this home that are older than the installed code."""
    installed_at = os.stat(__file__).st_ctime  # An installer may keep a file's modification time.
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            is_outdated = _is_line_server(process.cmdline()) and process.create_time() < installed_at
            if is_outdated and Home.locate(process.environ()).path == home.path:
                process.terminate()


def _is_line_server(argv: list[str]) -> bool:
    """True if the arguments end with `recall-hook RUNTIME --lines`."""
    return len(argv) >= 3 and Path(argv[-3]).stem == "recall-hook" and argv[-1] == "--lines"
