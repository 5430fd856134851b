"""A cache of the modules and plugins that provide each command, so that a run need not import the others."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from recall_core.app import Recall
from recall_core.base.home import write_atomically
from recall_core.base.text import checksum
from recall_core.plugin import snapshot


def load(recall: Recall) -> Mapping[str, Sequence[str]]:
    """Return the providers of each command, or nothing if the installation has changed since `save`."""
    try:
        saved = json.loads(_path(recall).read_bytes())
        return dict(saved["owners"]) if saved["installation"] == _installation(recall) else {}
    except (OSError, ValueError, TypeError, KeyError):
        return {}


def save(recall: Recall, owners: Mapping[str, Sequence[str]]) -> None:
    if owners != load(recall) and not recall.plugins.failures:
        with contextlib.suppress(OSError):
            saved = {"installation": _installation(recall), "owners": owners}
            write_atomically(_path(recall), json.dumps(saved).encode())


def _installation(recall: Recall) -> str:
    return checksum(repr((snapshot.installation(recall.plugins.installed), recall.settings.disable_plugins)))


def _path(recall: Recall) -> Path:
    return recall.home.state / "commands.json"
