"""Reading a host's JSON, where any field may be missing or of another type in another release."""

from __future__ import annotations

import json
from typing import Any

from recall_core.base.errors import RecallError
from recall_core.base.limits import MAX_PAYLOAD_BYTES
from recall_core.base.public import public
from recall_core.base.text import decode


@public("text", "prose", "tables", "table")
class Payload(dict[str, Any]):
    """A JSON object whose readers give an empty value in place of a missing or mistyped one."""

    def text(self, *names: str) -> str:
        """The first of the named fields that holds text."""
        return next((value for name in names if isinstance(value := self.get(name), str) and value), "")

    def prose(self, name: str) -> str:
        """A field that holds either text or a list of content blocks, of which those of type `text` count."""
        blocks = (block for block in self.tables(name) if block.text("type").lower() == "text")
        return self.text(name) or "\n".join(block.text("text") for block in blocks)

    def table(self, name: str) -> Payload:
        value = self.get(name)
        return Payload(value if isinstance(value, dict) else {})

    def tables(self, name: str) -> list[Payload]:
        return [Payload(item) for item in objects_in(self.get(name))]


def parse(data: bytes) -> Payload:
    if len(data) > MAX_PAYLOAD_BYTES:
        raise RecallError(f"Skipped a payload over {MAX_PAYLOAD_BYTES >> 20} MiB.")
    try:
        payload = json.loads(decode(data, errors="replace"))
    except RecursionError:
        raise RecallError("Skipped a payload that is nested too deeply.") from None
    except ValueError as error:
        raise RecallError(f"Skipped a payload that is not JSON: {error}.") from None
    if not isinstance(payload, dict):
        raise RecallError("Skipped a payload that is not a JSON object.")
    return Payload(payload)


def objects_in(array: object) -> list[dict[str, Any]]:
    """An array's own objects, not copies."""
    return [item for item in array if isinstance(item, dict)] if isinstance(array, list) else []
