"""Working out each rule's guards: the user's own, or those of its plain form and of the model."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from recall_core.base.guard import Guard, guard_from
from recall_core.base.memory import Memory
from recall_core.features.guards import worded
from recall_core.features.guards.deriving import conflicts, losses, rewordings, rivals
from recall_core.features.guards.held import state_of
from recall_core.features.guards.kinds.covering import covers
from recall_core.features.guards.lookup import KIND, keys_of
from recall_core.features.guards.plain import compile_rule
from recall_core.features.guards.plain.compiler import makes_exception
from recall_core.features.guards.proving.proof import armed, is_proved, lets_through
from recall_core.language.compare import compare
from recall_core.memories import reconcile
from recall_core.memories.derivation import Derivation
from recall_core.memories.scopes import gist
from recall_core.store import derived, links
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.app import Recall
    from recall_core.store.writer import Transaction

MAX_CHECKED_AFTER_UPGRADE = 2000
MAX_EARLIER_WORDINGS = 20


class GuardDerivation(Derivation):
    kind = KIND
    version = 3
    question_version = 3

    def __init__(self, opponents: Mapping[str, Sequence[Memory]] | None = None) -> None:
        """`opponents` holds, by a rule's id, the rules in force that go against it."""
        self._opponents = opponents or {}

    def rewrite(self, transaction: Transaction, memory_ids: Sequence[str]) -> None:
        """Store the guards of these rules and of their heirs and opponents, and warn of any that are lost."""
        with transaction.committed() as committed:
            ids = [*memory_ids, *links.successors_of(committed, memory_ids)]
            before = derived.with_ids(committed, KIND, ids)
            self.write(transaction, ids)
            after = derived.with_ids(transaction, KIND, ids)
            opponents = conflicts.around(
                transaction, *([each.memory for each in rows.values()] for rows in (before, after))
            )
            GuardDerivation(opponents).write(transaction, list(opponents))
            before |= derived.with_ids(committed, KIND, opponents)
        rivals.record(transaction, [*ids, *opponents])
        transaction.warnings += losses.warnings_about(transaction, before)

    def catch_up(self, recall: Recall) -> None:
        """Bring stored guards up to this version, sending old conflicts and stale guards to review."""
        with recall.read() as store:
            older = derived.ids_from_older_version(store, KIND, self.version, MAX_CHECKED_AFTER_UPGRADE)
        for start in range(0, len(older), conflicts.MAX_CHECKED):
            batch = older[start : start + conflicts.MAX_CHECKED]
            rewordings.send_stale_guards_to_review(recall, batch)
            with recall.write() as transaction:
                reconcile.flag_conflicts(transaction, batch)
        super().catch_up(recall)
        rivals.catch_up(recall)

    def derive(self, store: Store, memory: Memory, from_model: Any) -> Any:
        guards = self._guards_of(store, memory, from_model)
        for other in self._opponents.get(memory.id, ()):
            if conflicts.loses_to(memory, other) and other.guard_mode != "off":
                theirs = self._guards_of(store, other, self.answer_about(store, other))
                guards = conflicts.giving_way(guards, memory, other, theirs)
        return [guard.as_data() for guard in guards if state_of(memory, guard) != "off"]

    def written_by_model(self, store: Store, memory: Memory) -> list[Guard]:
        """Return a model's guards for a rule and its earlier wordings, less those of their plain forms."""
        wordings = [memory, *islice(_earlier_wordings(store, memory), MAX_EARLIER_WORDINGS)]
        plain = {guard for each in wordings for guard in worded.compiled(each)}
        answers = filter(None, (self.answer_about(store, each) for each in wordings))
        return [guard for each in answers for guard in map(guard_from, each["guards"]) if guard not in plain]

    def wants_model(self, memory: Memory) -> bool:
        """True for a rule whose guards come from its text. A solution or a fix is only advice."""
        return memory.trusted and memory.guards is None and memory.type != "solution" and not memory.fix

    def is_sound(self, store: Store, answer: Mapping[str, Any]) -> bool:
        return is_proved(answer, store.plugins)

    def keys_of(self, data: Any) -> Iterable[str]:
        return [key for guard in map(guard_from, data) for key in keys_of(guard)]

    def _guards_of(self, store: Store, memory: Memory, from_model: Any) -> list[Guard]:
        """Return a rule's guards, with those of the wordings that it restates: a restatement drops no ban.

        One that makes an exception inherits none, since an old guard would stop what it allows.
        """
        if not self.wants_model(memory):
            return list(armed(memory.guards or (), memory.text)) if memory.trusted else []
        guards = _from_text(store, memory, from_model)
        # Only a rule that was repeated, or taken from a prompt, can have earlier wordings to look for.
        inherits = (memory.times_taught > 1 or memory.quote) and not makes_exception(memory.text)
        wordings = _earlier_wordings(store, memory) if inherits else ()
        for earlier in islice(filter(self.wants_model, wordings), MAX_EARLIER_WORDINGS):
            inherited = _from_text(store, earlier, self.answer_about(store, earlier))
            guards += [each for each in inherited if not any(covers(own, each) for own in guards)]
        return list(dict.fromkeys(guards))


def _from_text(store: Store, memory: Memory, from_model: Any) -> list[Guard]:
    """Return the guards of a rule's plain form, corrected and extended by the model's answer."""
    guards = worded.compiled(memory)
    if memory.quote and not guards:
        # A model's rewording must not cost a rule the guard that the user's own words had.
        steps = [step for step in store.history(memory.id) if "text" in step.before]
        if steps and steps[-1].action == "refined":
            guards = compile_rule(gist(memory.replace(text=steps[-1].before["text"])))
    guards = worded.sound(guards, memory)
    if not from_model:
        return guards
    # The model may have seen an exception that the plain reading missed.
    kept = [guard for guard in guards if lets_through(guard, from_model["must_pass"])]
    return [*kept, *map(guard_from, from_model["guards"])]


def _earlier_wordings(store: Store, memory: Memory) -> Iterator[Memory]:
    """Yield the rules that this one restated, and so on, unless an edit has since changed its meaning."""
    waiting, seen = [memory], {memory.id}  # an import can hold a cycle
    while waiting:
        newer = waiting.pop(0)
        edits = [
            step.at for step in store.history(newer.id) if step.action == "edited" and "text" in step.before
        ]
        for older in store.superseded_by(newer):
            ending = [step for step in store.history(older.id) if "superseded_by" in step.before][-1:]
            if older.id in seen or not ending or ending[0].action != "restated":
                continue
            if ending[0].before.get("state") != "active":  # a proposal's bans were never in force
                continue
            if max(edits, default="") < ending[0].at or compare(older.text, newer.text) == "restates":
                seen.add(older.id)
                waiting.append(older)
                yield older
