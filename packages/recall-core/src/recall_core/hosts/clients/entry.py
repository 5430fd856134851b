"""The read-only server's entry among a client's MCP servers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

from recall_core.base.errors import RecallError
from recall_core.hosts.installer import McpConfig, executable
from recall_core.hosts.mcp_entry import runs_recall
from recall_core.hosts.wiring import documents
from recall_core.hosts.wiring.documents import Document
from recall_core.hosts.wiring.edits import Edit, JsonEdit, TomlEdit
from recall_core.hosts.wiring.rewrites import mentions

NAME = "recall-context"
_SUBCOMMAND = ["mcp", "server"]
_SUMMARY = "the read-only MCP server"

Status = Literal["absent", "installed", "drifted"]


class ContextEntry:
    def __init__(self, config: McpConfig) -> None:
        self.config, self.keys = config, [*config.keys, NAME]
        self._edit = TomlEdit if config.path.suffix == ".toml" else JsonEdit

    def command(self, store: str | None) -> list[str]:
        """Return what the client should run. `store` is the path of a separate store, if there is one."""
        root = ["--root", self.config.root] if self.config.root else []
        return [str(executable("recall")), *_SUBCOMMAND, *root, *(["--sqlite", store] if store else [])]

    def own_entry(self) -> Document | None:
        """Return the entry if it runs any installation of Recall. A file without its name is not parsed."""
        entry = self._read() if mentions(self.config.path, NAME) else None
        return entry if is_ours(entry) else None

    def status(self, command: Sequence[str]) -> Status:
        """Compare the entry with `command`. Raises `RecallError` if another server has its name."""
        if (entry := self._read()) in (None, {}):
            return "absent"
        if not is_ours(entry):
            raise RecallError(
                f'{self.config.path} has an MCP server named "{NAME}" that is not Recall\'s. '
                "Nothing was changed; rename it and try again."
            )
        return "installed" if entry == self._completed(entry, command) else "drifted"

    def installation(self, command: Sequence[str]) -> Edit:
        """Return the edit that writes the entry. What the user has added to it, such as `env`, stays."""
        return self._edit_for(self._completed(self.own_entry() or {}, command))

    def removals(self) -> list[Edit]:
        """Return an edit made from the entry as it stands, so that it is undone whatever its options were."""
        return [self._edit_for(entry)] if (entry := self.own_entry()) else []

    def found_in(self, document: Document) -> Any:
        """Return the entry, with `command` and `args` apart whichever way the client writes them."""
        entry = documents.find(document, *self.keys)
        words = documents.find(entry, "command")
        if self.config.lists_command and isinstance(words, list) and words:
            return {**entry, "command": words[0], "args": words[1:]}
        return entry

    def write(self, document: Document, entry: Document) -> None:
        """Reverse `found_in`."""
        written = dict(entry)
        if self.config.lists_command:
            written["command"] = [entry["command"], *written.pop("args")]
        documents.section(document, *self.keys).update(written)

    def _edit_for(self, entry: Document) -> Edit:
        def install(document: Document) -> None:
            self.write(document, entry)

        def remove(document: Document) -> None:
            if is_ours(self.found_in(document)):
                documents.discard(document, self.keys)
                if set(document) <= set(self.config.added_by_client):
                    document.clear()

        return self._edit(self.config.path, _SUMMARY, install, remove)

    def _completed(self, entry: Document, command: Sequence[str]) -> Document:
        missing = {key: value for key, value in self.config.extra.items() if key not in entry}
        return {**entry, "command": command[0], "args": list(command[1:]), **missing}

    def _read(self) -> Any:
        return self.found_in(self._edit.read(self.config.path))


def is_ours(entry: object) -> bool:
    if not (isinstance(entry, dict) and isinstance(arguments := entry.get("args"), list)):
        return False
    return runs_recall(str(entry.get("command"))) and arguments[:2] == _SUBCOMMAND
