"""Text from a repository or a user, written so that Markdown shows it and does nothing with it."""

import re
from collections.abc import Iterable, Sequence

from recall_core import as_text, redact

# Also what GitHub makes a link, a formula or a list of. An underscore inside a word means nothing.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~#$@!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]")


def text(words: str) -> str:
    # Markdown's own escape keeps a tag from being one, so `as_text` need not rewrite it.
    pieces = (as_text(f"|{piece}|")[1:-1] for piece in redact(words).split("<"))
    escaped = _MARKUP.sub(lambda match: "\\" + match[0], "<".join(pieces).strip())
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", escaped)  # or it would start a numbered list


def link(label: str, page: str) -> str:
    return f"[{text(label)}]({page})"


def capped(entries: Sequence[str], limit: int) -> list[str]:
    rest = len(entries) - limit
    return [*entries[:limit], *([f"and {rest:,} more"] if rest > 0 else [])]


def section(heading: str, entries: Iterable[str]) -> list[str]:
    """Nothing if there are no entries."""
    lines = [f"- {entry}" for entry in entries]
    return ["", f"## {heading}", "", *lines] if lines else []
