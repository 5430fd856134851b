"""Reading a host's JSON, where any field may be missing or of another type in another release."""

from __future__ import annotations

import json
import os
from typing import Any

from recall_core.base.errors import RecallError
from recall_core.base.limits import MAX_PAYLOAD_BYTES
from recall_core.base.public import public
from recall_core.base.text import decode_text

_MAX_FIRST_ROW_BYTES = 2 << 20


@public("parse", "first_row", "text", "prose", "tables", "table")
class Payload(dict[str, Any]):
    """A JSON object whose methods return an empty value for a field that is missing or of the wrong type."""

    @staticmethod
    def parse(text: str | bytes) -> Payload:
        """Return the JSON object in a text, or an empty one if it holds anything else."""
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            return Payload()
        return Payload(value if isinstance(value, dict) else {})

    @staticmethod
    def first_row(path: str | None) -> Payload:
        """Return the object on a file's first line, or an empty one if it cannot be read."""
        if not (path and os.path.isfile(path)):  # Opening a pipe would hang the hook.
            return Payload()
        try:
            with open(path, "rb") as file:
                return Payload.parse(file.readline(_MAX_FIRST_ROW_BYTES))
        except OSError:
            return Payload()

    def text(self, *names: str) -> str:
        """Return the first of the named fields that holds text."""
        for name in names:
            if isinstance(value := self.get(name), str) and value:
                return value
        return ""

    def prose(self, name: str) -> str:
        """Return a field's text. If it is a list of content blocks, join the blocks of type `text`."""
        blocks = (block for block in self.tables(name) if block.text("type").lower() == "text")
        return self.text(name) or "\n".join(block.text("text") for block in blocks)

    def table(self, name: str) -> Payload:
        """Return a field that holds an object."""
        value = self.get(name)
        return Payload(value if isinstance(value, dict) else {})

    def tables(self, name: str) -> list[Payload]:
        """Return the objects in a field that holds an array."""
        return [Payload(item) for item in objects_in(self.get(name))]


def parse(data: bytes) -> Payload:
    """Read a host's bytes as a payload. Raises `RecallError` if they are not a JSON object, or too many."""
    if len(data) > MAX_PAYLOAD_BYTES:
        raise RecallError(f"Skipped a payload over {MAX_PAYLOAD_BYTES >> 20} MiB.")
    try:
        payload = json.loads(decode_text(data, errors="replace"))
    except RecursionError:
        raise RecallError("Skipped a payload that is nested too deeply.") from None
    except ValueError as error:
        raise RecallError(f"Skipped a payload that is not JSON: {error}.") from None
    if not isinstance(payload, dict):
        raise RecallError("Skipped a payload that is not a JSON object.")
    return Payload(payload)


def read_tail(path: str | None, max_bytes: int) -> bytes:
    """Return the end of a file, which may start within a line, or nothing if it cannot be read."""
    if not (path and os.path.isfile(path)):  # Opening a pipe would hang the hook.
        return b""
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - max_bytes))
            return file.read(max_bytes)
    except OSError:
        return b""


def objects_in(array: object) -> list[dict[str, Any]]:
    """Return the objects in a JSON array. They are not copies, so a change to one changes the array."""
    return [item for item in array if isinstance(item, dict)] if isinstance(array, list) else []
