"""Changes that are made once and never undone, such as a repair."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from recall_core.base.text import decode_text
from recall_core.hosts.wiring import json_text
from recall_core.hosts.wiring.documents import Document
from recall_core.hosts.wiring.edits import DocumentEdit, Edit, JsonEdit, TomlEdit


class _JsonRewrite(JsonEdit):
    @staticmethod
    def _serialise(document: Document, original: str) -> str:
        """Keep the file valid even when nothing is left in it, since Recall may not remove it."""
        return json_text.rewrite(original, document)


def rewrite_of(path: Path, summary: str, change: Callable[[Document], object]) -> DocumentEdit:
    def install(document: Document) -> None:
        change(document)

    return (TomlEdit if path.suffix == ".toml" else _JsonRewrite)(path, summary, install, lambda _: None)


def text_of(path: Path) -> str:
    """Return a file's text, or nothing if it cannot be read. Bad bytes are lost, so do not write it back."""
    try:
        return decode_text(path.read_bytes(), errors="replace") if path.is_file() else ""
    except OSError:
        return ""


def mentions(path: Path, *words: str) -> bool:
    text = text_of(path)
    return any(word in text for word in words)


def would_change(edit: Edit) -> bool:
    return edit.installed(text := text_of(edit.path)) != text
