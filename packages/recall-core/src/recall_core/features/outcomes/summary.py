"""Reducing a tool call in a transcript to what may be kept of it."""

from __future__ import annotations

import re
from functools import lru_cache

from recall_core.base.events import FileAccess, Outcome, ToolCall, ToolRecord
from recall_core.base.text import shorten, storable
from recall_core.features.outcomes.analysis.verdicts import MAX_ERROR_LENGTH, judge, lines_up_to_error
from recall_core.journal.abridge import MAX_LENGTH, may_have_failed, recorded_command
from recall_core.memories.frame import without_notes
from recall_core.redaction import mask_output, redact

#: How many characters at each end of an output are looked through for its error.
EXAMINED = 4000
#: The error is masked together with this many lines before it, which may show that it is a secret.
LINES_BEFORE = 2

_OWN_STOP = r"Recall(?: stopped|:) `"
_OWN_COMMAND = r"(?:^|[\n;&|(/`])\s*recall\s"


def summarize_call(record: ToolRecord) -> ToolRecord:
    """Return a call with its command masked, only the paths of its files, and one line of any error.

    That line is the `output`. The `status` is `failed` also if a pipe hid the failure, and `interrupted` if
    Recall stopped the call.
    """
    if not (call := record.call):
        return record.replace(output="")
    files = tuple(FileAccess(path=_redacted_path(file.path)) for file in call.files)
    mask = _masked_command if len(call.command) <= MAX_LENGTH else recorded_command
    command = mask(storable(call.command)) if call.command else ""
    kept = record.replace(
        call=ToolCall(kind=call.kind, name=call.name, command=command, files=files), output=""
    )
    if not (command and record.status):
        return kept
    if record.status == "failed" and re.search(_OWN_STOP, record.output[:MAX_ERROR_LENGTH]):
        return kept.replace(status="interrupted", exit_code=None)
    output = _ends_of(without_notes(record.output))
    if not may_have_failed(Outcome(session="", cwd="", call=call, status=record.status, output=output)):
        return kept
    if re.search(_OWN_COMMAND, command):  # What Recall prints may quote the errors of other sessions.
        return kept
    run = judge(command, output, record.status, record.exit_code)
    if "failed" not in (run.verdict, record.status):
        return kept
    lines = lines_up_to_error(run, output)[-1 - LINES_BEFORE :]
    masked = mask_output(storable("\n".join(lines)), call.command[:MAX_LENGTH])
    return kept.replace(status="failed", output=shorten(masked.rpartition("\n")[2], MAX_ERROR_LENGTH))


# Sessions run the same commands on the same files again and again.
@lru_cache(maxsize=256)
def _masked_command(command: str) -> str:
    return recorded_command(command)


@lru_cache(maxsize=256)
def _redacted_path(path: str) -> str:
    return redact(storable(path))


def _ends_of(output: str) -> str:
    """Return the start and the end of a long output. Only whole lines or words are kept at a cut."""
    if len(output) <= 2 * EXAMINED:
        return output
    start, end = output[:EXAMINED], output[-EXAMINED:]
    start = start.rpartition("\n")[0] or start.rpartition(" ")[0]
    return start + "\n" + end.partition("\n")[2]
