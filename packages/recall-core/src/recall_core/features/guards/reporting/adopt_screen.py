"""What `recall adopt` shows before it asks, as data and as a screen."""

from __future__ import annotations

from collections import Counter
from typing import Any

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.project import Project
from recall_core.base.text import counted, shorten
from recall_core.contexts import console
from recall_core.features.guards.adopting.adoption import Adoption, NewRule
from recall_core.features.guards.compiling.queue import CALLS_PER_BATCH, Queue
from recall_core.features.guards.deriving import conflicts
from recall_core.features.guards.deriving.sentences import sentence_for
from recall_core.llm.selection import backends_to_try
from recall_core.memories import reconcile
from recall_core.memories.scopes import gist
from recall_core.memories.trust import looks_planted
from recall_core.store.reader import Store

MAX_FILES_SHOWN = 8
MAX_RULES_SHOWN = 12
MAX_TEXT_LENGTH = 90

Report = dict[str, Any]


def report_on(recall: Recall, store: Store, project: Project, adoption: Adoption) -> Report:
    """Return what adopting would do."""
    counts = Counter(places[0].path for places in adoption.lines.values())
    faults = {file.path: file.fault for file in adoption.files if file.text or file.fault}
    armed = [each for each in adoption.new if each.guards]
    stored = [rule for key, rule in adoption.stored.items() if key in adoption.lines]
    present = [*stored, *(each.rule for each in adoption.new)]
    turned_off = [rule for rule in present if rule.state == "deleted" or rule.guard_mode == "off"]
    erased = [
        key
        for key in adoption.lines
        if key in adoption.entries and adoption.entries[key].status == "declined"
    ]
    return {
        "files": [
            {"path": path, "rules": counts[path], "fault": fault or None} for path, fault in faults.items()
        ],
        "rules": len(adoption.lines),
        "enforced": [
            _row(store, project, each) for each in armed if set(each.guards) - set(each.findings.held)
        ],
        "warns": [_row(store, project, each, is_held=True) for each in armed if each.findings.held],
        "adopted_before": sum(rule.state != "deleted" and rule.guard_mode != "off" for rule in stored),
        "turned_off": len(turned_off) + len(erased),
        "own_already": len(adoption.own_already),
        "ending": len(adoption.gone),
        "proposals_withdrawn": len(adoption.proposals),
        "model": _questions(recall, project, adoption),
    }


def show(recall: Recall, report: Report, *, is_whole: bool) -> None:
    """Print a report. Unless it `is_whole`, long lists are cut to fit a screen."""
    files = [each for each in report["files"] if not each["fault"]]
    console.say(f"{counted(report['rules'], 'rule')} in {counted(len(files), 'file')}:")
    rows = [(each["path"], counted(each["rules"], "rule")) for each in files]
    _print_rows(rows, None if is_whole else MAX_FILES_SHOWN)
    for key, heading in (
        ("enforced", "Will be enforced"),
        ("warns", "Will only warn, since they would have stopped ordinary work here"),
    ):
        if report[key]:
            console.say(f"\n{heading} ({len(report[key]):,}):")
            rows = [(f"{each['source']}:{each['line']}", _described(each)) for each in report[key]]
            _print_rows(rows, None if is_whole else MAX_RULES_SHOWN)
    console.say()
    if report["rules"] and not (report["enforced"] or report["warns"] or report["adopted_before"]):
        console.say("No rule here will be enforced without a model.")
    for key, words in (
        ("adopted_before", "Adopted before: {}."),
        ("ending", "No longer in the files, and ending: {}."),
        ("turned_off", "Deleted or turned off by you, and staying so: {}."),
        ("own_already", "Among your own or your team's already, and left as they are: {}."),
        ("proposals_withdrawn", "Proposed by `recall import` from these files, and leaving review: {}."),
    ):
        if report[key]:
            console.say(words.format(counted(report[key], "rule")))
    _say_cost(report["model"])
    if recall.settings.guards != "on":
        console.say(f"Nothing is stopped while the guards setting is {recall.settings.guards}.")


def _row(store: Store, project: Project, new: NewRule, *, is_held: bool = False) -> Report:
    rule, guards = new.rule, [guard for guard in new.guards if (guard in new.findings.held) == is_held]
    near = reconcile.nearest(store, gist(rule), project, ["active"])
    return {
        "source": rule.source,
        "line": (rule.metadata or {})["line"],
        "text": rule.text,
        "scope": rule.scope or None,
        "sentence": sentence_for(guards, store.plugins),
        "gives_way_to": [own.short_id for own in near if own.trusted and conflicts.are_opposed(rule, own)],
        "looks_planted": looks_planted(rule.text),
    }


def _questions(recall: Recall, project: Project, adoption: Adoption) -> Report:
    """Count the rules that a model will be asked about, with those that wait already."""
    queue = Queue(recall, project)
    asked = {key for key, entry in adoption.entries.items() if entry.status == "asked"}
    back = [each for each in adoption.returning if each.source_hash not in asked and each.guard_mode != "off"]
    new = [*adoption.for_model, *(each.rule for each in adoption.new if each.guards), *back]
    fingerprints = {rule.source_hash for rule in (*new, *adoption.gone)}
    others = [rule for rule in queue.waiting() if rule.source_hash not in fingerprints]
    rules = [*new, *others]
    backend = _backend_name(recall) if rules else None
    calls = len(queue.batches(rules)) if backend else 0
    return {
        "rules": len(rules),
        "waiting_already": len(others),
        "backend": backend,
        "calls": calls,
        "most_calls": calls * CALLS_PER_BATCH,
    }


def _backend_name(recall: Recall) -> str | None:
    """Return the backend that will be asked, if any. Adopting needs none, so a broken one only warns."""
    try:
        return next((backend.name for backend in backends_to_try(recall)), None)
    except RecallError as error:
        console.warn(str(error))
        return None


def _say_cost(model: Report) -> None:
    rules = counted(model["rules"], "rule")
    if earlier := model["waiting_already"]:
        rules += f" ({model['rules'] - earlier:,} new, and {earlier:,} that Recall had before)"
    if model["backend"]:
        console.say(
            f"A model will be asked about {rules}, through {model['backend']}: "
            f"{counted(model['calls'], 'call')}, or at most {model['most_calls']:,} with repairs."
        )
    elif model["rules"]:
        console.say(f"There is no model to ask now. Once there is one, it is asked about {rules}.")
    console.say("A rule that gets no guard stays in its file, and Recall keeps no copy.")


def _described(row: Report) -> str:
    notes = (
        row["scope"] and f"Only {row['scope']}.",
        row["gives_way_to"] and f"Your own rule {row['gives_way_to'][0]} wins where they conflict.",
        row["looks_planted"] and f'Read this one: "{shorten(row["text"], MAX_TEXT_LENGTH)}"',
    )
    return " ".join(filter(None, (row["sentence"], *notes)))


def _print_rows(rows: list[tuple[str, str]], limit: int | None) -> None:
    if rows:
        console.table(("", "", ""), [("", *row) for row in rows[:limit]])
    if limit and rows[limit:]:
        console.say(f"And {len(rows) - limit:,} more, which --dry-run lists.")
