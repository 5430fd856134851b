"""The result of one of `recall doctor`'s checks."""

from __future__ import annotations

from typing import Literal

from recall_core.base.records import Record


class Check(Record):
    """One line of `recall doctor`: what was checked, and what was found."""

    subject: str
    #: A `fault` makes doctor exit non-zero. Its detail says what to do next.
    status: Literal["ok", "warning", "fault"]
    detail: str
