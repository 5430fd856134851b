"""Applying each journal entry exactly once, in the worker or in a command that must wait for it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from recall_core import journal
from recall_core.app import Recall
from recall_core.base.errors import RecallError, StoreError, TakeBackError
from recall_core.base.events import Event, SessionEnd
from recall_core.base.home import make_private_folder, seconds_since_written, write_atomically
from recall_core.base.text import checksum
from recall_core.contexts import typed_decisions
from recall_core.contexts.worker import WorkerContext, worker_context
from recall_core.journal import jobs, outage_reports, wake
from recall_core.journal.attempts import attempt
from recall_core.log import describe
from recall_core.memories import automatic
from recall_core.plugin import snapshot
from recall_core.plugin.manager import Plugins
from recall_core.store import activity, derived, projects
from recall_core.store.writer import Transaction

UPKEEP_EVERY_SECONDS = 24 * 3600
FLUSH_WAIT_SECONDS = 120
#: Enough for a job runner to wait out three slow calls to a model.
JOBS_WAIT_SECONDS = 600
REPORT_WAIT_SECONDS = 2
#: A process may be killed by chance, so one death says little about the entry that it was applying.
DEATHS_BEFORE_OWN_PLUGINS_ONLY = 2
DEATHS_BEFORE_SETTING_ASIDE = 5


def flush(recall: Recall, on_wait: Callable[[], None] = lambda: None, *, waits_for_jobs: bool = True) -> None:
    """Return when all background work is done, doing it here if no worker is. `on_wait` hears of a delay.

    A job must not wait for jobs, since it would wait for itself.
    """
    try:
        if waits_for_jobs:
            _wait_for_jobs(recall, on_wait)
        work(recall, FLUSH_WAIT_SECONDS)
    except Timeout:
        raise RecallError("The worker is still busy, and nothing is lost. See `recall log`.") from None


def _wait_for_jobs(recall: Recall, on_wait: Callable[[], None]) -> None:
    busy = lock(wake.busy_lock(recall.home), JOBS_WAIT_SECONDS)
    try:
        busy.acquire(REPORT_WAIT_SECONDS)
    except Timeout:
        on_wait()
        busy.acquire()
    busy.release()


def apply_waiting_events(recall: Recall) -> None:
    """Apply waiting entries, so that a report covers the current turn. Gives up if a worker is busy."""
    with contextlib.suppress(Timeout, StoreError, OSError):
        if journal.pending(recall.home):
            work(recall, REPORT_WAIT_SECONDS)


def work(recall: Recall, wait_seconds: float) -> None:
    """Apply the journal until it is empty. Raises `Timeout` if another process keeps the worker's lock."""
    while True:
        with lock(wake.worker_lock(recall.home), wait_seconds):
            _drain(recall)
        # A hook that wrote just before the lock was released saw a running worker and started none.
        if not journal.pending(recall.home):
            return


def lock(path: Path, wait_seconds: float) -> BaseFileLock:
    make_private_folder(path.parent)
    return FileLock(path, timeout=wait_seconds, poll_interval=0.01, mode=0o600)


def _drain(recall: Recall) -> None:
    has_applied = False
    jobs.drop_stale(recall.home)
    while waiting := journal.pending(recall.home):
        for path in waiting:
            try:
                with attempt(recall.home, path.name) as deaths:
                    entry = journal.read(path)
                    _apply(recall, path, entry, _plugins_for(recall, entry, deaths))
                has_applied = True
            except (StoreError, OSError):
                raise  # the entry is sound, and waits for the next try
            except Exception as error:  # noqa: BLE001 - one bad entry must not hold up the rest
                recall.log.error("worker", f"Set aside journal entry {path.name}: {describe(error)}")
                journal.set_aside(recall.home, path)
                alert = "Recall could not apply an event, and may have missed a rule. See `recall doctor`."
                outage_reports.record_daily(recall.home, "journal", alert)
    if has_applied:
        _upkeep_if_due(recall)


def _plugins_for(recall: Recall, entry: journal.Entry, deaths: int) -> Plugins:
    """Return the plugins to apply an entry with: fewer, and then an error, as workers keep dying on it."""
    if deaths >= DEATHS_BEFORE_SETTING_ASIDE:
        raise RecallError(f"{deaths} workers in a row died or hung while applying it.")
    if deaths < DEATHS_BEFORE_OWN_PLUGINS_ONLY or not (outside := recall.plugins.outside):
        return recall.plugins_under(entry.settings)
    recall.log.error(
        "worker", f"{deaths} workers died over one entry. It is applied without {', '.join(sorted(outside))}."
    )
    disabled = ",".join(sorted(outside | entry.settings.disabled_plugins))
    return recall.plugins_under(entry.settings.replace(disable_plugins=disabled))


def _apply(recall: Recall, path: Path, entry: journal.Entry, plugins: Plugins) -> None:
    name = journal.entry_id_of(path)
    with worker_context(recall, entry, plugins) as context:
        transaction = context.transaction
        # The mark commits with the entry's effects, so a crash before the unlink cannot repeat them.
        is_new = activity.mark_applied(transaction, name)
        if is_new and not _was_paused(transaction, entry):
            for memory_id in activity.record(transaction, entry):
                automatic.count_override(transaction, memory_id)
            typed_decisions.apply(entry.event, context)
            _tell(entry.event, context)
            if _has_ended(entry.event) and derived.any_awaits_model(transaction, entry.project):
                context.defer(jobs.Job(task=jobs.DERIVE), Event.from_dict(entry.event.as_dict()))
            if projects.find(transaction, entry.project):
                projects.register(transaction, entry.project)
            for plugin, _ in context.slow_work:
                activity.mark_applied(transaction, f"{name} {plugin}")
    if not is_new:
        context = _with_slow_work_again(recall, name, entry, plugins)
    context.do_slow_work()
    path.unlink(missing_ok=True)


def _tell(event: Event, context: WorkerContext, only: str | None = None) -> None:
    if type(event) is not Event:  # a bare `Event` only carries deliveries
        context.plugins.tell("on_recorded", context.transaction, only, event=event, context=context)
    if _has_ended(event):
        context.plugins.tell("on_session_end", context.transaction, only, event=event, context=context)


def _has_ended(event: Event) -> bool:
    return isinstance(event, SessionEnd) and not event.is_sent_back


def _with_slow_work_again(recall: Recall, name: str, entry: journal.Entry, plugins: Plugins) -> WorkerContext:
    """Return a context with the slow work of an applied entry, which a worker left unfinished.

    The plugins that left some are told of the event again, and all else that they do is rolled back.
    """
    with contextlib.suppress(TakeBackError), worker_context(recall, entry, plugins) as context:
        for plugin in plugins.installed:
            if activity.was_applied(context.transaction, f"{name} {plugin.name}"):
                _tell(entry.event, context, plugin.name)
        raise TakeBackError
    return context


def _was_paused(transaction: Transaction, entry: journal.Entry) -> bool:
    stored = projects.find(transaction, entry.project)
    return bool(stored and stored.paused_at and stored.paused_at <= entry.at)


def _upkeep_if_due(recall: Recall) -> None:
    """Run the upkeep once a day, and at once after an upgrade, which may have left derived data stale."""
    mark = recall.home.state / "upkeep"
    own = tuple(plugin for plugin in recall.plugins.installed if plugin.distribution == "recall-core")
    build = checksum(repr(snapshot.source_times_of(own))).encode()
    if seconds_since_written(mark) > UPKEEP_EVERY_SECONDS or mark.read_bytes() != build:
        write_atomically(mark, build)
        recall.plugins.tell("on_upkeep", recall=recall)
