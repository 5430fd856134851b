"""Tools for the agent, described in a form that suits MCP and a host's native tools alike."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from recall_core.base.records import Record


class Tool(Record):
    """A tool for the agent. `function` gives it its name, its description and its typed arguments.

    The function's first parameter receives the `Recall` handle. A `RecallError` reaches the agent as a
    failure.
    """

    function: Callable[..., Mapping[str, Any]]
    #: The tool's name, if it is not the function's. A function's name cannot hold a dot.
    alias: str | None = None
    read_only: bool = False
    #: It can remove or overwrite something.
    destructive: bool = False
    idempotent: bool = False

    @property
    def name(self) -> str:
        """The name by which the agent calls it."""
        return self.alias or self.function.__name__

    @property
    def description(self) -> str:
        """The function's docstring, on one line."""
        return " ".join((self.function.__doc__ or "").split())
