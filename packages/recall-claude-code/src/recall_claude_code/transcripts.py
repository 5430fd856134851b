"""Who said what in a Claude Code transcript. Rows go by their fields, since many repeat the conversation."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

from recall_claude_code.authorship import INTERACTIVE, without_pastes
from recall_core import Message, Payload

_NOT_CONVERSATION = ("isSidechain", "isMeta", "isCompactSummary")
_HOSTS_OWN = ("<command-", "<local-command-", "<bash-", "[Request interrupted")
_PROVENANCE = ("origin", "promptSource", "turnOrigin", "rowSource", "toolUseResult")
# What older versions put in the user's mouth, with no field to tell it by.
_UNMARKED = re.compile(
    r"\s*(?:<(?!pasted_content)[a-z]+[-_][\w-]+[ >]|Caveat: |\w+ hook feedback:"
    r"|This session is being continued)"
)
REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)
_MAX_ROW_BYTES = 16 << 20


def held(environ: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Sub-agents' transcripts lie deeper, and are left there."""
    folder = environ.get("CLAUDE_CONFIG_DIR") or Path(environ.get("HOME") or Path.home(), ".claude")
    for path in Path(folder, "projects").glob("*/*.jsonl"):
        yield str(path), _first_folder(path)


def _first_folder(path: Path) -> str:
    """The name of the transcript's own folder cannot tell `my-app` from `my/app`."""
    with contextlib.suppress(OSError):
        if path.is_file():  # opening a pipe would hang
            with path.open("rb") as file:
                while line := file.readline(_MAX_ROW_BYTES):
                    if b'"cwd"' in line and (folder := Payload.parse(line).text("cwd")):
                        return folder
    return ""


def typed_part(prompt: str) -> str:
    return "" if prompt.lstrip().startswith(_HOSTS_OWN) else without_pastes(prompt)


def messages_in(rows: Iterable[Payload], part_of: Callable[[str], str] = typed_part) -> Iterator[Message]:
    """`part_of` gives what counts of a prompt."""
    for row in rows:
        if not any(map(row.get, _NOT_CONVERSATION)):
            at = row.text("timestamp") or None
            for author, text in _said_in(row):
                yield Message(text=text if author == "agent" else part_of(text), author=author, at=at)


def _said_in(row: Payload) -> Iterator[tuple[Literal["person", "unverified", "agent"], str]]:
    kind, message, attachment = row.text("type"), row.table("message"), row.table("attachment")
    if kind == "assistant":
        yield "agent", message.prose("content")
        for call in (block for block in message.tables("content") if block.get("type") == "tool_use"):
            yield "agent", f"[{call.text('name')}] {call.table('input').text('command', 'file_path')}"
    elif kind == "attachment" and attachment.text("type") == "queued_command" and _is_humans(attachment):
        yield "person", attachment.prose("prompt")
    elif kind == "user" and row.text("userFeedback"):  # a tool's output can fake the rest of such a row
        yield "person", row.text("userFeedback")
    elif kind == "user" and row.text("promptSource") == "sdk":
        yield "unverified", message.prose("content")
    elif kind == "user" and _is_humans(row) and row.text("promptSource") != "system":
        yield "person", message.prose("content")
    elif kind == "user" and _is_from_before_origins(row):
        yield "unverified", _without_the_hosts_blocks(message)


def _is_from_before_origins(row: Payload) -> bool:
    is_result = any(block.text("type") == "tool_result" for block in row.table("message").tables("content"))
    is_interactive = (row.text("entrypoint") or "cli") in INTERACTIVE
    return is_interactive and not is_result and not any(name in row for name in _PROVENANCE)


def _without_the_hosts_blocks(message: Payload) -> str:
    """An editor's selection, for one, comes as a block of its own beside the prompt."""
    blocks = [message.text("content"), *(block.text("text") for block in message.tables("content"))]
    texts = (REMINDER.sub("", block) for block in blocks)
    return "\n".join(text for text in texts if text and not _UNMARKED.match(text))


def _is_humans(part: Payload) -> bool:
    return part.table("origin").text("kind") == "human"
