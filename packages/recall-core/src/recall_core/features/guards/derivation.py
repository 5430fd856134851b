"""Keeping each rule's guards: the user's own, or those of its plain form and of the model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core.base.guard import Guard, guard_from
from recall_core.base.memory import Memory
from recall_core.features.guards.lookup import keys_of
from recall_core.features.guards.plain import compile_rule
from recall_core.memories.derivation import GUARDS, Derivation
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.contexts.worker import JobContext


class GuardDerivation(Derivation):
    kind = GUARDS
    version = 2
    memories_per_call = 6

    def derive(self, store: Store, memory: Memory, from_model: Any) -> Any:
        if not self.wants_model(memory):
            return list(memory.guards or ()) if memory.trusted else []
        guards = _plain(store, memory)
        if from_model:
            from recall_core.features.guards.proof import lets_through

            # The model may have seen an exception that the plain reading missed.
            guards = [guard for guard in guards if lets_through(guard, from_model["must_pass"])]
            guards += map(guard_from, from_model["guards"])
        return [guard.as_data() for guard in dict.fromkeys(guards)]

    def wants_model(self, memory: Memory) -> bool:
        """Passing over a solution or a fix is no offence."""
        return memory.trusted and memory.guards is None and memory.type != "solution" and not memory.fix

    def keys_of(self, data: Any) -> Iterable[str]:
        return [key for guard in map(guard_from, data) for key in keys_of(guard)]

    def ask(self, job: JobContext, memories: Sequence[Memory]) -> Mapping[str, Any] | None:
        from recall_core.features.guards.proof import proven
        from recall_core.features.guards.question import WRITE_GUARDS
        from recall_core.llm.questions import numbered

        if (answer := job.model.ask(WRITE_GUARDS, numbered(memories))) is None:
            return None
        written = {each.number: each for each in answer.guarded}
        return {memory.id: proven(written[n]) for n, memory in enumerate(memories, 1) if n in written}


def _plain(store: Store, memory: Memory) -> list[Guard]:
    """A model's rewording must not cost a rule the guard that the user's own words had."""
    guards = compile_rule(memory.text)
    if memory.quote and not guards:
        rewordings = [step for step in store.history(memory.id) if "text" in step.before]
        if rewordings and rewordings[-1].action == "refined":
            return compile_rule(rewordings[-1].before["text"])
    return guards
