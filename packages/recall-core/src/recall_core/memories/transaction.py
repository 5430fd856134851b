"""The transaction that plugins are given: the store's own, with the transitions that it can cause."""

from recall_core.base.memory import Memory
from recall_core.base.public import public
from recall_core.memories import automatic, reconcile, splitting, worth
from recall_core.store import taught_in, writer
from recall_core.store.projects import StoredProject


@public("reconsider")
class Transaction(writer.Transaction):
    """The store with its write lock held. A plugin writes its own tables through `db`."""

    def finish(self) -> None:
        taught_in.record(self)
        reconcile.merge_twins(self, self.merged_ids)
        reconcile.flag_conflicts(self, self.merged_ids)

    def weigh(self) -> None:
        worth.update(self)

    def separate_parted(self, stored: StoredProject) -> None:
        splitting.separate_parted(self, stored)

    def reconsider(self, memory: Memory, reason: str) -> Memory:
        """Take a memory out of force and back to review, unless it is the user's own."""
        return automatic.reconsider(self, memory, reason)
