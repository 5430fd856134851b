"""Keeping from an agent the memories that are out of scope, or that a plugin withholds."""

from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.public import public
from recall_core.memories import places
from recall_core.plugin.manager import Plugins
from recall_core.store.reader import Store


@public("__init__", "count", "removed_from")
class Withholding:
    def __init__(self, store: Store, project: Project, plugins: Plugins) -> None:
        #: How many have been removed so far.
        self.count = 0
        self._store, self._project, self._plugins = store, project, plugins
        self._place: places.Place | None = None

    def at(self, place: places.Place) -> "Withholding":
        """Also remove what does not hold at this place. Otherwise only a last day counts."""
        self._place = place
        return self

    def removed_from(self, memories: list[Memory]) -> list[Memory]:
        if not memories:
            return []
        answers = self._plugins.ask_for_many(
            "withhold", str, memories=tuple(memories), project=self._project, store=self._store
        )
        withheld = {memory_id for _, memory_ids in answers for memory_id in memory_ids}
        kept = [memory for memory in memories if memory.id not in withheld and not memory.has_expired]
        if self._place:
            kept = places.in_force(self._store, self._place, kept)
        kept = places.in_checkout(self._store, self._project, kept)
        self.count += len(memories) - len(kept)
        return kept
