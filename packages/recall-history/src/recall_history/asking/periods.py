"""Reading a past period, such as "yesterday" or "3 days ago", in the local zone."""

import calendar
import re
from datetime import datetime, timedelta
from typing import NamedTuple

from dateutil import parser  # type: ignore[import-untyped]
from dateutil.relativedelta import relativedelta  # type: ignore[import-untyped]

from recall_core import RecallError

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_COUNTS = {
    "a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5,
    "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10,
}  # fmt: skip
_UNITS = ("minute", "hour", "day", "week", "month", "year")
_DAYS_BACK = {
    "today": 0, "this morning": 0, "this afternoon": 0, "this evening": 0,
    "yesterday": 1, "the day before yesterday": 2,
}  # fmt: skip

_WEEKDAY = "|".join(_WEEKDAYS)
_MONTH = "|".join((*_MONTHS, "sept", *(name[:3] for name in _MONTHS)))
# dateutil would take a number over 31 for a year.
_NTH = r"(?:3[01]|[0-2]?\d)(?:st|nd|rd|th)?"
_COUNT = "|".join((r"\d{1,4}", *_COUNTS))
_UNIT = "|".join(_UNITS)
_LEAD = "since|before|after|until|on|in|from|during|over"

# Words that can only mean a time. "Friday" and "May" may also be what a query is about.
_PLAIN = rf"""
    today | (?:the\ day\ before\ )?yesterday | last\ night | this\ (?:morning|afternoon|evening)
  | (?:{_COUNT})\ (?:{_UNIT})s?\ ago
  | (?:the\ )?(?:last|past)\ (?:{_COUNT})\ (?:{_UNIT})s? | (?:the\ last|(?:the\ )?past)\ (?:{_UNIT})
  | (?:this|last)\ (?:week|month|year|{_WEEKDAY})
"""
# 3/4 is left out, since it is two different days.
_DATE = rf"""
    \d{{4}}-\d\d?-\d\d?(?:[t\ ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:?\d\d)?)? | \d{{4}}/\d\d?/\d\d?
  | (?:(?:{_MONTH})\.?\ {_NTH} | (?:the\ )?{_NTH}\ (?:of\ )?(?:{_MONTH}))(?:,?\ \d{{4}})?
"""
_WHOLE_MONTH = rf"(?:{_MONTH})(?:,?\ \d{{4}})? | \d{{4}}-\d\d"
_IN_QUERY = re.compile(
    rf"""(?<![\w./-])(?:
        (?:(?P<lead>{_LEAD})\ )?(?P<plain>{_PLAIN})(?:['\u2019]s)?
      | (?P<needed_lead>{_LEAD})\ (?P<named>{_DATE}|{_WEEKDAY}|{_WHOLE_MONTH})
    )(?![\w(/-]|\.\w)""",
    re.VERBOSE | re.IGNORECASE,
)


class Period(NamedTuple):
    """From `start` up to, but not including, `end`. Both have a zone, and None is no bound."""

    start: datetime | None = None
    end: datetime | None = None

    def within(self, other: "Period") -> "Period":
        """Return the time that is in both."""
        starts, ends = filter(None, (self.start, other.start)), filter(None, (self.end, other.end))
        return Period(max(starts, default=None), min(ends, default=None))


class Mention(NamedTuple):
    """A period that a query names, and the rest of the query."""

    period: Period
    rest: str
    #: True of "on 4 March" or "on Friday", which may be when a thing was due, not when it was discussed.
    is_doubtful: bool = False


def between(since: str, until: str, now: datetime) -> Period:
    """Return the time from the start of `since` to the end of `until`, either of which may be empty.

    `now` is the local time, without a zone. Raises `RecallError` for words that name no period.
    """
    start, end = _required("since", since, now).start, _required("until", until, now).end
    if start and end and start >= end:
        raise RecallError(f"since ({since}) is later than until ({until}).")
    return Period(start, end)


def read(words: str, now: datetime, *, is_rough: bool = False) -> Period | None:
    """Return the period that these words name, or None. A day or month without a year is the latest one.

    With `is_rough`, "2 weeks ago" is the week around that day, as it is in speech.
    """
    words = " ".join(words.lower().split())
    try:
        found = _by_distance(words, now, is_rough) or _by_name(words, now) or _by_date(words, now)
        # The zone is applied last, since a day is not 24 hours long when the clocks change.
        return Period(found[0].astimezone(), found[1].astimezone()) if found else None
    except (ValueError, OverflowError, OSError):  # such as 30 February
        return None


