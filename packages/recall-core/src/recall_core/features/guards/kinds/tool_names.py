"""Reading a tool's name, which is `mcp__jira__createIssue` in one host and `@jira/createIssue` in another."""

from __future__ import annotations

import re

MAX_LENGTH = 200

_WORD = r"[A-Z]+(?![a-z])[\d*]*|[A-Z*]?[a-z\d*]+|\*"


def words_in(name: str) -> list[str]:
    """Return the lower-case words of a name or a pattern, without a host's "mcp" before them."""
    words = [word.lower() for word in re.findall(_WORD, name[:MAX_LENGTH])]
    return words[1:] if words[:1] == ["mcp"] else words


def names_of(name: str) -> list[str]:
    """Return the tool's name in snake_case: whole, and with less and less of its server's name."""
    words = words_in(name)
    parts = re.split(r"__|[/.:]", name)
    own = words_in(parts[-1] if parts[1:] else name.rpartition("-")[2])  # or it is `jira-createIssue`
    is_unmarked = name.startswith("mcp_") and own == words  # nothing shows where the server's name ends
    shortest = 1 if is_unmarked else len(own)
    return ["_".join(words[start:]) for start in range(len(words) - shortest + 1)]
