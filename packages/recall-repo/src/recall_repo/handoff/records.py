"""The proof of what was sent: a file for each handoff, in a folder for each project, in Recall's home."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recall_core import Project, Traces, checksum
from recall_repo.writing import write_whole

if TYPE_CHECKING:
    from recall_repo.handoff.pack import Pack

KEPT_OF_A_PROJECT = 20
KEPT_IN_ALL = 200
#: The sender of a trial handoff, which must not pass for the project's latest.
VERIFIER = "recall verify"

# Beside a record. A mark of its own outlasts the same handoff being recorded again.
_PIN, _PROMPT = ".pinned", ".md"


def save(home: Path, project: Project, pack: Pack, *, is_pinned: bool = False) -> Path:
    path = place_of(home, project, pack.fingerprint)
    # The last alias is the one by which a local clone knows this project.
    aliases = [*project.aliases, f"remote:{project.root}"]
    record = {"at": datetime.now(UTC).isoformat(), "project": aliases}
    if is_pinned:
        write_whole(path.with_suffix(_PIN), "")
    write_whole(path, json.dumps(pack.as_json() | {"record": record}, indent=2, ensure_ascii=False) + "\n")
    if pack.sender != VERIFIER:
        _keep_newest(path.parent.glob("*.json"), KEPT_OF_A_PROJECT)
        _keep_newest(_every(home), KEPT_IN_ALL)
    return path


def save_prompt(record: Path, prompt: str) -> Path:
    write_whole(record.with_suffix(_PROMPT), prompt + "\n")
    return record.with_suffix(_PROMPT)


def place_of(home: Path, project: Project, fingerprint: str) -> Path:
    return home / "handoffs" / checksum(project.aliases[0]) / f"{fingerprint}.json"


def starting_with(home: Path, project: Project, prefix: str) -> list[Path]:
    """One record for each such fingerprint: this project's, if it has one."""
    found = [path for path in _every(home) if path.stem.startswith(prefix)]
    found.sort(key=lambda path: is_of(project, _loaded(path)))
    return list({path.stem: path for path in found}.values())


def latest(home: Path, project: Project) -> Path | None:
    for path in _newest_first(_every(home)):
        document = _loaded(path)
        is_here = path == place_of(home, project, path.stem) or is_of(project, document)
        if is_here and document.get("sender") != VERIFIER:
            return path
    return None


def is_of(project: Project, document: dict[str, Any]) -> bool:
    record = document.get("record")
    aliases = record.get("project") if isinstance(record, dict) else None
    return isinstance(aliases, list) and any(mark in aliases for mark in (*project.aliases, *project.hints))


def erase(home: Path, memory_ids: Collection[str]) -> None:
    """Empty the handoffs that held one of these memories."""
    for path in _every(home):
        document = _loaded(path)
        notes = [*document.get("rules", ()), *document.get("facts", ())]
        if not document or any(note["id"] in memory_ids for note in notes):
            _empty(path, document)


def erase_traces(home: Path, traces: Traces) -> None:
    """Empty the handoffs that have a trace. Masking one would break its fingerprint."""
    for path in _every(home):
        with contextlib.suppress(FileNotFoundError):
            files = [file for file in (path, path.with_suffix(_PROMPT)) if file.exists()]
            if any(traces.found_in(file.read_text("utf-8", "replace")) for file in files):
                _empty(path, _loaded(path))


def _empty(path: Path, document: dict[str, Any]) -> None:
    """Leave a stub, or the receiver would silently be given an older handoff."""
    with contextlib.suppress(FileNotFoundError):
        written = path.stat().st_mtime_ns
        _remove(path)
        stub = {name: document.get(name) for name in ("format", "version", "fingerprint", "record")}
        write_whole(path, json.dumps(stub | {"erased": True}))
        os.utime(path, ns=(written, written))


def remove_trials(home: Path, project: Project) -> None:
    for path in place_of(home, project, "").parent.glob("*.json"):
        if _loaded(path).get("sender") == VERIFIER:
            _remove(path)


def _remove(path: Path) -> None:
    for file in (path.with_suffix(_PROMPT), path.with_suffix(_PIN), path):
        file.unlink(missing_ok=True)


def _every(home: Path) -> list[Path]:
    return list(home.glob("handoffs/*/*.json"))


def _loaded(path: Path) -> dict[str, Any]:
    """Empty if it is damaged or gone."""
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return document if isinstance(document, dict) else {}


def _keep_newest(paths: Iterable[Path], count: int) -> None:
    for path in _newest_first(path for path in paths if not path.with_suffix(_PIN).exists())[count:]:
        _remove(path)


def _newest_first(paths: Iterable[Path]) -> list[Path]:
    times = {}
    for path in paths:
        with contextlib.suppress(FileNotFoundError):  # another process is pruning too
            times[path] = path.stat().st_mtime_ns
    return sorted(times, key=times.__getitem__, reverse=True)
