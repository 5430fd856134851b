"""One memory: where it came from, what became of it, and the buttons that change its state."""

from collections.abc import Sequence

from starlette.responses import Response

from recall_cockpit.visit import Visit
from recall_cockpit.vocabulary import GUARD_MODES
from recall_core import Memory, RecallError, RuleGuards


def show(visit: Visit, status: int = 200, *, refusal: str = "", replaced: Sequence[Memory] = ()) -> Response:
    """Render a memory's page. `replaced` is what an approval would retire, for the user to confirm."""
    dossier = visit.curator.dossier(visit.memory_id)
    guards = RuleGuards(visit.recall, dossier.memory).described()
    return visit.render(
        "memory.html", status, dossier=dossier, guards=guards, refusal=refusal, replaced=replaced
    )


def delete(visit: Visit) -> Response:
    return visit.done("Deleted:", visit.curator.delete(*_shown(visit)))


def purge(visit: Visit) -> Response:
    """Show what would be erased. Once that is confirmed, erase it and say whether anything is left."""
    if "confirmed" not in visit.form:
        return visit.render("purge.html", preview=visit.curator.purge(*_shown(visit), is_dry_run=True))
    purged = visit.curator.purge(*_shown(visit))
    visit.notices.clear()  # they quote memories
    return visit.render("purged.html", 500 if purged.remains else 200, purged=purged)


def restore(visit: Visit) -> Response:
    receipt = visit.curator.restore(*_shown(visit))
    [memory] = receipt.memories
    if memory.state == "proposed":
        return visit.done("Back in review:", receipt)
    return visit.done(
        "Restored, with a conflict to review:" if memory.conflicts_with else "Restored:", receipt
    )


def set_guard_mode(visit: Visit) -> Response:
    if not (mode := visit.chosen("mode", GUARD_MODES)):
        raise RecallError("Choose one of the guard's modes.")
    return visit.done(f"Guard set to “{mode}”:", visit.curator.edit(*_shown(visit), guard_mode=mode))


def _shown(visit: Visit) -> tuple[str, str]:
    return visit.memory_id, visit.form.get("version", "")
