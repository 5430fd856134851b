"""Which plugins have a part in each command, so that running one need not import all the others."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from recall_core.app import Recall
from recall_core.base.home import write_atomically
from recall_core.base.text import checksum
from recall_core.plugin import snapshot


def recalled(recall: Recall) -> Mapping[str, Sequence[str]]:
    """Empty if it has not been noted since the installation last changed."""
    try:
        noted = json.loads(_path(recall).read_bytes())
        return dict(noted["owners"]) if noted["installation"] == _installation(recall) else {}
    except (OSError, ValueError, TypeError, KeyError):
        return {}


def note(recall: Recall, owners: Mapping[str, Sequence[str]]) -> None:
    if owners != recalled(recall) and not recall.plugins.failures:
        with contextlib.suppress(OSError):
            noted = {"installation": _installation(recall), "owners": owners}
            write_atomically(_path(recall), json.dumps(noted).encode())


def _installation(recall: Recall) -> str:
    return checksum(repr((snapshot.installation(recall.plugins.installed), recall.settings.disable_plugins)))


def _path(recall: Recall) -> Path:
    return recall.home.state / "commands.json"
