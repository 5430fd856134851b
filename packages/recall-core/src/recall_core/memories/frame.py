"""How a memory is written for a model: on one line, labelled, and unable to close or forge a frame."""

import re

from recall_core.base.memory import Memory
from recall_core.base.text import one_line

OPEN, CLOSE = "<recall-notes>", "</recall-notes>"

# Any closing tag, and opening ones that hosts and Recall use. `List<T>` and `a < b` are left as written.
_TAG_START = (
    r"(?i)[<\uff1c\ufe64](?=[/\uff0f|]|\W{0,9}(?:recall|system)"
    r"|user>|human\b|assistant\b|function_|tool_|task-|command-|[a-z]+:[a-z])"
)
_SOURCES = {"agent": "agent's note", "observed": "observed", "repo": "from the repository"}


def as_text(words: str) -> str:
    line = one_line(words)
    return re.sub(_TAG_START, "&lt;", line) if "<" in line or not line.isascii() else line


def line_for(memory: Memory, *, with_id: bool = False) -> str:
    labels = [] if memory.project_id else ["all projects"]
    if memory.scope:
        wins = memory.trusted and not memory.has_expired
        labels.append(f"only {as_text(memory.scope)}{'; beats wider notes' if wins else ''}")
    if memory.is_team_rule:
        labels.append("team rule")
    elif not memory.trusted:
        labels.append(f"{_SOURCES[memory.origin]}, not confirmed by the user")
    identity = f"(id: {memory.id}) " if with_id else ""
    fix = f" Fix: {as_text(memory.fix)}" if memory.fix else ""
    return (
        f"- [{memory.type}] {identity}{''.join(f'({label}) ' for label in labels)}{as_text(memory.text)}{fix}"
    )


def without_notes(text: str) -> str:
    """Remove Recall's notes, which a host may have saved within a prompt or a result, and cut short."""
    return re.sub(rf"(?s){OPEN}.*?(?:{CLOSE}|\Z)", "", text) if OPEN in text else text


def framed(*lines: str) -> str:
    return "\n".join([OPEN, *filter(None, lines), CLOSE])
