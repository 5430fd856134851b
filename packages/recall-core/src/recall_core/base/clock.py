"""Times as Recall stores them: ISO 8601 in UTC, of one width, so that they sort as text."""

from datetime import UTC, datetime, timedelta


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def now() -> str:
    return timestamp(datetime.now(UTC))


def from_epoch(seconds: float) -> str:
    return timestamp(datetime.fromtimestamp(seconds, UTC))


def parse(given: str) -> str:
    """A date or time in ISO 8601, which is in UTC unless it says otherwise. Raises `ValueError`."""
    moment = datetime.fromisoformat(given.strip().upper())
    try:
        return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except OverflowError:
        raise ValueError("the time is out of range") from None


def ago(seconds: float) -> str:
    return timestamp(datetime.now(UTC) - timedelta(seconds=seconds))


def seconds_since(when: str) -> float:
    return (datetime.now(UTC) - datetime.fromisoformat(when)).total_seconds()


def readable(when: str) -> str:
    """In local time."""
    return datetime.fromisoformat(when).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def age(when: str) -> str:
    """How long ago, as a person would say it."""
    seconds = seconds_since(when)
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if (count := int(seconds // length)) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"
