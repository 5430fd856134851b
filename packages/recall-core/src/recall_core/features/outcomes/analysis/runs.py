"""A command that ran, and what a series of them can teach."""

from __future__ import annotations

from typing import Literal

from recall_core.base.records import Record

#: `neutral` is an interrupt, a refusal, a search with no match, or a result that is not known.
Verdict = Literal["ok", "failed", "neutral"]


class Run(Record):
    command: str
    verdict: Verdict
    exit_code: int | None = None
    #: The most useful line of a failure's output. A tool wrote it, so it is never shown to an agent.
    error: str = ""
    #: Why it failed, in Recall's own words. Empty if that is not known.
    cause: str = ""
    #: A checksum that stays the same when the same error recurs.
    signature: str = ""


class Edit(Record):
    """A change to a file between two runs."""

    path: str


class Pairing(Record):
    """A success, and the failures that it fixed."""

    #: The distinct attempts at the goal that failed, oldest first.
    failures: tuple[Run, ...]
    fix: Run
    #: What the fix does differently from the first attempt, such as "add `-reconfigure`".
    change: str
    #: True if one occurrence is reason enough to warn the agent before it tries again.
    is_severe: bool = False
