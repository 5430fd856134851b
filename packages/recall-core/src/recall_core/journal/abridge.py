"""How much of a tool call is written down. Files and output hold secrets that no pattern would find."""

from __future__ import annotations

from pathlib import PurePath

from recall_core.base.events import BeforeTool, FileAccess, Outcome
from recall_core.base.text import storable, vocabulary

MAX_LENGTH = 2000
MAX_FILES = 10
OUTPUT_START, OUTPUT_END = 1000, 2000
#: Redaction sees this far past a cut, which is more than a private key is long.
MARGIN = 6000

_SIGNS_OF_SECRETS = vocabulary(".env .pem .key .tfvars secret credential id_rsa id_ed netrc npmrc")
_SIGNS_OF_FAILURE = ("fail", "error", "fatal", "panic", "traceback", "exception", "not found")


def abridged(event: BeforeTool | Outcome) -> BeforeTool | Outcome:
    """The start of the command, the paths, and the start of what a call adds or the ends of an error."""
    call, is_before = event.call, isinstance(event, BeforeTool)
    files = (_changes(file) if is_before else FileAccess(path=file.path) for file in call.files[:MAX_FILES])
    command = "…" if _writes_secrets(call.command) else _start(call.command)
    event = event.replace(call=call.replace(command=command, files=tuple(files), arguments=None))
    return event.replace(output=failure_output(event)) if isinstance(event, Outcome) else event


def failure_output(outcome: Outcome) -> str:
    """Redacted. Empty unless it may tell of a failure."""
    output, call = outcome.output, outcome.call
    if outcome.status != "failed":
        end = output[-OUTPUT_END:].lower()
        if (
            call.kind != "shell"
            or may_hold_secrets(call.command)
            or not any(map(end.__contains__, _SIGNS_OF_FAILURE))
        ):
            return ""
    from recall_core.redaction import redact

    if len(output) <= OUTPUT_START + OUTPUT_END:
        return redact(storable(output))
    start, end = (
        redact(storable(part)) for part in (output[: OUTPUT_START + MARGIN], output[-OUTPUT_END - MARGIN :])
    )
    return "\n".join(
        [start[:OUTPUT_START].rpartition("\n")[0], end[-OUTPUT_END:].partition("\n")[2] or end[-300:]]
    )


def may_hold_secrets(name: str) -> bool:
    return any(sign in name.lower() for sign in _SIGNS_OF_SECRETS)


def _writes_secrets(command: str) -> bool:
    writes = command.replace("2>&1", "").replace(">/dev/null", "")
    return any(sign in writes for sign in (">", "<<", "tee ", "sed ", "-literal")) and may_hold_secrets(
        command
    )


def _changes(file: FileAccess) -> FileAccess:
    if may_hold_secrets(" ".join(PurePath(file.path).parts[-2:])):
        return file.replace(added="…" * bool(file.added), removed="…" * bool(file.removed))
    return file.replace(added=_start(file.added), removed=_start(file.removed))


def _start(text: str) -> str:
    """Whole lines if possible, and otherwise whole words: half a credential would not be recognised."""
    start = text[:MAX_LENGTH]
    return text if start == text else (start.rpartition("\n")[0] or start.rpartition(" ")[0]) + "\n…"
