"""What `recall delete --purge` asks and says."""

from __future__ import annotations

import getpass
import sys
from collections.abc import Sequence

from recall_core import purge as purging
from recall_core.app import Recall
from recall_core.base.errors import RecallError, StoreError
from recall_core.base.text import counted, shorten
from recall_core.contexts import console
from recall_core.purge import survey
from recall_core.purge.plan import Plan
from recall_core.store.reader import Store

#: In place of a text, so that it stays out of the shell's history and the list of processes.
FROM_STDIN = "-"


def purge(recall: Recall, memory_ids: Sequence[str], texts: Sequence[str] = (), *, asks: bool = True) -> None:
    """Erase memories and texts for good. Raises `StoreError` naming whatever is left."""
    texts = [_read_text() if text == FROM_STDIN else text for text in texts]
    shown = purging.preview(recall, memory_ids, texts) if texts and asks else None
    if shown and _show(recall, shown) and not console.confirm("Erase all of this? It cannot be undone."):
        raise RecallError("Nothing was erased. Answer yes, or pass --yes.")

    def require_as_shown(store: Store, plan: Plan) -> None:
        if shown and {each.id for each in plan.memories} - {each.id for each in shown.memories}:
            raise RecallError("Another memory has come to hold the text, so nothing was erased. Try again.")

    done = purging.purge(recall, memory_ids, texts, check=require_as_shown)
    for memory in done.memories:
        console.say(f"Erased {memory.short_id} for good.")
    for note in done.notes:
        console.say(note)
    if done.remains:
        raise StoreError(f"Erased, but traces may stay. {' '.join(done.remains)}")
    if texts:
        console.say("Checked: the text is nowhere in Recall's files.")


def _read_text() -> str:
    return getpass.getpass("Text to erase (not shown): ") if sys.stdin.isatty() else sys.stdin.readline()


def _show(recall: Recall, plan: Plan) -> bool:
    """List what would go, without the text itself. Returns whether there is anything."""
    if plan.memories:
        console.say("These memories will be erased whole:")
    for memory in plan.memories:
        console.say(f"  {memory.short_id} ({memory.state}) {shorten(plan.texts.masked(memory.text), 100)}")
    places: dict[str, list[str]] = {}
    for each in survey.of_home(recall.home, plan):
        tables = places.setdefault(plan.texts.masked(str(each.path)), [])
        if each.table:
            tables.append(f"{counted(each.rows, 'row')} of {each.table}")
    if places:
        console.say("The text is in:")
    for path, tables in places.items():
        console.say(f"  {path}: {', '.join(tables)}" if tables else f"  {path}")
    return bool(plan.memories or places)
