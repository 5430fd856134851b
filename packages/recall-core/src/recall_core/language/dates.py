"""Reading the last day of a period from English words, such as "Friday" or "the end of March"."""

import re
from datetime import date, timedelta

from recall_core.language.words import NUMBERS

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip

_WEEKDAY = "|".join((*WEEKDAYS, "mon", "tues?", "wed", "thu(?:rs?)?", "fri"))
_MONTH = "|".join((*_MONTHS, "sept", *(name[:3] for name in _MONTHS)))
_NTH = r"\d\d?(?:st|nd|rd|th)?"
_UNIT = "day|week|month|quarter|year"

#: What can follow "until". 3/4 is left out, since it is two different days.
DAY = rf"""(?:
    (?:(?:{_WEEKDAY}),?\ )?(?:
        \d{{4}}[-/]\d\d?[-/]\d\d?
      | (?:(?:{_MONTH})\.?\ (?:the\ )?{_NTH} | (?:the\ )?{_NTH}\ (?:of\ )?(?:{_MONTH})) (?:,?\ \d{{4}})?
      | the\ \d\d?(?:st|nd|rd|th)(?=$|[^\w ]|\ (?:do|don.?t|never|always|no|use|we|you|please)\b))
  | (?:the\ )?end\ of\ (?:(?:the\ |this\ |next\ )?(?:{_UNIT}) | q[1-4] | \d{{4}})
  | (?:(?:the\ )?end\ of\ )?(?:{_MONTH})(?:\ \d{{4}})?
  | (?:this\ |next\ )?(?:{_WEEKDAY})(?:\ (?:morning|afternoon|evening|night))?
  | next\ (?:week|month|quarter|year) | today | tonight | tomorrow
)"""
#: A period that starts now, and needs no "until".
PERIOD = rf"""(?:
    for\ the\ next\ (?:(?:\d{{1,3}}|{"|".join(NUMBERS)})\ )?(?:day|week|month)s?
  | (?:for\ )?(?:the\ rest\ of\ (?:the|this)|this)\ (?:{_UNIT})
  | for\ today
)"""


def last_day(words: str, today: date) -> date | None:
    """Return the last day of a `DAY` or a `PERIOD` that was said `today`, or None if there is no such day.

    A named day is included. A period is not: "until March" ends on the last day of February.
    """
    words = " ".join(words.lower().split())
    if not re.fullmatch(f"{DAY}|{PERIOD}", words, re.VERBOSE):
        return None
    try:
        if words.startswith("for the next"):
            return _after_count(words, today)
        return _by_calendar(words, today) or _by_distance(words, today)
    except (ValueError, OverflowError):  # such as 30 February
        return None


def _by_calendar(words: str, today: date) -> date | None:
    """Read a date or a month. Without a year, it is the next one."""
    if found := re.search(r"(\d{4})[-/](\d+)[-/](\d+)", words):
        return date(*map(int, found.groups()))
    year, day = re.search(r"\d{4}", words), re.search(r"\b(\d\d?)(?:st|nd|rd|th)?\b", words)
    years = [int(year[0])] if year else [today.year, today.year + 1]
    if named := re.search(rf"\b(?:{_MONTH})\b", words):
        month = [name[:3] for name in _MONTHS].index(named[0][:3]) + 1
        last_month = month if "end of" in words else month - 1
        ends = (date(each, month, int(day[1])) if day else _end_of_month(each, last_month) for each in years)
    elif quarter := re.search(r"q(\d)", words):
        ends = (_end_of_month(each, 3 * int(quarter[1])) for each in years)
    elif day:
        month_start = today if int(day[1]) >= today.day else _end_of("month", today) + timedelta(1)
        return month_start.replace(day=int(day[1]))
    else:
        return date(years[0], 12, 31) if year else None
    return next((end for end in ends if year or end >= today), None)


def _after_count(words: str, today: date) -> date:
    """Read "for the next 3 days", "for the next two weeks" or "for the next month"."""
    *_, count, unit = words.removesuffix("s").split()
    number = int(count) if count.isdigit() else NUMBERS.get(count, 1)
    if unit != "month":
        return today + timedelta(number * (7 if unit == "week" else 1))
    end = _end_of_month(today.year, today.month + number)
    return end.replace(day=min(today.day, end.day))


def _by_distance(words: str, today: date) -> date:
    """Read a weekday, "today", "tomorrow", or the end of this or the next week, month, quarter or year."""
    if named := re.search(rf"\b(?:{_WEEKDAY})\b", words):
        ahead = ([name[:3] for name in WEEKDAYS].index(named[0][:3]) - today.weekday()) % 7
        # "Next Friday" is taken as that of next week: a rule had better last too long than end early.
        is_this_week = today.weekday() + ahead < 7
        is_skipped = is_this_week if "next" in words else not ahead and "this" not in words
        return today + timedelta(ahead + 7 if is_skipped else ahead)
    if words == "tomorrow":
        return today + timedelta(1)
    if words in ("today", "tonight", "for today"):
        return today
    unit = words.split()[-1]
    end = _end_of(unit, today)
    return _end_of(unit, end + timedelta(1)) if "end of next" in words else end


def _end_of(unit: str, day: date) -> date:
    """Return the last day of the day, week, month, quarter or year that `day` is in."""
    if unit in ("day", "week"):
        return day + timedelta(6 - day.weekday() if unit == "week" else 0)
    months = {"month": 1, "quarter": 3, "year": 12}[unit]
    return _end_of_month(day.year, day.month + -day.month % months)


def _end_of_month(year: int, month: int) -> date:
    """Return the last day of a month. It may be 0 or above 12, and is then in another year."""
    return date(year + month // 12, month % 12 + 1, 1) - timedelta(1)
