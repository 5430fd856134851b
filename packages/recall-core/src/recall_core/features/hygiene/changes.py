"""A change that hygiene has made to a memory, as the user is told of it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from recall_core.base.errors import TakeBackError
from recall_core.base.memory import SHORT_ID_LENGTH
from recall_core.base.records import Record
from recall_core.base.text import counted, shorten
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.contexts.worker import WorkerContext
    from recall_core.store.writer import Transaction

Kind = Literal["demoted", "merged", "sharpened", "proposed"]

TOLD_IN_FULL = 3
QUOTED_LENGTH = 100

_PHRASES: dict[Kind, str] = {
    "demoted": "demoted {memory}",
    "merged": "merged {memory} into {other}",
    "sharpened": "sharpened a note, which now reads {memory}",
    "proposed": "proposed {memory} in place of {other}; decide in recall review",
}
_UNDO: dict[Kind, str] = {
    "demoted": "recall rules promote",
    "merged": "recall rules promote",
    "sharpened": "recall janitor --undo",
    "proposed": "recall review reject",
}


class Action(Record):
    """One change. It holds no text, so that the logbook keeps nothing of a purged memory."""

    kind: Kind
    memory_id: str
    #: The memory that a merge kept, or that a proposal would replace.
    other_id: str = ""

    @property
    def undo(self) -> str:
        return f"{_UNDO[self.kind]} {self.memory_id[:SHORT_ID_LENGTH]}"

    def described(self, store: Store) -> str:
        memory, other = (_quoted(store, each) for each in (self.memory_id, self.other_id))
        return _PHRASES[self.kind].format(memory=memory, other=other)


def announce(context: WorkerContext, who: str, actions: Sequence[Action], listed_by: str) -> None:
    for action in actions[:TOLD_IN_FULL]:
        keep = f"keep it: recall keep {action.memory_id[:SHORT_ID_LENGTH]}"
        offer = keep if action.kind == "proposed" else f"undo: {action.undo}"
        context.notify(f"{who} {action.described(context.transaction)} ({offer}).")
    if rest := actions[TOLD_IN_FULL:]:
        context.notify(f"{who} made {counted(len(rest), 'more change')}: see {listed_by}.")


@contextlib.contextmanager
def taken_back_if(is_dry_run: bool, transaction: Transaction) -> Iterator[None]:
    """Roll the block back in a dry run, which does the real work so that its report is exact."""
    with contextlib.suppress(TakeBackError), transaction.savepoint():
        yield
        if is_dry_run:
            raise TakeBackError


def _quoted(store: Store, memory_id: str) -> str:
    found = store.with_ids([memory_id])
    return f'{found[0].short_id} "{shorten(found[0].text, QUOTED_LENGTH)}"' if found else "an erased memory"