def mentioned_in(query: str, now: datetime) -> Mention | None:
    """Return the first period that a query names, if any. A query may also be a period and no more."""
    query = " ".join(query.split())
    bare = query.rstrip("?. ").lower()
    if re.fullmatch(f"{_DATE}|{_WEEKDAY}", bare, re.VERBOSE) and (period := read(bare, now)):
        return Mention(period, "")
    for found in _IN_QUERY.finditer(query):
        if query.count('"', 0, found.start()) % 2:  # What is quoted is looked for as it stands.
            continue
        lead = (found["lead"] or found["needed_lead"] or "").lower()
        opens_an_end = lead in ("since", "after", "before", "until")
        if period := read(found["plain"] or found["named"], now, is_rough=not opens_an_end):
            start, end = period
            opened = {
                "since": (start, None),
                "after": (end, None),
                "before": (None, start),
                "until": (None, end),
            }
            rest = f"{query[: found.start()]} {query[found.end() :]}"
            return Mention(Period(*opened.get(lead, period)), " ".join(rest.split()), bool(found["named"]))
    return None


def _required(name: str, words: str, now: datetime) -> Period:
    """Return the period of the filter `name`, which has no bounds if the filter is empty."""
    if not words.strip():
        return Period()
    if period := read(words, now):
        return period
    raise RecallError(
        f"{name} cannot be {words[:60]!r}. "
        'Give a date such as 2026-03-14, or yesterday, Monday, "last week" or "3 days ago".'
    )


def _by_distance(words: str, now: datetime, is_rough: bool) -> tuple[datetime, datetime] | None:
    """Read "3 days ago", "the last 2 weeks", "the past month", or "3d" for short."""
    if short := re.fullmatch(r"(\d{1,4}) ?([hdwy])", words):
        words = f"{short[1]} {next(unit for unit in _UNITS if unit[0] == short[2])} ago"
    ago = re.fullmatch(rf"({_COUNT}) ({_UNIT})s?(?: ago)?", words)
    past = re.fullmatch(rf"(?:the )?(?:last|past) (?:({_COUNT}) )?({_UNIT})s?", words)
    if not (found := ago or past) or words in ("last week", "last month", "last year"):
        return None
    count, unit = _COUNTS.get(found[1]) or int(found[1] or 1), found[2]
    then = now - _length(unit, count)
    is_by_the_clock = unit in ("minute", "hour")
    start, end = (then, then) if is_by_the_clock else _whole("day", then)
    if past:
        return start, now if is_by_the_clock else _whole("day", now)[1]
    # "2 weeks ago" may be off by half a week either way.
    slack = (now - (now - _length(unit))) / 2 if is_rough and unit != "day" else timedelta()
    return start - slack, end + slack


def _by_name(words: str, now: datetime) -> tuple[datetime, datetime] | None:
    """Read "yesterday", "last week" or "Monday". A week starts on Monday."""
    today, _ = _whole("day", now)
    if words == "now":
        return now, now
    if words == "last night":
        return today - timedelta(hours=7), today + timedelta(hours=6)
    if words in _DAYS_BACK:
        return _whole("day", now - timedelta(_DAYS_BACK[words]))
    if found := re.fullmatch("(this|last) (week|month|year)", words):
        return _whole(found[2], now - _length(found[2], int(found[1] == "last")))
    which, _, name = words.rpartition(" ")
    named = [number for number, day in enumerate(_WEEKDAYS) if len(name) >= 3 and day.startswith(name)]
    if named and which in ("", "this", "last"):
        back = (now.weekday() - named[0]) % 7
        return _whole("day", now - timedelta(7 if which == "last" and not back else back))
    return None


def _by_date(words: str, now: datetime) -> tuple[datetime, datetime] | None:
    """Read a date, with or without a time, a month or a year."""
    if re.fullmatch(r"20\d\d", words):
        return _whole("year", now.replace(int(words), 1, 1))
    is_month = bool(re.fullmatch(_WHOLE_MONTH, words, re.VERBOSE))
    if not (is_month or re.fullmatch(_DATE, words, re.VERBOSE)):
        return None
    if ":" in words:
        moment = parser.isoparse(words.upper())
        return moment, moment
    has_year = bool(re.search(r"\d{4}", words))
    # 2000 is a leap year, so it has every day.
    day = parser.parse(words.removeprefix("the "), default=now.replace(2000, 1, 1), yearfirst=has_year)
    if not has_year:
        year = now.year if (day.month, day.day) <= (now.month, now.day) else now.year - 1
        while (day.month, day.day) == (2, 29) and not calendar.isleap(year):
            year -= 1
        day = day.replace(year=year)
    return _whole("month" if is_month else "day", day)


def _length(unit: str, count: int = 1) -> relativedelta:
    return relativedelta(**{f"{unit}s": count})


def _whole(unit: str, moment: datetime) -> tuple[datetime, datetime]:
    """Return the start and the end of the day, week, month or year that `moment` is in."""
    day = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    start = {
        "day": day,
        "week": day - timedelta(day.weekday()),
        "month": day.replace(day=1),
        "year": day.replace(month=1, day=1),
    }[unit]
    return start, start + _length(unit)
