"""Reading a rule's scope from its words."""

import json
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall_core.base.memory import SCOPE_FIELDS
from recall_core.language.dates import last_day
from recall_core.language.scope import read_scope

DATA = Path(__file__).parents[1] / "data"
TUESDAY = date(2026, 12, 8)


def scores(name):
    """How many scopes were read in full, and how many rules were given a limit that they do not have."""
    found = wrong = 0
    for labels in map(json.loads, (DATA / name).read_text().splitlines()):
        reading = read_scope(labels.pop("text"), TUESDAY)
        limits = {field: value for field in SCOPE_FIELDS if (value := getattr(reading, field))}
        found += bool(labels) and limits == labels
        wrong += not limits.items() <= labels.items()
    return found, wrong


@pytest.mark.parametrize(("name", "least", "most"), [("scopes.jsonl", 52, 0), ("scopes_more.jsonl", 40, 2)])
def test_the_model_labelled_sets(name, least, most):
    found, wrong = scores(name)

    assert found >= least
    assert wrong <= most


@pytest.mark.parametrize(
    ("words", "day"),
    [
        ("Tuesday", "2026-12-15"),
        ("this Tuesday", "2026-12-08"),
        ("next Friday", "2026-12-18"),
        ("Dec 8", "2026-12-08"),
        ("Dec 7", "2027-12-07"),
        ("20 December", "2026-12-20"),
        ("Friday 18th Dec 2026", "2026-12-18"),
        ("for the next week", "2026-12-15"),
        ("for the next seven days", "2026-12-15"),
        ("tomorrow", "2026-12-09"),
        ("for today", "2026-12-08"),
        ("the 3rd", "2027-01-03"),
        ("January", "2026-12-31"),
        ("end of February 2028", "2028-02-29"),
        ("the end of next month", "2027-01-31"),
        ("end of 2027", "2027-12-31"),
        ("next week", "2026-12-13"),
        ("for the next 2 months", "2027-02-08"),
        ("30 February", "None"),
        ("3/4", "None"),
    ],
)
def test_the_last_day(words, day):
    assert str(last_day(words, TUESDAY)) == day


@pytest.mark.parametrize(
    ("rule", "folder"),
    [
        ("In apps/web use pnpm. Everywhere else it is npm.", None),
        ("In apps/web use pnpm. Elsewhere there is npm.", None),
        ("Use pnpm in apps/web, ONLY there.", None),
        ("In apps/web, install everything with pnpm.", "apps/web"),
        ("In the web and admin folders, use pnpm.", "web|admin"),
    ],
)
def test_a_folder_is_the_scope_only_if_the_rule_speaks_of_no_other_place(rule, folder):
    assert read_scope(rule, TUESDAY).folder == folder


WORDS = (
    "in on until the use not never main a/ apps/b branch Friday 2026-13-40 31st of May , . : ( ) ` / * and"
)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=12), st.dates())
def test_any_words_are_read_and_only_a_scope_is_taken_out(words, today):
    reading = read_scope(text := " ".join(words), today)

    assert (reading.rest == text) == (reading[1:] == (None, None, None))
