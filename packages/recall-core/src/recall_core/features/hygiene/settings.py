"""Hygiene's settings."""

import re

from recall_core.base.settings import Setting, Settings

_SIZE = r"(?i)^(\d{1,15}(?:\.\d+)?) *(?:([kmg])i?)?b?$"

JANITOR = Setting(name="janitor", default=True, help="Have a model tidy memories: on or off.", legacy=True)
JANITOR_INTERVAL_HOURS = Setting(
    name="janitor_interval_hours",
    default=24.0,
    help="The least time between two of the janitor's runs in a project.",
    minimum=0,
    legacy=True,
)
JANITOR_GRACE_HOURS = Setting(
    name="janitor_grace_hours",
    default=24.0,
    help="The janitor skips memories taught or changed more recently than this.",
    minimum=0,
    legacy=True,
)
AUTO_DEMOTE = Setting(name="auto_demote", default=False, help="Demote unused rules daily.", legacy=True)
DEMOTE_MIN_LOADS = Setting(
    name="demote_min_loads",
    default=20,
    help="How many briefings a rule must have been in before it can count as unused.",
    minimum=0,
    legacy=True,
)
DEMOTE_MIN_AGE_DAYS = Setting(
    name="demote_min_age_days",
    default=7,
    help="How old a rule must be before it can count as unused.",
    minimum=0,
    legacy=True,
)
COMPACT_THRESHOLD = Setting(
    name="compact_threshold",
    default="10MB",
    help="A size such as 500KB or 10MB, past which the daily upkeep shrinks the store.",
    pattern=_SIZE,
    legacy=True,
)
MAX_MEMORIES = Setting(
    name="max_memories",
    default=10_000,
    help="Warn when more memories than this are active; none is dropped. 0 never warns.",
    minimum=0,
    legacy=True,
)

SETTINGS = (
    JANITOR,
    JANITOR_INTERVAL_HOURS,
    JANITOR_GRACE_HOURS,
    AUTO_DEMOTE,
    DEMOTE_MIN_LOADS,
    DEMOTE_MIN_AGE_DAYS,
    COMPACT_THRESHOLD,
    MAX_MEMORIES,
)

_BYTES_IN = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}


def threshold_bytes(settings: Settings) -> int:
    [(number, unit)] = re.findall(_SIZE, settings.value_of(COMPACT_THRESHOLD))
    return int(float(number) * _BYTES_IN[unit.lower()])
