"""Tools for the agent, described without any one protocol in mind."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from recall_core.base.records import Record


class Tool(Record):
    """`function` gives the tool its name, description and typed arguments.

    Its first parameter receives the `Recall` handle. A `RecallError` reaches the agent as a failure.
    """

    function: Callable[..., Mapping[str, Any]]
    #: In place of the function's name, which cannot hold a dot.
    alias: str | None = None
    read_only: bool = False
    #: It can remove or overwrite something.
    destructive: bool = False
    idempotent: bool = False

    @property
    def name(self) -> str:
        return self.alias or self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())
