"""`recall doctor`."""

import contextlib
import os
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from recall_core import journal
from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.checks import Check
from recall_core.base.errors import RecallError, StoreError
from recall_core.base.interpreter import PLUGIN_PATH_VARIABLE
from recall_core.base.text import counted
from recall_core.cli.plugins import plugin_rows
from recall_core.cli.status import backlog_line, backlogs
from recall_core.contexts import console
from recall_core.contexts.console import SETUP_PANEL, JsonFlag, opened
from recall_core.hook import alerts
from recall_core.hosts.clients.health import entry_checks
from recall_core.hosts.diagnosis import host_checks, is_wired
from recall_core.journal import outage_reports
from recall_core.llm.diagnosis import model_checks
from recall_core.memories.transaction import Transaction
from recall_core.plugin import discovery
from recall_core.store import faults
from recall_core.store.reader import Selection

STUCK_AFTER_SECONDS = 120
MIN_FREE_BYTES = 256 << 10

commands = typer.Typer()


@commands.command(rich_help_panel=SETUP_PANEL)
def doctor(
    ctx: typer.Context,
    fix: Annotated[bool, typer.Option("--fix", help="Recover the store if it is damaged.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="List the checks that passed, too.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Say what is wrong, and how to fix it. Exits 1 on a fault."""
    recall = opened(ctx)
    if fix:
        _fix(recall, as_json)
    elif as_json:
        console.report(every_check(recall), as_json)
    else:  # The log is echoed under `recall --verbose doctor`.
        _print_worst_first(every_check(recall), shows_passed=verbose or recall.log.is_echoed)


def _print_worst_first(checks: list[Check], *, shows_passed: bool) -> None:
    """Print the faults, the warnings and then a count. Exit non-zero if there is a fault."""
    failed, warned, passed = (
        [check for check in checks if check.status == status] for status in ("fault", "warning", "ok")
    )
    if shown := [*failed, *warned, *(passed if shows_passed else ())]:
        console.table(("", "", ""), [(check.status, check.subject, check.detail) for check in shown])
        console.say()
    problems = [counted(len(found), found[0].status) for found in (failed, warned) if found]
    hint = "" if shows_passed else " (--verbose lists them)"
    console.say(f"{' and '.join(problems) or 'No problems'}. {counted(len(passed), 'check')} passed{hint}.")
    if failed:
        raise typer.Exit(1)


def every_check(recall: Recall) -> list[Check]:
    of_model = list(model_checks(recall))
    checks = [
        *_settings(recall),
        *_environment(recall),
        *_store(recall),
        *_journal(recall),
        *of_model,
        *_backlogs(recall),
        *_latest_error(recall, of_model),
        *_agents(recall),
    ]
    for _, contributed in recall.plugins.ask_for_many("doctor_checks", Check, recall=recall):
        checks += contributed
    checks = [*_plugin_checks(recall), *checks]
    return [*checks, *_past_outages(recall, checks)]


def _agents(recall: Recall) -> list[Check]:
    """Check each host and MCP client, and warn if none is wired and no other check has said so."""
    checks, is_any_wired = [], False
    for runtime in recall.runtimes.values():
        with recall.plugins.isolated(runtime.name, "doctor"):
            checks += host_checks(recall, runtime, must_be_wired=False)
            is_any_wired |= is_wired(recall, runtime)
    clients = list(entry_checks(recall))
    if not (is_any_wired or clients) and all(check.status == "ok" for check in checks):
        detail = "None was found, so nothing is learned or enforced. Install one, then run `recall setup`."
        checks.append(Check(subject="agents", status="warning", detail=detail))
    return [*checks, *clients]


def _fix(recall: Recall, as_json: bool) -> None:
    from recall_core.apply import flush
    from recall_core.store.recovery import recover

    recall.require_user("recover the store")
    faults.check_usable(recall.home.database)  # An old SQLite would take a sound store for damaged.
    waiting, report = len(journal.pending(recall.home)), recover.report_of(recall.home)
    recover.recover(recall.home, recall.plugins, Transaction)
    lines = ["The store is not damaged, and nothing was changed. `recall repair` mends an agent's wiring."]
    if was_damaged := report.exists():
        lines = report.read_text(encoding="utf-8").splitlines()
        try:
            flush(recall)
            lines.append(f"Applied from the journal: {counted(waiting, 'entry', 'entries')}.")
        except RecallError as error:
            lines.append(f"The journal still waits. {error}")
    if as_json:
        status = "warning" if was_damaged else "ok"
        console.print_json([{"subject": "store", "status": status, "detail": line} for line in lines])
    else:
        for line in lines:
            console.say(line)
    if was_damaged:
        sys.stdout.flush()
        report.unlink(missing_ok=True)


def _backlogs(recall: Recall) -> Iterator[Check]:
    with contextlib.suppress(RecallError):  # the current folder may be gone
        for each in backlogs(recall, recall.project()):
            yield Check(subject=each["subject"], status="warning", detail=f"{backlog_line(each)}.")


def _plugin_checks(recall: Recall) -> Iterator[Check]:
    rows = plugin_rows(recall)
    to_disable = ",".join(row["name"] for row in rows if row["state"] != "loaded")
    for name in sorted(recall.settings.disabled_plugins - {row["name"] for row in rows}):
        yield Check(
            subject="settings",
            status="warning",
            detail=f"disable_plugins names {name}, which is not installed.",
        )
    for row in rows:
        subject, source = f"plugin {row['name']}", f"{row['distribution']} {row['version']}"
        if row["errors"]:
            advice = f"Fix or uninstall it, or `recall config set disable_plugins {to_disable}`."
            if row["name"] not in recall.plugins.outside:
                advice = "Install Recall again; an editable install needs that when entry points change."
            yield Check(
                subject=subject,
                status="fault",
                detail=f"{source} failed in {'; '.join(row['errors'])}. {advice}",
            )
        elif row["state"] == "disabled":
            yield Check(
                subject=subject, status="warning", detail=f"{source} is turned off by disable_plugins."
            )
        else:
            yield Check(
                subject=subject, status="ok", detail=f"{source}: {', '.join(row['hooks']) or 'no hooks'}"
            )
    for failure in recall.plugins.failures:
        if all(row["name"] != failure.plugin for row in rows):
            yield Check(subject=failure.plugin, status="fault", detail=str(failure))


def _settings(recall: Recall) -> list[Check]:
    return [Check(subject="settings", status="fault", detail=problem) for problem in recall.problems]


def _environment(recall: Recall) -> Iterator[Check]:
    if leak := alerts.leak_in(recall.environ):
        yield Check(subject=alerts.ENVIRONMENT, status="fault", detail=leak)
    installed = {plugin.name for plugin in recall.snapshot.plugins}
    for folder in filter(os.path.isabs, recall.environ.get("PYTHONPATH", "").split(os.pathsep)):
        for name in sorted(discovery.offered_in(folder) - installed):
            detail = f"It is off, since Recall ignores PYTHONPATH. Add {folder} to {PLUGIN_PATH_VARIABLE}."
            yield Check(subject=f"plugin {name}", status="warning", detail=detail)


def _past_outages(recall: Recall, checks: list[Check]) -> Iterator[Check]:
    """Report each recent time that Recall was off, unless a check has just found that it still is."""
    covered = {check.subject for check in checks if check.status != "ok"} | {alerts.SETTINGS}
    errors = [line.message for line in recall.log.lines() if line.level == "error"]
    for outage in outage_reports.recent(recall.home):
        if outage.subject not in covered:
            causes = [error for error in errors if error.lower().startswith(f"{outage.subject} ")]
            what = causes[-1] if causes else outage.message.removesuffix(" See `recall doctor`.")
            yield Check(subject="outage", status="warning", detail=f"{clock.age(outage.at)}: {what}")


def _store(recall: Recall) -> Iterator[Check]:
    from recall_core.store.recovery import recover

    path = recall.home.database
    try:
        faults.check_usable(path)
        faults.check_extensions(path)
        if recover.is_needed(recall.home):
            raise faults.damaged(path)
        with recall.read() as store:
            count, is_paused = store.count(Selection(state=None)), store.is_paused(recall.project())
        missing = recover.missing(recall.home)
        if not _is_writable(path):
            raise StoreError(f"{path} cannot be written. Check its permissions.")
    except (StoreError, OSError) as error:
        yield Check(subject="store", status="fault", detail=str(error))
        return
    yield Check(subject="store", status="ok", detail=f"{path}: {counted(count, 'memory', 'memories')}")
    if missing:
        detail = (
            f"It lacks {counted(len(missing), 'recent memory', 'recent memories')} that nobody erased. "
            f"If it was replaced by mistake, `recall import` the newest daily file in {recall.home.backups}."
        )
        yield Check(subject="store", status="warning", detail=detail)
    if path.exists() and shutil.disk_usage(path.parent).free < MIN_FREE_BYTES:
        yield Check(
            subject="disk", status="fault", detail="It is full. Free some space, then `recall flush`."
        )
    if is_paused:
        yield Check(subject="project", status="warning", detail="Paused. `recall resume` turns it on.")


def _is_writable(path: Path) -> bool:
    folder = next(parent for parent in path.parents if os.path.exists(parent))
    return folder.is_dir() and all(
        os.access(each, os.W_OK) for each in (folder, path) if os.path.exists(each)
    )


def _journal(recall: Recall) -> Iterator[Check]:
    waiting = journal.due(recall.home)
    detail = f"{counted(len(waiting), 'entry', 'entries')} waiting"
    if waiting and abs(time.time() - journal.written_at(waiting[0])) > STUCK_AFTER_SECONDS:
        yield Check(subject="journal", status="fault", detail=f"{detail} for too long. Run `recall flush`.")
    else:
        yield Check(subject="journal", status="ok", detail=detail)
    if failed := journal.failed(recall.home):
        detail = f"{counted(len(failed), 'entry', 'entries')} could not be applied; see {failed[0].parent}."
        yield Check(subject="journal", status="warning", detail=detail)


def _latest_error(recall: Recall, of_model: list[Check]) -> Iterator[Check]:
    """Report the latest error in the log, but not a host's, or a model's that already has its warning."""
    backends = tuple(f"{check.detail.split()[0]}: " for check in of_model if check.status == "warning")
    errors = [
        line
        for line in recall.log.lines()
        if line.level == "error" and line.source not in recall.runtimes
        if not (line.source == "model" and line.message.startswith(backends))
    ]
    for line in errors[-1:]:
        detail = f"{clock.age(line.at)}, {line.source}: {line.message} See `recall log`."
        yield Check(subject="last error", status="warning", detail=detail)
