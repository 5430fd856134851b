"""Recall's entry among a host's MCP servers."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from typing import Any

from recall_core.base.checks import Check
from recall_core.base.errors import RecallError
from recall_core.base.public import public
from recall_core.hosts.installer import Target, executable
from recall_core.hosts.wiring import documents
from recall_core.hosts.wiring.documents import Document

_NAME = "recall"
_ARGUMENTS = ["mcp", "start"]


def runs_recall(program: str) -> bool:
    return program.replace("\\", "/").rpartition("/")[2].lower() in ("recall", "recall.exe")


@public("__init__", "install", "command_in", "remove", "check")
class McpEntry:
    """Recall's entry in a host's table of servers.

    `servers` is the path of keys to that table, and `extra` has the fields that this host needs in an entry.
    """

    def __init__(self, servers: Sequence[str], extra: Mapping[str, Any] | None = None) -> None:
        self._path, self._extra = [*servers, _NAME], extra or {}

    def install(self, document: Document) -> None:
        """Add or update the entry. Whatever else the user has put in it, such as `env`, stays."""
        entry = documents.section(document, *self._path)
        if entry and not self.command_in(document):
            raise RecallError(f'It has another MCP server named "{_NAME}", which needs a different name.')
        for key, value in {"command": str(executable("recall")), "args": _ARGUMENTS}.items():
            if entry.get(key) != value:
                entry[key] = value
        for key, value in self._extra.items():
            entry.setdefault(key, value)

    def remove(self, document: Document) -> None:
        if self.command_in(document):
            documents.discard(document, self._path)

    def command_in(self, document: Document) -> str | None:
        """Return the program that the entry runs, if it is any installation of Recall."""
        command = str(documents.find(document, *self._path, "command"))
        arguments = documents.find(document, *self._path, "args")
        return command if runs_recall(command) and arguments == _ARGUMENTS else None

    @staticmethod
    def check(target: Target, commands: Sequence[str | None]) -> Check:
        """Check the entry for doctor. `commands` has each scope's `command_in`, in order of precedence."""
        command = next(filter(None, commands), None)
        if command and shutil.which(command, path=target.environ.get("PATH")):
            return Check(subject="MCP server", status="ok", detail=command)
        cause = f"{command} is gone." if command else "Not registered."
        return Check(subject="MCP server", status="fault", detail=f"{cause} {target.setup_advice}")
