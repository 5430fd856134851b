"""Shortening and masking a tool call for the journal. It can hold secrets that redaction would miss."""

from __future__ import annotations

import os
import re
from pathlib import PurePath

from recall_core.base.events import BeforeTool, FileAccess, Message, Outcome
from recall_core.base.text import storable, vocabulary

MAX_LENGTH = 2000
MAX_FILES = 10
OUTPUT_START, OUTPUT_END = 1000, 2000
#: Redaction reads this far past a cut, which is longer than a private key.
MARGIN = 6000

_SIGNS_OF_SECRETS = vocabulary(".env .pem .key .tfvars secret credential id_rsa id_ed netrc npmrc")
_SIGNS_OF_FAILURE = ("fail", "error", "fatal", "panic", "traceback", "exception", "not found")


def abridged(event: BeforeTool | Outcome) -> BeforeTool | Outcome:
    """Keep only the paths, the start of the command and of each change, and the two ends of an error.

    In all but the paths, opaque words are masked.
    """
    from recall_core.redaction import mask_text  # Not before the reply has gone.

    call = event.call
    if isinstance(event, BeforeTool):
        files = [_abridge_changes(file) for file in call.files[:MAX_FILES]]
    else:
        files = [file.replace(added="", removed="") for file in call.files[:MAX_FILES]]
    tasks = tuple(task.replace(text=mask_text(_start_of(task.text), keeps_names=True)) for task in call.tasks)
    kept = call.replace(
        command=recorded_command(call.command), files=tuple(files), tasks=tasks, arguments=None
    )
    if isinstance(event, Outcome):
        return event.replace(call=kept, output=failure_output(event))
    return event.replace(call=kept)


def recorded_command(command: str) -> str:
    """Return as much of a shell line as may be written down."""
    from recall_core.redaction import mask_command

    return "…" if _writes_secrets(command) else mask_command(_start_of(command))


def shell_line(event: BeforeTool | Outcome) -> str:
    """Return a call's command as one would type it in the event's folder, with a `cd` to the call's own."""
    call, start = event.call, os.path.normpath(event.cwd)
    folder = os.path.normpath(
        call.folder if call.folder.startswith("~") else os.path.join(start, call.folder)
    )
    if not call.command or folder == start:
        return call.command
    import shlex  # Most calls have no folder of their own.

    names = folder.removeprefix(start + os.sep).split("/")
    # The shell would not expand a `~` inside quotes.
    typed = "/".join(name if name in ("", "~") else shlex.quote(name) for name in names)
    return f"cd {typed} && {call.command}"


def message_text(message: Message) -> str:
    """Return the text of a transcript's message. Of a tool call, it is the first line, masked."""
    call = re.match(r"(\[[\w.-]+\] )(.*)", message.text) if message.author == "agent" else None
    # The later lines of a command may be a file's content.
    return call[1] + recorded_command(call[2]) if call else message.text


def failure_output(outcome: Outcome) -> str:
    """Return the masked start and end of the output if the call may have failed, and otherwise ""."""
    if not may_have_failed(outcome):
        return ""
    from recall_core.redaction import mask_output, redact  # Most calls succeed.

    output, command = outcome.output, _start_of(outcome.call.command)
    if len(output) <= OUTPUT_START + OUTPUT_END:
        return mask_output(storable(output), command)
    start = redact(storable(output[: OUTPUT_START + MARGIN]))
    end = redact(storable(output[-OUTPUT_END - MARGIN :]))
    first_lines = start[:OUTPUT_START].rpartition("\n")[0]
    last_lines = end[-OUTPUT_END:].partition("\n")[2] or end[-300:]
    return mask_output(f"{first_lines}\n{last_lines}", command)


def may_have_failed(outcome: Outcome) -> bool:
    """True if the call failed, or a shell command's output ends with a sign of that and is safe to keep."""
    if outcome.status == "failed":
        return True
    if outcome.call.kind != "shell" or _may_hold_secrets(outcome.call.command):
        return False
    end = outcome.output[-OUTPUT_END:].lower()
    return any(sign in end for sign in _SIGNS_OF_FAILURE)


def _may_hold_secrets(name: str) -> bool:
    return any(sign in name.lower() for sign in _SIGNS_OF_SECRETS)


def _writes_secrets(command: str) -> bool:
    rest = command.replace("2>&1", "").replace(">/dev/null", "")
    writes = any(sign in rest for sign in (">", "<<", "tee ", "sed ", "-literal"))
    return writes and _may_hold_secrets(command)


def _abridge_changes(file: FileAccess) -> FileAccess:
    from recall_core.redaction import mask_text

    if _may_hold_secrets(" ".join(PurePath(file.path).parts[-2:])):
        return file.replace(added="…" if file.added else "", removed="…" if file.removed else "")
    return file.replace(added=mask_text(_start_of(file.added)), removed=mask_text(_start_of(file.removed)))


def _start_of(text: str) -> str:
    """Cut a long text at the end of a line or a word, since half a credential would not be recognised."""
    if len(text) <= MAX_LENGTH:
        return text
    start = text[:MAX_LENGTH]
    return (start.rpartition("\n")[0] or start.rpartition(" ")[0]) + "\n…"
