"""Compiling many rules now, several calls at a time, because the user has asked for it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from recall_core.base.memory import Memory
from recall_core.features.guards.compiling.queue import CALLS_PER_BATCH, PURPOSE, Batch, Compiled, Queue
from recall_core.llm import ledger, process
from recall_core.llm.backend import ModelBackend
from recall_core.llm.model import Model
from recall_core.llm.parallel import Turns

#: In a row, of batches that gave no answer at all.
MAX_FAILURES = 3


class Run:
    """One command's calls. It ignores the back-off, and instead gives up on a backend that keeps failing."""

    def __init__(self, queue: Queue, rules: Sequence[Memory]) -> None:
        self._queue, self._rules, self._turns = queue, rules, Turns()
        self.calls_needed = len(queue.batches(rules))
        self.most_calls = CALLS_PER_BATCH * self.calls_needed
        self.calls_made = 0
        self.compiled: list[Compiled] = []
        #: How the call ended that stopped the run, and its cause.
        self.stopped_by: ledger.Result | None = None
        self.cause = ""
        self._failures = 0

    def calls_left_today(self) -> int:
        recall = self._queue.recall
        with recall.read() as store:
            return ledger.Budget.of(recall.plugins, recall.settings.llm_daily_cap).calls_left(store, PURPOSE)

    def ask(self, backend: ModelBackend, advance: Callable[[int], None]) -> None:
        """Ask about the rules that still wait. `advance` is told how many each batch has settled."""
        self.stopped_by, self.cause, self._failures = None, "", 0

        def compile_batch(batch: Batch) -> None:
            if not self.stopped_by:
                advance(self._compile(backend, batch))

        batches = self._batches()
        # The first goes alone, so that it takes one call to find that a backend is signed out.
        self._turns.run(compile_batch, batches[:1])
        self._turns.run(compile_batch, batches[1:])
        # Calls that no repair needed go to the rules that a reply left out.
        while not self.stopped_by:
            made = self.calls_made
            self._turns.run(
                compile_batch, self._batches()[: max(0, self.most_calls - made) // CALLS_PER_BATCH]
            )
            if self.calls_made == made:
                break

    def _batches(self) -> list[Batch]:
        return self._queue.batches(self._queue.still_waiting(self._rules))

    def _compile(self, backend: ModelBackend, batch: Batch) -> int:
        recall = self._queue.recall
        model = Model(recall, backend, recall.settings, None, may_back_off=False, while_waiting=self._calling)
        compiled = self._queue.compile(model, batch, self._wait_a_moment)
        self.compiled += compiled
        if model.outcomes:
            self._failures = 0 if compiled else self._failures + 1
            last = model.outcomes[-1]
            if not compiled:
                self.cause = model.failure or "its reply was about none of the rules"
            if last in ("signed out", "over the cap") or self._failures >= MAX_FAILURES:
                self.stopped_by, self.cause = last, model.failure or self.cause
        return len(compiled)

    def _calling(self) -> AbstractContextManager[None]:
        self.calls_made += 1  # as it begins, since one that Ctrl-C ends has been spent too
        return self._turns.stepping_aside()

    def _wait_a_moment(self) -> bool:
        """Wait for another process that is asking about a rule."""
        with self._turns.stepping_aside():
            if process.interrupted.wait(process.POLL_SECONDS):
                raise KeyboardInterrupt
        return True
