"""The button on a notice."""

from starlette.responses import Response

from recall_cockpit.visit import Visit
from recall_core import RecallError


def undo(visit: Visit) -> Response:
    notice = visit.notices.get(visit.form.get("key", ""))
    if not (notice and notice.receipt):
        raise RecallError("That change has been undone already, or is too old to undo.")
    warnings = visit.curator.undo(notice.receipt)
    return visit.go_back(visit.notices.post(" ".join(["Undone.", *warnings]), key=notice.key))
