"""What waits for the user's decision."""

from starlette.responses import Response

from recall_cockpit.rendering import counted
from recall_cockpit.visit import Visit


def show(visit: Visit) -> Response:
    found = visit.curator.waiting(visit.project, **visit.window)
    return visit.render_list("review.html", found, visit.waiting_count)


def decide(visit: Visit, *, is_approved: bool) -> Response:
    """Several at once are confirmed first, as is one that would retire a memory that was not shown."""
    chosen = visit.form.getlist("one") or visit.form.getlist("chosen")
    if not chosen:
        return visit.go_back(visit.notices.post("Nothing was selected. Tick the entries first."))
    versions = {memory_id: version for memory_id, _, version in (each.rpartition(":") for each in chosen)}
    preview = visit.curator.decide(versions, is_approved=is_approved, is_dry_run=True)
    shown = {memory_id for each in versions for memory_id in visit.form.getlist(f"replaces-{each}")}
    is_meant = "one" in visit.form or "confirmed" in visit.form
    if not (is_meant and shown.issuperset(memory.id for memory in preview.replaced)):
        return visit.render("confirm.html", versions=versions, preview=preview, is_approved=is_approved)
    receipt = visit.curator.decide(versions, is_approved=is_approved)
    how_many = f" {counted(len(versions), 'entry', 'entries')}" if len(versions) > 1 else ""
    return visit.done(f"{'Approved' if is_approved else 'Rejected'}{how_many}:", receipt)
