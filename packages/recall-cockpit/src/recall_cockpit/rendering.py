"""The templates, which escape every value, and the filters that word things for them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise

from jinja2 import Environment, PackageLoader, StrictUndefined

from recall_cockpit import vocabulary

# Controls, and whatever else shows as nothing or reorders the text.
_HIDDEN = (
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u2028-\u202e"
    r"\u2060-\u206f\u3164\ud800-\udfff\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    r"\U000e0000-\U000e0fff]|\r(?!\n)"
)
# Scripts and emoji need these, but never three in a row, nor between ASCII characters.
_JOINER = r"[\u061c\u200c-\u200f\ufe00-\ufe0f]"
_UNSEEN = re.compile(rf"{_HIDDEN}|{_JOINER}{{3,}}|(?<![^\x00-\x7f]){_JOINER}+(?![^\x00-\x7f])")


def visible(text: str) -> str:
    """Spell out hidden characters, since whoever approves a text must see all of it."""
    return _UNSEEN.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def excerpt(text: str, length: int = 300) -> str:
    """Shorten a text to one line. Jinja's `truncate` would drop the whole of a long word, such as a URL."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"


def highlighted(text: str, spans: Sequence[Sequence[int]]) -> list[tuple[str, bool]]:
    """Split a text at the start and end of each span, and say which parts are within one."""
    cuts = [0, *(cut for span in spans for cut in span), len(text)]
    return [(text[start:end], place % 2 == 1) for place, (start, end) in enumerate(pairwise(cuts))]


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
templates.filters |= {
    each.__name__: each for each in (visible, excerpt, highlighted, counted, age, day, moment)
}
templates.filters["number"] = "{:,}".format
templates.globals["words"] = vocabulary
