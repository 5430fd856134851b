"""Where Codex keeps its files."""

from collections.abc import Mapping
from pathlib import Path


def codex_home(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("CODEX_HOME") or Path(environ.get("HOME") or Path.home(), ".codex"))
