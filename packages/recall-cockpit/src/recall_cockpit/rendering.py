"""The templates, which escape every value, and the filters that word things for them."""

import re
from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined

from recall_cockpit import vocabulary

# Controls, and the characters that hide text or reorder it. Joiners stay, since scripts and emoji need them.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]"
)


def visible(text: str) -> str:
    """Whoever approves a text must see all of it."""
    return _UNSEEN.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def age(time: str) -> str:
    then = datetime.fromisoformat(time)
    seconds = (datetime.now(UTC) - then).total_seconds()
    if seconds > 60 * 86400:
        return day(time)
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"


def day(time: str) -> str:
    then = _local(time)
    return f"{then.day} {then:%b %Y}"


def moment(time: str) -> str:
    return f"{day(time)}, {_local(time):%H:%M}"


def _local(time: str) -> datetime:
    then = datetime.fromisoformat(time)
    try:
        return then.astimezone()
    except (OverflowError, ValueError):  # an imported time can be at the very end of the calendar
        return then


templates = Environment(
    loader=PackageLoader("recall_cockpit"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters |= {each.__name__: each for each in (visible, counted, age, day, moment)}
templates.filters["number"] = "{:,}".format
templates.globals["words"] = vocabulary
