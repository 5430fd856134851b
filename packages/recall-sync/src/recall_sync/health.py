"""What `recall doctor` and `recall sync status` say of how sync is going. Neither uses the network."""

from __future__ import annotations

from datetime import datetime

from recall_core import Check, Recall, RecallError
from recall_sync.settings import SyncSettings
from recall_sync.status import Status


def checks(recall: Recall) -> list[Check]:
    """Return doctor's line about sync, or none if it is off."""
    try:
        settings = SyncSettings.load(recall.home.path)
    except RecallError as error:
        return [Check(subject="sync", status="fault", detail=str(error))]
    if not settings.url:
        return []
    status = Status.load(recall.home.path)
    detail = f"{settings.url}. {in_words(status)}"
    if not status.failures:
        return [Check(subject="sync", status="warning" if status.problems else "ok", detail=detail)]
    # Being offline is no fault of the installation's, however long it lasts.
    return [Check(subject="sync", status="warning" if status.is_unreachable else "fault", detail=detail)]


def in_words(status: Status) -> str:
    """Return when the last sync was, and why any since have failed."""
    last = "It has not synced yet."
    if status.synced_at:
        last = f"Last synced {datetime.fromtimestamp(status.synced_at).astimezone():%Y-%m-%d %H:%M}."
    if not status.failures:
        return " ".join([last, *status.problems])
    tries = "The latest try" if status.failures == 1 else f"The latest {status.failures:,} tries"
    return f"{last} {tries} failed, and nothing is lost. {status.error} `recall sync` tries again."
