"""Finding the handoff that a receiver names, and reading it however it was saved."""

import json
import os
import re
from pathlib import Path
from typing import Any

from recall_core import Project, RecallError
from recall_repo.handoff import records
from recall_repo.handoff.pack import FORMAT, VERSION

MAX_FILE_BYTES = 8 * 1024 * 1024


def recorded(home: Path, project: Project, fingerprint: str | None) -> dict[str, Any]:
    """By the start of its fingerprint, or else the project's latest."""
    if fingerprint is None:
        if path := records.latest(home, project):
            return _read(path)
        raise RecallError("No handoff is recorded for this project. `recall handoff` makes one.")
    if not (prefix := _prefix_in(fingerprint)):
        raise RecallError("A fingerprint is 8 to 64 hexadecimal digits.")
    found = records.starting_with(home, project, prefix)
    if len(found) > 1:
        raise RecallError(f"Several fingerprints start with {prefix}. Give more of it.")
    if not found:
        raise RecallError(f"No handoff is recorded as {prefix}. Ask for a new one, or for its JSON file.")
    return _read(found[0])


def named(home: Path, project: Project, given: str | None) -> dict[str, Any]:
    """As `recorded`, or from a file: a handoff's JSON, or a prompt that names a recorded one."""
    if given is not None and os.path.isfile(given):
        content = _content(Path(given))
        text = content.decode(json.detect_encoding(content), "replace")
        prompt = re.search(r"(?m)^You are taking over .* receive ([0-9a-f]{64})", text)
        return recorded(home, project, prompt[1]) if prompt else _read(Path(given))
    if given is not None and not _prefix_in(given):
        raise RecallError(f"{given[:200]} is neither a file nor a fingerprint (8 to 64 hexadecimal digits).")
    return recorded(home, project, given)


def _prefix_in(given: str) -> str | None:
    match = re.fullmatch("(?:sha256:)?([0-9a-f]{8,64})", given.strip().lower())
    return match[1] if match else None


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise RecallError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB, so it is not a handoff.")
    return content


def _read(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(_content(path))
    except (ValueError, RecursionError) as error:
        raise RecallError(f"{path} is not a handoff, since it is not valid JSON ({error}).") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise RecallError(f"{path} is not a handoff. `recall context handoff --format json` prints one.")
    if document.get("version") != VERSION:
        raise RecallError(f"{path} is a handoff in a version that this Recall cannot read. Upgrade it.")
    return document
