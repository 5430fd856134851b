"""What waits for the user's decision."""

from starlette.responses import RedirectResponse, Response

from recall_cockpit.rendering import counted
from recall_cockpit.visit import Visit

PAGE_SIZE = 25


def show(visit: Visit) -> Response:
    found = visit.curator.waiting(
        visit.project, limit=PAGE_SIZE + 1, offset=(visit.page_number - 1) * PAGE_SIZE
    )
    if not found and visit.page_number > 1:  # the last page's last entry has been decided
        return RedirectResponse(visit.here(page=None, done=visit.query.get("done")), 303)
    return visit.render("review.html", entries=found[:PAGE_SIZE], has_more=len(found) > PAGE_SIZE)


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
