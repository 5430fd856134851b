"""What waits for the user's decision."""

import re
from collections.abc import Iterable
from itertools import islice

from starlette.responses import RedirectResponse, Response

from recall_cockpit.rendering import counted
from recall_cockpit.visit import PAGE_SIZE, Visit

#: One decision is one transaction, and its confirmation lists every entry.
MAX_SELECTED = 1000


def show(visit: Visit) -> Response:
    with visit.recall.read() as store:
        revision = store.revision()  # before the list, so that it covers nothing that came after
    found = visit.curator.waiting(visit.project, **visit.window)
    ticked = _still_ticked(visit)
    return visit.render_list(
        "review.html",
        found,
        visit.curator.count_waiting(visit.project, with_quiet=True),
        revision=revision,
        ticked=ticked,
        ticked_elsewhere=len(ticked.keys() - {entry.memory.id for entry in found[:PAGE_SIZE]}),
        most=MAX_SELECTED,
    )


def select(visit: Visit) -> Response:
    """Keep the page's ticks, or else select nothing, or all that waited when the page was shown."""
    _keep_ticks(visit)
    if "none" in visit.form:
        visit.ticks[visit.project_key] = {}
    elif re.fullmatch("[0-9]{1,15}", revision := visit.form.get("all", "")):
        waiting = visit.curator.waiting_versions(visit.project, as_of=int(revision))
        visit.ticks[visit.project_key] = dict(islice(waiting.items(), MAX_SELECTED))
    return RedirectResponse(visit.back, 303)


def decide(visit: Visit, *, is_approved: bool) -> Response:
    """Approve or reject. Confirm first if there are several, or one would retire a memory not shown."""
    ticked = _keep_ticks(visit)
    if not (versions := _versions(visit.form.getlist("one")) or ticked):
        return visit.go_back(visit.notices.post("Nothing was selected. Tick the entries first."))
    preview = visit.curator.decide(versions, is_approved=is_approved, is_dry_run=True)
    shown = {memory_id for each in versions for memory_id in visit.form.getlist(f"replaces-{each}")}
    is_meant = "one" in visit.form or "confirmed" in visit.form
    if not (is_meant and shown.issuperset(memory.id for memory in preview.replaced)):
        return visit.render("confirm.html", versions=versions, preview=preview, is_approved=is_approved)
    receipt = visit.curator.decide(versions, is_approved=is_approved)
    kept = visit.ticks.get(visit.project_key, {})
    visit.ticks[visit.project_key] = {each: kept[each] for each in kept if each not in versions}
    how_many = f" {counted(len(versions), 'entry', 'entries')}" if len(versions) > 1 else ""
    return visit.done(f"{'Approved' if is_approved else 'Rejected'}{how_many}:", receipt)


def _keep_ticks(visit: Visit) -> dict[str, str]:
    """Return what the form chooses. From a page of the queue, the ticks of its other pages count too."""
    chosen = _versions(visit.form.getlist("chosen"))
    if listed := visit.form.getlist("listed"):
        elsewhere = {each: version for each, version in _still_ticked(visit).items() if each not in listed}
        chosen = visit.ticks[visit.project_key] = elsewhere | chosen
    return chosen


def _still_ticked(visit: Visit) -> dict[str, str]:
    """Return the kept ticks, without those whose entry has changed or been decided."""
    if not (ticked := visit.ticks.get(visit.project_key)):
        return {}
    waiting = visit.curator.waiting_versions(visit.project)
    return {each: version for each, version in ticked.items() if waiting.get(each) == version}


def _versions(values: Iterable[str]) -> dict[str, str]:
    return {memory_id: version for memory_id, _, version in (each.rpartition(":") for each in values)}
