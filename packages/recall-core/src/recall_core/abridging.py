"""How much of a tool call is written down. Files and output hold secrets that no pattern would find."""

from __future__ import annotations

import os

from recall_core.events import BeforeTool, FileAccess, Outcome

MAX_LENGTH = 2000
MAX_FILES = 10
_SIGNS_OF_SECRETS = (
    ".env",
    ".pem",
    ".key",
    ".tfvars",
    "secret",
    "credential",
    "id_rsa",
    "id_ed",
    "netrc",
    "npmrc",
)


def abridged(event: BeforeTool | Outcome) -> BeforeTool | Outcome:
    """The start of the command, the paths, and the start of the lines that a call is about to add."""
    call, is_before = event.call, isinstance(event, BeforeTool)
    files = tuple(
        _changes(file) if is_before else FileAccess(path=file.path) for file in call.files[:MAX_FILES]
    )
    has_secret_text = "\n" in call.command and may_hold_secrets(call.command.partition("\n")[0])
    command = _start(call.command.partition("\n")[0] if has_secret_text else call.command)
    event = event.replace(call=call.replace(command=command, files=files, arguments=None))
    return event if is_before else event.replace(output="")


def may_hold_secrets(name: str) -> bool:
    return any(sign in name.lower() for sign in _SIGNS_OF_SECRETS)


def _changes(file: FileAccess) -> FileAccess:
    if may_hold_secrets(os.path.basename(file.path)):
        return FileAccess(path=file.path, added="…" * bool(file.added), removed="…" * bool(file.removed))
    return file.replace(added=_start(file.added), removed=_start(file.removed))


def _start(text: str) -> str:
    """Whole lines if possible, and otherwise whole words: half a credential would not be recognised."""
    start = text[:MAX_LENGTH]
    return text if start == text else start.rpartition("\n")[0] or start.rpartition(" ")[0]
