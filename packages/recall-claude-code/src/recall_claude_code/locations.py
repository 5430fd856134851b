"""Where Claude Code keeps what it knows of a project."""

from __future__ import annotations

import re
import string
import struct
import unicodedata
from pathlib import Path

from recall_core import Project

_MAX_NAME_LENGTH = 200
_BASE_36 = string.digits + string.ascii_lowercase


def project_key(project: Project) -> str:
    """Claude Code files the worktrees of a bare repository under the repository itself."""
    pointer = Path(project.root, ".git")
    is_linked = pointer.is_file() and b"/worktrees/" in pointer.read_bytes()
    return project.git_dir if is_linked and project.git_dir else project.root


def memory_folder(projects_folder: Path, project: Project) -> Path:
    """Subfolders and worktrees share it, though each has its own folder of transcripts."""
    # JavaScript counts in UTF-16, where an emoji is two characters.
    encoded = unicodedata.normalize("NFC", project_key(project)).encode("utf-16-le", "surrogatepass")
    units = [unit for (unit,) in struct.iter_unpack("<H", encoded)]
    name = re.sub("[^a-zA-Z0-9]", "-", "".join(map(chr, units)))
    if len(name) > _MAX_NAME_LENGTH:
        name = f"{name[:_MAX_NAME_LENGTH]}-{_hash(units)}"
    return projects_folder / name / "memory"


def _hash(units: list[int]) -> str:
    """Java's string hash, without its sign, in base 36."""
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number:
        number, digit = divmod(number, len(_BASE_36))
        digits = _BASE_36[digit] + digits
    return digits or "0"
