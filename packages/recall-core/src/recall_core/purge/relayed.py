"""A purge that was made in another of the user's homes, and has come here as ids and sealed texts."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from recall_core import apply, purge
from recall_core.app import Recall
from recall_core.base.errors import RecallError, StoreError
from recall_core.base.home import Home
from recall_core.language import seals
from recall_core.purge import files, plan
from recall_core.store import gate, sightings
from recall_core.store.reader import Store


def carry_out(
    recall: Recall, memory_ids: Sequence[str], sealed: Sequence[str], places: Iterable[str]
) -> Sequence[str]:
    """Purge what the home has of them, and return a sentence for each place where something remains."""
    apply.flush(recall, waits_for_jobs=False)  # The caller may be a job, or keep one waiting.
    with recall.read() as store:
        known = plan.known_among(recall.home, store, memory_ids)
        texts = texts_of(store, sealed, chain(places, _everything(recall.home, store)))
        is_new = not store.revision()
    if is_new and not (known or texts):
        return ()
    # Even if no row has them: free pages and the search index may, as after a purge that was killed.
    return purge.purge(recall, known, texts, waits_for_jobs=False).remains


def texts_of(store: Store, sealed: Sequence[str], places: Iterable[str]) -> list[str]:
    """Return the sealed texts that one of the places has, and that this store can do without."""
    texts = []
    for text in seals.opened(sealed, places):
        with contextlib.suppress(RecallError):
            texts.append(plan.checked(store, text).text)
    return texts


def _everything(home: Home, store: Store) -> Iterator[str]:
    yield from sightings.texts_in(store)
    databases = list(files.plugins_databases(home))
    for path in databases:
        rows = (words for _, words in sightings.rows_of(path))
        with contextlib.suppress(StoreError):
            while some := list(islice(rows, sightings.ROWS_AT_A_TIME)):
                yield "\n".join(some)
    # Closing a database's file would drop this process's locks on it.
    own = {
        gate.beside(path, ending).resolve()
        for path in (home.database, *databases)
        for ending in ("", "-wal", "-shm")
    }
    for path in files.under(*sorted(home.path.glob("*")), *files.outage_folders(home)):
        with contextlib.suppress(OSError):
            yield from files.stretches_of(path) if path.resolve() not in own else ()
