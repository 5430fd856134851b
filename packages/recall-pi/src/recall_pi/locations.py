"""Where Pi keeps the user's files."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path


def agent_folder(environ: Mapping[str, str]) -> Path:
    user = Path(environ.get("HOME") or Path.home())
    return user / (environ.get("PI_CODING_AGENT_DIR") or ".pi/agent").removeprefix("~/")
