"""Recall's fenced part of MEMORY.md, the index that Claude Code loads into every session."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from recall_core import Edit, RecallError

BEGIN, END = "<!-- BEGIN RECALL -->", "<!-- END RECALL -->"
# Claude Code loads no more than this.
MAX_LINES, MAX_BYTES = 200, 25_000

_HEADING = "## Mirrored from Recall (already stored; do not edit these or save them again)"
_NEWLINE = re.compile(r"\r\n?|\n")
_LINK = re.compile(r"- \[[\w-]+\]\(recall-[0-9a-f]+\.md\)")


class Index(Edit):
    """It takes as many of the `links` as fit beside all that is not Recall's."""

    is_backed_up = False

    def __init__(self, folder: Path, links: Sequence[str] = ()) -> None:
        super().__init__(folder / "MEMORY.md", "the index of mirrored rules")
        self.stays_when_empty = self.path.is_symlink()
        self._links = links

    def installed(self, text: str | None) -> str:
        text = text or ""
        for count in range(len(self._links), 0, -1):
            fenced = self._with_fence(text, [BEGIN, _HEADING, *self._links[:count], END])
            size = len(fenced.encode(errors="replace"))
            if size <= MAX_BYTES and fenced.rstrip("\n").count("\n") < MAX_LINES:
                return fenced
        return self.removed(text)

    def removed(self, text: str) -> str:
        if not (parts := self._around_fence(text)):
            return text
        (before, after), newline = parts, _newline_of(text)
        return before + after.removeprefix(newline) if after else before.removesuffix(newline)

    def _with_fence(self, text: str, lines: Sequence[str]) -> str:
        newline = _newline_of(text)
        # A file without a final newline stays without, which tells `removed` to take the added one back.
        is_open_ended = text and not text.endswith(("\n", newline))
        at_the_end = (text + newline, "") if is_open_ended else (text, newline)
        before, after = self._around_fence(text) or at_the_end
        return before + newline.join(lines) + after

    def _around_fence(self, text: str) -> tuple[str, str] | None:
        if BEGIN not in text and END not in text:
            return None
        before, _, rest = text.partition(BEGIN)
        inside, is_closed, after = rest.partition(END)
        if not is_closed or (text.count(BEGIN), text.count(END)) != (1, 1):
            raise RecallError(
                f"{self.path} needs one {BEGIN} and then one {END}. "
                "Nothing was changed; restore the marker, or delete Recall's part."
            )
        # The agent may file a memory of its own inside the fence. That moves out, and is not lost.
        lines = _NEWLINE.split(inside)
        strays = [line for line in lines if line.strip() not in ("", _HEADING) and not _LINK.match(line)]
        return before, "".join(_newline_of(text) + line for line in strays) + after


def _newline_of(text: str) -> str:
    """The fence's own, or else the file's first."""
    found = _NEWLINE.search(text, max(text.find(BEGIN), 0))
    return found[0] if found else "\n"
