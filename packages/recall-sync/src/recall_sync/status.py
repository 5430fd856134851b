"""How a home's latest syncs went, and what the user has yet to hear of them."""

from __future__ import annotations

import contextlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from recall_core import write_atomically
from recall_sync import places

#: A remote that is out of reach for fewer syncs in a row may only be a train in a tunnel.
FAILURES_THAT_LAST = 3


@dataclass
class Status:
    """The content of `sync/status.json`. Losing it costs at most an early sync and a repeated notice."""

    #: In seconds since 1970, or 0 for never.
    tried_at: float = 0.0
    synced_at: float = 0.0
    #: The store's revision when a sync was last tried, or -1 if one is due in any case.
    revision: int = -1
    #: Why the latest sync failed, and how many in a row have.
    error: str = ""
    failures: int = 0
    is_unreachable: bool = False
    is_failure_told: bool = False
    untold_conflicts: int = 0
    #: What the latest sync that finished had to pass over, or could not purge.
    problems: list[str] = field(default_factory=list)
    are_problems_told: bool = False

    @property
    def has_lasting_failure(self) -> bool:
        """True if the failure is unlikely to pass by itself."""
        return self.failures >= (FAILURES_THAT_LAST if self.is_unreachable else 1)

    @classmethod
    def load(cls, home: Path) -> Status:
        """Read it. A value that is missing or damaged has its default."""
        with contextlib.suppress(OSError, ValueError, AttributeError):
            data = json.loads(places.status(home).read_bytes())
            names = (name for name, default in asdict(cls()).items() if type(data.get(name)) is type(default))
            return cls(**{name: data[name] for name in names})
        return cls()

    def save(self, home: Path) -> None:
        """Write it."""
        write_atomically(places.status(home), json.dumps(asdict(self)).encode())
