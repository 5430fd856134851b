"""The words of a user message, and who wrote them. Hooks and past sessions have the same parts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

from recall_core import Payload

# `opencode run` puts quotes round an argument that has a space, and adds its stdin on the next line.
_QUOTED = r'\A"((?:\\"|[^"])*)"(?=\n|\Z)'


def words_of(parts: Sequence[Payload]) -> tuple[str, Literal["person", "unverified", "machine"]]:
    """Return the text and its author. The plugin has marked a command, and what was typed and not pasted."""
    own = [part for part in parts if part.text("type") == "text" and not part.get("synthetic")]
    mark = own[0].table("metadata").table("recall") if own else Payload()
    if "typed" in mark:
        return mark.text("typed"), "person"
    text = "\n".join(part.text("text") for part in own)
    if not own or mark.get("isCommand"):
        return text, "machine"
    return re.sub(_QUOTED, lambda quoted: quoted[1].replace('\\"', '"'), text), "unverified"


def has_paste(parts: Sequence[Payload], typed: str) -> bool:
    """True if a message has words beside those that were typed."""
    own = (part.text("text") for part in parts if part.text("type") == "text" and not part.get("synthetic"))
    return len(" ".join(own).split()) > len(typed.split())
