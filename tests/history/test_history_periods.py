"""Reading "yesterday" and its like, as a filter and inside a query."""

import time
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall_core import RecallError
from recall_history.asking import periods

#: A Wednesday, three days after the clocks went forward in Berlin.
NOW = datetime.fromisoformat("2026-04-01T15:30")


@pytest.fixture(autouse=True)
def in_berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def written(period):
    return "..".join(f"{bound:%Y-%m-%d %H:%M}".removesuffix(" 00:00") if bound else "" for bound in period)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("today", "2026-04-01..2026-04-02"),
        (" Yesterday ", "2026-03-31..2026-04-01"),
        ("the day before yesterday", "2026-03-30..2026-03-31"),
        ("last night", "2026-03-31 17:00..2026-04-01 06:00"),
        ("this week", "2026-03-30..2026-04-06"),
        ("last week", "2026-03-23..2026-03-30"),
        ("the past week", "2026-03-25..2026-04-02"),
        ("last 3 days", "2026-03-29..2026-04-02"),
        ("last month", "2026-03-01..2026-04-01"),
        ("last year", "2025-01-01..2026-01-01"),
        ("Monday", "2026-03-30..2026-03-31"),
        ("thurs", "2026-03-26..2026-03-27"),
        ("wednesday", "2026-04-01..2026-04-02"),
        ("last wednesday", "2026-03-25..2026-03-26"),
        ("3 days ago", "2026-03-29..2026-03-30"),
        ("a week ago", "2026-03-25..2026-03-26"),
        ("two hours ago", "2026-04-01 13:30..2026-04-01 13:30"),
        ("3 days", "2026-03-29..2026-03-30"),
        ("now", "2026-04-01 15:30..2026-04-01 15:30"),
        ("2025", "2025-01-01..2026-01-01"),
        ("2w", "2026-03-18..2026-03-19"),
        ("2026-03-04", "2026-03-04..2026-03-05"),
        ("2026-03-04T10:00Z", "2026-03-04 11:00..2026-03-04 11:00"),
        ("2026-03-04 10:00", "2026-03-04 10:00..2026-03-04 10:00"),
        ("March 4", "2026-03-04..2026-03-05"),
        ("the 24th of December", "2025-12-24..2025-12-25"),
        ("8 May, 2023", "2023-05-08..2023-05-09"),
        ("may", "2025-05-01..2025-06-01"),
        ("2026-02", "2026-02-01..2026-03-01"),
    ],
)
def test_a_period_is_read_in_the_local_zone(words, expected):
    assert written(periods.read(words, NOW)) == expected


def test_a_day_on_which_the_clocks_change_is_whole():
    start, end = periods.read("sunday", NOW)

    assert (end - start).total_seconds() == 23 * 3600


@pytest.mark.parametrize("words", ["soon", "3/4", "2026-02-30", "2026-13-01", "9999 years ago", "0000-01-01"])
def test_what_is_no_period_is_refused_with_examples(words):
    with pytest.raises(RecallError, match=r"until cannot be .* yesterday"):
        periods.between("", words, NOW)


def test_an_end_before_the_start_is_refused():
    with pytest.raises(RecallError, match="later than"):
        periods.between("today", "yesterday", NOW)


@pytest.mark.parametrize(
    ("query", "expected", "rest"),
    [
        ("What did I do yesterday?", "2026-03-31..2026-04-01", "What did I do ?"),
        ("yesterday's cache bug", "2026-03-31..2026-04-01", "cache bug"),
        ("Friday?", "2026-03-27..2026-03-28", ""),
        ("the deploy on Friday", "2026-03-27..2026-03-28", "the deploy"),
        ("cache since last week", "2026-03-23..", "cache"),
        ("cache before March", "..2026-03-01", "cache"),
        ("the bug of 2 weeks ago", "2026-03-14 12:00..2026-03-22 12:00", "the bug of"),
    ],
)
def test_a_query_can_name_a_period(query, expected, rest):
    mention = periods.mentioned_in(query, NOW)

    assert (written(mention.period), mention.rest) == (expected, rest)


@pytest.mark.parametrize(
    "query",
    [
        "date.today() is naive",
        "today() is naive",
        "no Friday deploys",
        "it may fail",
        "may",
        "sync on monday.com",
        "logs/yesterday",
        "API version 2024-06-01",
        'the "updated yesterday" label',
        "3d",
    ],
)
def test_a_word_for_a_time_can_be_what_a_query_is_about(query):
    assert periods.mentioned_in(query, NOW) is None


WORDS = "last the past ago 0 3 31 9999 2026 - : T a may feb fri days year on since \u0130 \u017f \u0663 ?"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=5), st.sampled_from(["", " "]))
def test_any_words_are_a_period_or_none(words, gap):
    period = periods.read(gap.join(words), NOW)
    periods.mentioned_in(gap.join(words), NOW)

    assert period is None or period.start <= period.end


@pytest.mark.parametrize("words", ["march 32", "45 march", "the 99th of may"])
def test_a_day_that_no_month_has_is_not_read_as_the_first(words):
    assert periods.read(words, NOW) is None


def test_a_leap_day_without_a_year_is_the_latest_one():
    assert written(periods.read("29 February", NOW)) == "2024-02-29..2024-03-01"


def test_a_count_after_a_month_stays_in_the_query():
    mention = periods.mentioned_in("it failed in May 50 times", NOW)

    assert (written(mention.period), mention.rest) == ("2025-05-01..2025-06-01", "it failed 50 times")
