"""Which rules a model is being asked about now, and how often each has had no answer.

Both are files under `state/`, since a rule from a file has no row yet. Losing them costs a few calls at most.
"""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from filelock import Timeout

from recall_core.apply import lock
from recall_core.base.home import files_in, open_private
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.text import checksum

_MISS = ".miss"


def forget_all(home_path: Path) -> None:
    """Delete the record of misses, whose names are worked out from the rules' words."""
    for path in files_in(_folder_in(home_path), _MISS):
        path.unlink(missing_ok=True)


class Attempts:
    def __init__(self, home_path: Path, project: Project) -> None:
        self._folder, self._root = _folder_in(home_path), project.root

    def key_of(self, rule: Memory) -> str:
        """Return a name for a rule that lasts until it is reworded, whether or not it is stored."""
        return checksum(repr((self._root, rule.text, rule.limits, rule.source)))

    def misses(self) -> Counter[str]:
        """Count, by a rule's key, the replies that had no answer for it."""
        return Counter(path.name.partition("-")[0] for path in files_in(self._folder, _MISS))

    def note_miss(self, rule: Memory) -> None:
        os.close(open_private(self._folder / f"{self.key_of(rule)}-{os.urandom(4).hex()}{_MISS}", 0))

    def clear(self, rule: Memory) -> None:
        for path in self._folder.glob(f"{self.key_of(rule)}-*{_MISS}"):
            path.unlink(missing_ok=True)

    @contextlib.contextmanager
    def claimed(self, rules: Iterable[Memory], wait: Callable[[], bool]) -> Iterator[set[str]]:
        """Keep other processes from asking about these rules, and yield the keys of those that were free.

        While another has a rule, `wait` is called. It returns whether to try again.
        """
        keys = set()
        with contextlib.ExitStack() as held:
            # In one order, so that no two processes wait for each other.
            for key in sorted(set(map(self.key_of, rules))):
                path = self._folder / f"{key}.lock"
                while key not in keys:
                    try:
                        held.enter_context(lock(path, 0))
                    except Timeout:
                        if not wait():
                            break
                    else:
                        held.callback(_remove, path)
                        keys.add(key)
            yield keys


def _folder_in(home_path: Path) -> Path:
    return home_path / "state" / "compiling"


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):  # Windows removes no open file
        path.unlink()
