"""Where OpenCode keeps things. It uses the XDG folders on every system."""

from __future__ import annotations

import os
from collections.abc import Mapping


def user_folder(environ: Mapping[str, str]) -> str:
    return environ.get("HOME") or os.path.expanduser("~")


def config_folder(environ: Mapping[str, str]) -> str:
    return os.path.join(
        environ.get("XDG_CONFIG_HOME") or os.path.join(user_folder(environ), ".config"), "opencode"
    )


def database(environ: Mapping[str, str]) -> str:
    data = environ.get("XDG_DATA_HOME") or os.path.join(user_folder(environ), ".local", "share")
    return os.path.join(data, "opencode", environ.get("OPENCODE_DB") or "opencode.db")
