"""The rules that wait for a model: putting them in batches, asking about a batch, and storing the answers."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from recall_core.app import Recall
from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.features.guards import adopting, backtesting
from recall_core.features.guards.compiling.attempts import Attempts
from recall_core.features.guards.compiling.compiler import RULES_PER_CALL, compile_rules, is_universal
from recall_core.features.guards.deriving.derivation import GuardDerivation
from recall_core.features.guards.held import armed_among
from recall_core.features.guards.lookup import KIND
from recall_core.llm import ledger, process
from recall_core.store import derived
from recall_core.store.derived import Derived

if TYPE_CHECKING:
    from recall_core.llm.model import Model
    from recall_core.memories.transaction import Transaction

PURPOSE = "guards"
#: The question, and one to repair the guards that failed their proof.
CALLS_PER_BATCH = 2
#: A reply may fail for its length or over one rule, so each try has fewer rules. There are no more tries.
_BATCH_SIZES = (RULES_PER_CALL, RULES_PER_CALL // 2, 1)

Batch = list[Memory]
Effect = Literal["enforced", "warns", "advice"]


class Compiled(NamedTuple):
    """A rule that a model has answered about."""

    rule: Memory
    effect: Effect
    #: True if the answer gave it an armed guard that it did not have.
    has_gained: bool


class Queue:
    """One project's waiting rules."""

    def __init__(
        self,
        recall: Recall,
        project: Project,
        write: Callable[[], AbstractContextManager[Transaction]] | None = None,
    ) -> None:
        self.recall, self.project = recall, project
        self._write = write or recall.write
        self._attempts = Attempts(recall.home.path, project)
        self._evidence = backtesting.Evidence(recall, project)
        #: The ids of stored rules to ask about although they have an answer.
        self.again: set[str] = set()
        self._unstored_ids: set[str] = set()

    def unanswered(self) -> tuple[list[Memory], list[Memory]]:
        """Return the rules that wait, newest first, and those that are set aside for want of an answer."""
        misses = self._attempts.misses()
        waiting: list[Memory] = []
        set_aside: list[Memory] = []
        for rule in self._gathered():
            has_tries_left = not misses or misses[self._attempts.key_of(rule)] < len(_BATCH_SIZES)
            (waiting if has_tries_left else set_aside).append(rule)
        return waiting, set_aside

    def waiting(self) -> list[Memory]:
        return self.unanswered()[0]

    def still_waiting(self, rules: Sequence[Memory]) -> list[Memory]:
        """Return those of the rules that have not been answered, changed or set aside meanwhile."""
        key_of, texts = self._attempts.key_of, {rule.text for rule in rules}
        keys = set(map(key_of, rules))
        return [rule for rule in self.waiting() if rule.text in texts and key_of(rule) in keys]

    def start_afresh(self, rules: Sequence[Memory]) -> None:
        """Give these rules all their tries again."""
        for rule in rules:
            self._attempts.clear(rule)

    def batches(self, rules: Sequence[Memory]) -> list[Batch]:
        """Group rules by their words alone, so that the same rules always give the same questions.

        Those that have had no answer before come last, in smaller batches.
        """
        misses = self._attempts.misses()
        groups: dict[tuple[int, bool], list[Memory]] = {}
        for rule in sorted(rules, key=_words):
            tries = misses[self._attempts.key_of(rule)] % len(_BATCH_SIZES)
            # A universal rule is not shown with the names of a repository, so it needs a call of its own.
            groups.setdefault((tries, is_universal(rule)), []).append(rule)
        return [
            group[start : start + _BATCH_SIZES[tries]]
            for (tries, _), group in sorted(groups.items())
            for start in range(0, len(group), _BATCH_SIZES[tries])
        ]

    def compile(self, model: Model, batch: Batch, wait: Callable[[], bool] = lambda: False) -> list[Compiled]:
        """Ask about a batch, and commit the answers. For `wait`, see `Attempts.claimed`."""
        with self._claimed(batch, wait) as rules:
            if not rules:
                return []
            try:
                answers = compile_rules(model, self.project, rules)
                compiled = self._store([(rule, answers[rule.id]) for rule in rules if rule.id in answers])
            except Exception:
                for rule in rules:  # or an error that recurs would cost a call at every turn's end
                    self._attempts.note_miss(rule)
                raise
            has_had_a_try = self._was_working(model)
            for rule in rules:
                if rule.id in answers:
                    self._attempts.clear(rule)
                    self.again.discard(rule.id)
                elif has_had_a_try:
                    self._attempts.note_miss(rule)
            return compiled

    def _was_working(self, model: Model) -> bool:
        """True if the last call counts as a try for its rules. It does not if the backend is down."""
        if (last := model.outcomes[-1]) != "failed":
            return last in ("answered", "timed out", *ledger.BAD_REPLIES)
        with self.recall.read() as store:
            return ledger.has_failed_just_once(store, model.name)

    def _gathered(self) -> list[Memory]:
        with self.recall.read() as store:
            rules = [*store.with_ids(list(self.again)), *derived.awaiting_model(store, KIND, self.project)]
        unstored = adopting.waiting(self.recall, self.project)
        self._unstored_ids |= {rule.id for rule in unstored}
        rules = list({rule.id: rule for rule in (*rules, *unstored)}.values())
        return [rule for rule in rules if is_worth_asking(rule)]

    @contextlib.contextmanager
    def _claimed(self, batch: Batch, wait: Callable[[], bool]) -> Iterator[list[Memory]]:
        with self._attempts.claimed(batch, wait) as keys:
            own = [rule for rule in batch if self._attempts.key_of(rule) in keys]
            yield sorted(self.still_waiting(own), key=_words)

    def _store(self, answers: Sequence[tuple[Memory, Any]]) -> list[Compiled]:
        if not answers:
            return []
        ids = [rule.id for rule, _ in answers]
        findings = {rule.id: self._evidence.against_answer(rule, answer) for rule, answer in answers}
        if process.interrupted.is_set():  # Ctrl-C also reaches git, which would seem to have found nothing
            raise KeyboardInterrupt
        with self._write() as transaction:
            before = derived.with_ids(transaction, KIND, ids)
            texts = {each.id: each.text for each in transaction.with_ids(ids)}
            # An answer about words that have since been edited is of no use.
            answers = [(rule, answer) for rule, answer in answers if texts.get(rule.id) in (None, rule.text)]
            for rule, answer in answers:
                if rule.id in self._unstored_ids:
                    adopting.settle(transaction, rule, answer)
                else:
                    derived.keep_answer(transaction, KIND, rule, answer)
                backtesting.record(transaction, rule.id, findings[rule.id])
            GuardDerivation().refresh(transaction, ids)
            after = derived.with_ids(transaction, KIND, ids)
        return [_compiled(rule, before.get(rule.id), after.get(rule.id)) for rule, _ in answers]


def _compiled(rule: Memory, before: Derived | None, after: Derived | None) -> Compiled:
    if not after:
        return Compiled(rule, "advice", has_gained=False)
    armed = armed_among(after.memory, map(Guard.from_data, after.data))
    has_gained = any(guard.as_data() not in (before.data if before else ()) for guard in armed)
    return Compiled(after.memory, "enforced" if armed else "warns", has_gained)


def is_worth_asking(rule: Memory) -> bool:
    """True if guards that a model wrote for this rule would be in force."""
    is_in_force = rule.state == "active" and rule.guard_mode != "off" and not rule.has_expired
    return is_in_force and GuardDerivation().wants_model(rule)


def _words(rule: Memory) -> tuple[str, ...]:
    return rule.text, rule.scope or "", rule.source or "", repr((rule.metadata or {}).get("headings"))
