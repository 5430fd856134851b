"""Keeping each active memory's triggers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core.base.memory import Memory
from recall_core.base.text import shorten
from recall_core.features.relevance.match import TRIGGERS
from recall_core.features.relevance.match.areas import BY_NAME, BY_PATH, BY_SCOPE, within
from recall_core.features.relevance.match.rule_areas import areas_of
from recall_core.features.relevance.match.rule_triggers import derive, grade_of, index_keys, with_named
from recall_core.llm import ledger
from recall_core.memories.derivation import Derivation
from recall_core.redaction import redact
from recall_core.store import derived
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.contexts.worker import JobContext

CALLS_PER_JOB = 2
MEMORIES_PER_CALL = 20
MAX_NAMED = 8
MAX_NAME_LENGTH = 80

_WAYS = (BY_SCOPE, BY_PATH, BY_NAME)


class TriggerDerivation(Derivation):
    kind = TRIGGERS
    version = 4

    def derive(self, store: Store, memory: Memory, from_model: Any) -> Any:
        if memory.is_adopted or memory.rule_file:
            # Its guard acts in time, and a file of rules would crowd out the user's own.
            return {}
        triggers = derive(f"{memory.text} {memory.fix or ''}".strip())
        triggers = with_named(triggers, **from_model) if from_model else triggers
        return triggers | {within(area): way for area, way in areas_of(memory).items()}

    def is_outdated(self, row: derived.Row) -> bool:
        """True if the rule's folder has changed, which the checksum of its source does not cover."""
        marks = {key for key in row.keys if key.endswith(within(""))}
        return bool(row.keys) and marks != set(map(within, _with_stand_ins(areas_of(row.memory))))

    def wants_model(self, memory: Memory) -> bool:
        return not memory.follows_file

    def is_sound(self, store: Store, answer: Mapping[str, Any]) -> bool:
        return answer.keys() == {"commands", "paths", "file_types", "terms"} and all(
            isinstance(names, list) and len(names) <= MAX_NAMED and all(isinstance(n, str) for n in names)
            for names in answer.values()
        )

    def keys_of(self, data: Any) -> Iterable[str]:
        areas = {key.removesuffix(within("")): role for key, role in data.items() if role in _WAYS}
        triggers = {key: role for key, role in data.items() if role not in _WAYS}
        keys = [derived.with_grade(key, grade_of(triggers[key])) for key in index_keys(triggers)]
        return [within(area, key) for area in _with_stand_ins(areas) for key in ("", *keys)] or keys

    def improve(self, job: JobContext) -> None:
        """Ask the model about a few of the newest memories. An import may have brought thousands."""
        for _ in range(CALLS_PER_JOB):
            with job.recall.read() as store:
                asked = derived.awaiting_model(store, self.kind, job.project, MEMORIES_PER_CALL)
                if not asked or not ledger.has_calls_to_spare(store, job.settings.llm_daily_cap):
                    return
            answers = self.ask(job, asked)
            if answers is None and job.model.failure not in ledger.BAD_REPLIES:
                return
            with job.write() as context:
                for memory in asked:
                    derived.keep_answer(
                        context.transaction, self.kind, memory, (answers or {}).get(memory.id)
                    )
                self.refresh(context.transaction, [memory.id for memory in asked])

    def ask(self, job: JobContext, memories: Sequence[Memory]) -> Mapping[str, Any] | None:
        from recall_core.features.relevance.question import NAME_TRIGGERS
        from recall_core.llm.questions import numbered

        # Sorted, so that the same memories give the same question.
        memories = sorted(memories, key=lambda each: (each.text, each.fix or ""))
        if (answer := job.model.ask(NAME_TRIGGERS, numbered(memories))) is None:
            return None
        named = {each.number: each.model_dump(exclude={"number"}) for each in answer.triggers}
        return {
            memory.id: {kind: _within_limits(names) for kind, names in named[number].items()}
            for number, memory in enumerate(memories, 1)
            if number in named
        }


def _with_stand_ins(areas: Mapping[str, str]) -> list[str]:
    return list(dict.fromkeys([*areas, *areas.values()]))


def _within_limits(names: Sequence[str]) -> list[str]:
    return [shorten(redact(name), MAX_NAME_LENGTH) for name in names[:MAX_NAMED]]
