"""Which files an import reads, when it is given several or a folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from recall_core.base.errors import RecallError
from recall_core.base.project import locate
from recall_core.base.text import decode_text, vocabulary
from recall_core.features.transfer.loader import JSON_SUFFIXES, MARKDOWN_SUFFIXES
from recall_core.rule_files import finding

_START_BYTES = 4096
#: Recall's and claude-recall's exports, or a list of their rows. Any other JSON is some program's own.
_EXPORT_START = re.compile(
    r'"format"\s*:\s*"recall"|"(?:memories|export_date)"\s*:|\A\s*\[?\s*\{[^{}]*"(?:text|value)"\s*:'
)
_NOT_RULES = vocabulary("readme changelog license licence")


class Found(NamedTuple):
    path: Path
    #: The user named its folder, and not the file itself.
    is_from_folder: bool = False
    #: It is an export in a repository, which anyone may have put there.
    needs_review: bool = False


def files_in(folder: Path) -> list[Found]:
    """Return a folder's exports and rule files. Raises `RecallError` if there are none, or too many."""
    root = folder.resolve()
    try:
        own = [folder / name for name in sorted(os.listdir(folder))]
        for_agents = [folder / name for name in finding.find(str(root))]
        is_notes = not (for_agents or (folder / ".git").exists())
        is_in_repository = bool(locate(str(root)).git_dir)
        found = [Found(path, True, needs_review=is_in_repository) for path in own if _is_export(path)]
        found += [Found(path, True) for path in for_agents]
        found += [Found(path, True) for path in own if is_notes and _is_markdown(path)]
    except OSError as error:
        raise RecallError(f"{folder} cannot be read ({error.strerror}). Check its permissions.") from None
    # A link must not bring in a file from elsewhere, and opening a pipe would hang.
    found = [each for each in found if each.path.is_file() and each.path.resolve().is_relative_to(root)]
    if not found:
        raise RecallError(f"{folder} holds no rule file and no export. Name the files to import.")
    if len(found) > finding.MAX_FILES:
        raise RecallError(f"{folder} has over {finding.MAX_FILES} files to import. Give a smaller folder.")
    return [each for each in found if not _is_blank(each.path)]


def each_once(files: Sequence[Found]) -> Iterator[Found]:
    """Leave out a file that was given already, as when CLAUDE.md is a link to AGENTS.md."""
    seen = set()
    for file in files:
        if (real := os.path.realpath(file.path)) not in seen:
            seen.add(real)
            yield file


def _is_markdown(path: Path) -> bool:
    return path.suffix.lower() in MARKDOWN_SUFFIXES and path.stem.lower() not in _NOT_RULES


def _is_export(path: Path) -> bool:
    if path.suffix.lower() not in JSON_SUFFIXES or not path.is_file():
        return False
    start = _start_of(path)
    return start is None or bool(_EXPORT_START.search(start))


def _is_blank(path: Path) -> bool:
    start = _start_of(path)
    return start is not None and not start.strip() and path.stat().st_size <= _START_BYTES


def _start_of(path: Path) -> str | None:
    """Return a file's first characters, or None if it cannot be read. Importing it then says why."""
    try:
        with path.open("rb") as file:
            return decode_text(file.read(_START_BYTES), "replace")
    except OSError:
        return None
