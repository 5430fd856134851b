"""`recall guard compile`: what it says before, while and after a model is asked."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

import typer

from recall_core import apply
from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.memory import SHORT_ID_LENGTH, Memory
from recall_core.base.project import Project
from recall_core.base.text import counted, one_line, shorten
from recall_core.contexts import console
from recall_core.contexts.progress import progress_bar
from recall_core.features.guards.compiling.queue import Queue, is_worth_asking
from recall_core.features.guards.compiling.run import Run
from recall_core.llm.backend import ModelBackend
from recall_core.llm.diagnosis import sign_in_advice
from recall_core.llm.selection import backends_to_try

MAX_RULES_LISTED = 30
INTERRUPTED = "Stopped. What was answered is in force"
_EFFECTS = {"enforced": "enforced", "warns": "only warning", "advice": "left as advice"}


def compile_waiting(
    recall: Recall,
    project: Project,
    *,
    model: str | None = None,
    ids: Sequence[str] = (),
    retry: bool = False,
    dry_run: bool = False,
) -> dict[str, Any]:
    """Have a model write the guards of a project's waiting rules, or else of those with these `ids`.

    Says on stderr what that takes, and returns a report for `show`. Raises `RecallError` with no model.
    """
    if not dry_run:
        recall.require_user("have a model write guards")
    apply.flush(recall, on_wait=lambda: _tell("Waiting for work in the background..."))
    queue = Queue(recall, project)
    waiting, set_aside = queue.unanswered()
    rules = _given(recall, project, ids) if ids else [*waiting, *(set_aside if retry else ())]
    queue.again = {rule.id for rule in rules} if ids else set()
    if not dry_run:
        queue.start_afresh([rule for rule in set_aside if rule in rules])
    run = Run(queue, rules)
    backends = backends_to_try(recall, model) if rules else []
    if rules and not backends and not dry_run:
        raise RecallError(_why_no_model(recall))
    report: dict[str, Any] = {
        "dry_run": dry_run,
        "backend": backends[0].name if backends else None,
        "rules": len(rules),
        "calls": {
            "needed": run.calls_needed,
            "at_most": run.most_calls,
            "left_today": run.calls_left_today(),
        },
    }
    if rules:
        _tell_cost(report)
    stop = _ask(recall, run, backends, report) if rules and not dry_run else None
    if not dry_run:
        recall.changed_ids.clear()  # so that no job follows the command, with calls that it did not announce
    report["calls"]["made"] = run.calls_made
    for effect in _EFFECTS:
        report[effect] = _rows([each.rule for each in run.compiled if each.effect == effect])
    report["waiting"] = _rows(rules if dry_run else queue.still_waiting(rules))
    report["set_aside"] = _rows([rule for rule in queue.unanswered()[1] if not ids or rule in rules])
    if rules and not dry_run and not stop and len(run.compiled) < len(rules):
        is_short = report["waiting"] or len(report["set_aside"]) > (0 if retry or ids else len(set_aside))
        stop = f"{report['backend']} left rules unanswered{_because(run)}" if is_short else None
    return report | {"stopped": stop}


def show(recall: Recall, report: dict[str, Any], *, as_json: bool) -> None:
    """Print a report, and exit non-zero if the work was cut short."""
    if as_json:
        console.print_json(report)
    else:
        summarize(recall, report)
    if report["stopped"] == INTERRUPTED:
        _tell(f"{INTERRUPTED}; `recall guard compile` goes on from here.")
        raise typer.Exit(130)
    if report["stopped"]:
        raise RecallError(f"{report['stopped']}.")


def _given(recall: Recall, project: Project, ids: Sequence[str]) -> list[Memory]:
    with recall.read() as store:
        rules, project_id = {rule.id: rule for rule in map(store.get, ids)}, store.project_id(project)
    for rule in rules.values():
        if rule.project_id not in (None, project_id):
            raise RecallError(f"{rule.short_id} belongs to another project. Run this in that one.")
        if not is_worth_asking(rule):
            raise RecallError(
                f"No model is asked about {rule.short_id}: only about a rule in force that you gave or "
                "approved, whose guards are on and are not your own."
            )
    return list(rules.values())


def _why_no_model(recall: Recall) -> str:
    if recall.settings.llm.lower() == "off":
        return "llm is off, so no model is asked. See `recall config`."
    return "There is no model to ask: no host is on PATH, and llm_command is not set."


def _tell_cost(report: dict[str, Any]) -> None:
    needed, at_most, left = (report["calls"][name] for name in ("needed", "at_most", "left_today"))
    model = f"a model (backend: {report['backend']})" if report["backend"] else "a model"
    _tell(
        f"Asking {model} about {counted(report['rules'], 'rule')} "
        f"{'would take' if report['dry_run'] else 'takes'} {counted(needed, 'call')}, "
        f"or at most {at_most:,} with repairs."
    )
    if left < at_most:
        _tell(
            f"The daily cap leaves {counted(left, 'call')} for guards, which "
            f"{'will' if left < needed else 'may'} not be enough. See llm_daily_cap in `recall config`."
        )


def _ask(recall: Recall, run: Run, backends: Sequence[ModelBackend], report: dict[str, Any]) -> str | None:
    """Ask the first backend that is signed in. Returns why the run stopped early, if it did."""
    try:
        for backend in backends:
            if run.stopped_by:
                _tell(f"{report['backend']} is signed out. Asking {backend.name} instead.")
            report["backend"] = backend.name
            with progress_bar("Compiling", report["rules"] - len(run.compiled)) as bar:
                run.ask(backend, bar.advance)
            if run.stopped_by != "signed out":
                break
    except KeyboardInterrupt:
        return INTERRUPTED
    if run.stopped_by == "over the cap":
        return "The daily cap is reached. Run this again tomorrow, or raise llm_daily_cap"
    if run.stopped_by == "signed out":
        return sign_in_advice(recall, report["backend"], run.cause)
    return f"{report['backend']} keeps failing{_because(run)}" if run.stopped_by else None


def _because(run: Run) -> str:
    return f" ({run.cause})" if run.cause else ""


def summarize(recall: Recall, report: dict[str, Any]) -> None:
    """Print what became of the rules."""
    listed = [(effect, row) for effect in ("warns", "enforced") for row in report[effect]]
    if listed:
        rows = [
            (row["id"][:SHORT_ID_LENGTH], effect, shorten(row["text"], 200))
            for effect, row in listed[:MAX_RULES_LISTED]
        ]
        console.table(("Id", "Effect", "Rule"), rows)
    if listed[MAX_RULES_LISTED:]:
        console.say(f"And {len(listed) - MAX_RULES_LISTED:,} more. See `recall guard list`.")
    if any(report[effect] for effect in _EFFECTS):
        counts = ", ".join(f"{len(report[effect]):,} {words}" for effect, words in _EFFECTS.items())
        console.say(f"After {counted(report['calls']['made'], 'call')}: {counts}.")
    with recall.read() as store:
        is_any_held = any(rule.waiting_guards for rule in store.with_held_guards(recall.project()))
    if is_any_held:
        console.say("A guard that would have stopped ordinary work here only warns. See `recall review`.")
    if listed and recall.settings.guards != "on":
        console.say(f"Nothing is stopped while the guards setting is {recall.settings.guards}.")
    if not report["rules"]:
        console.say("No rule waits for a model.")
    elif report["waiting"]:
        console.say(f"Waiting: {counted(len(report['waiting']), 'rule')}, for `recall guard compile`.")
    if report["set_aside"]:
        console.say(
            f"Set aside after three tries: {counted(len(report['set_aside']), 'rule')}, "
            "for `recall guard compile --retry`."
        )


def _rows(rules: Sequence[Memory]) -> list[dict[str, Any]]:
    return [{"id": rule.id, "text": rule.text} for rule in sorted(rules, key=lambda rule: rule.text)]


def _tell(line: str) -> None:
    print(one_line(line), file=sys.stderr, flush=True)
