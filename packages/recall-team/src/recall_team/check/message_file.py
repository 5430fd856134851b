"""Reading a commit message from the file that git gives a commit-msg hook, before git has cleaned it up."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from recall_core import Recall, RecallError, run_git

MAX_BYTES = 1024 * 1024

_SCISSORS = " ------------------------ >8 ------------------------"
# Those that git chooses from when `core.commentChar` is "auto".
_COMMENT_CHARACTERS = tuple("#;@!$%^&|:")


def message_lines(path: Path, recall: Recall) -> dict[int, str]:
    """Return the lines that git will keep, by their number in the file. Raises `RecallError`."""
    config = _config(recall.project().worktree)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES)
    except OSError as error:
        raise RecallError(f"{path} cannot be read ({error.strerror}).") from None
    lines = [line.rstrip() for line in _decoded(data, config.get("i18n.commitencoding", "utf-8")).split("\n")]
    comment = config.get("core.commentstring") or config.get("core.commentchar") or "#"
    if comment == "auto":
        comment = _chosen_character(lines)
    if comment + _SCISSORS in lines:
        del lines[lines.index(comment + _SCISSORS) :]
    cleanup = config.get("commit.cleanup", "default")
    # With `git commit -m`, a line that starts with # stays. Git tells its hooks so by this variable.
    strips = cleanup == "strip" or (cleanup == "default" and recall.environ.get("GIT_EDITOR") != ":")
    kept: list[tuple[int, str]] = []
    for number, line in enumerate(lines, 1):
        is_needless_blank = not line and not (kept and kept[-1][1])
        if not (is_needless_blank or (strips and line.startswith(comment))):
            kept.append((number, line))
    return dict(kept[:-1] if kept and not kept[-1][1] else kept)


def _config(worktree: str) -> dict[str, str]:
    listing = os.fsdecode(run_git(worktree, "config", "--list", "-z")).split("\0")
    return dict(each.partition("\n")[::2] for each in listing)


def _decoded(data: bytes, encoding: str) -> str:
    with contextlib.suppress(LookupError):
        return data.decode(encoding, "replace").removeprefix("\ufeff")
    return data.decode(errors="replace")


def _chosen_character(lines: list[str]) -> str:
    """Return the comment character that git chose: that of the scissors, or else of the last line."""
    scissors = [line for line in lines if line[1:] == _SCISSORS]
    last = scissors[0] if scissors else next(filter(None, reversed(lines)), "")
    return last[0] if last.startswith(_COMMENT_CHARACTERS) else "#"
