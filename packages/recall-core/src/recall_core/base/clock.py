"""Times as Recall stores them: ISO 8601 in UTC, all of one width, so that they sort as text."""

from datetime import UTC, date, datetime, timedelta


def timestamp(moment: datetime) -> str:
    """Return `moment` in the stored form."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def now() -> str:
    """Return the present time in the stored form."""
    return timestamp(datetime.now(UTC))


def today() -> date:
    """Return the present day in the local zone."""
    return datetime.now(UTC).astimezone().date()


def day_of(when: str) -> date:
    """Return the day of a stored time in the local zone."""
    return datetime.fromisoformat(when).astimezone().date()


def from_epoch(seconds: float) -> str:
    """Convert seconds since the epoch to the stored form."""
    return timestamp(datetime.fromtimestamp(seconds, UTC))


def parse(given: str) -> str:
    """Convert an ISO 8601 date or time to the stored form. UTC is the default zone. Raises `ValueError`."""
    moment = datetime.fromisoformat(given.strip().upper())
    try:
        return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except OverflowError:
        raise ValueError("the time is out of range") from None


def ago(seconds: float) -> str:
    """Return the time that many seconds ago, in the stored form."""
    return timestamp(datetime.now(UTC) - timedelta(seconds=seconds))


def seconds_since(when: str) -> float:
    """Return the seconds that have passed since a stored time."""
    return (datetime.now(UTC) - datetime.fromisoformat(when)).total_seconds()


def readable(when: str) -> str:
    """Format a stored time for a person, in the local zone."""
    return datetime.fromisoformat(when).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def age(when: str) -> str:
    """Say how long ago a stored time was, as in "3 days ago"."""
    seconds = seconds_since(when)
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if (count := int(seconds // length)) > 0:
            return f"{count} {unit} ago" if count == 1 else f"{count} {unit}s ago"
    return "just now"
