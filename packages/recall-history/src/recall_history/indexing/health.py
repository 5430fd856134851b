"""What `recall doctor` says of the history."""

import os
import sys

from recall_core import Check, Recall, StoreError
from recall_history import database, switch


def check(recall: Recall) -> Check:
    home = recall.home.path
    path = home / switch.FILE_NAME
    if not switch.exists(home):
        return Check(subject="history", status="ok", detail="Off. `recall history index` turns it on.")
    try:
        with database.opened(path) as db:
            database.check(db)
            [[sessions]] = db.execute("SELECT count(*) FROM sessions")
            is_rewrite_due = bool(db.execute("SELECT 1 FROM rewrite_due").fetchone())
    except StoreError as error:
        return Check(subject="history", status="fault", detail=str(error))
    status = os.stat(path)
    if status.st_mode & 0o077 and sys.platform != "win32":
        return Check(
            subject="history", status="warning", detail=f"Others can read {path}. Run `chmod 600` on it."
        )
    if is_rewrite_due:
        detail = f"Erased text may still be in {path}. `recall history index` rewrites it."
        return Check(subject="history", status="warning", detail=detail)
    state = "On" if switch.is_on(home) else "Off, and still searchable"
    detail = f"{state}: {sessions:,} session{'' if sessions == 1 else 's'} in {status.st_size / 1e6:,.1f} MB."
    return Check(subject="history", status="ok", detail=detail)
