"""Checking a handoff against the receiver's worktree and store."""

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from recall_core import Project, Recall, redact
from recall_repo.handoff import files, git, records
from recall_repo.handoff.notes import current_notes
from recall_repo.handoff.pack import Pack, Read, fingerprint_of
from recall_repo.handoff.wording import cleaned, prompt_of, shown


@dataclass(frozen=True)
class Reason:
    status: Literal["review", "blocked"]
    detail: str


def receive(recall: Recall, project: Project, document: dict[str, Any]) -> dict[str, Any]:
    fingerprint = cleaned(str(document.get("fingerprint"))[:64])
    if document.get("erased"):
        detail = "It held a memory that the user has since erased. Make a new handoff."
        return _answer(fingerprint, [Reason("blocked", detail)])
    if not (pack := _intact(document)):
        detail = "Its content does not match its fingerprint: it was changed or damaged."
        return _answer(fingerprint, [Reason("blocked", detail)])
    if "record" in document and not records.is_of(project, document):
        if not (pack.commit and git.knows(project, pack.commit)):
            return _answer(fingerprint, [Reason("blocked", "It was made for another project.")])
        reasons = [Reason("review", "It was made in another copy of this repository.")]
    else:
        reasons = []
    if pack.commit and not git.has_checked_out(project, pack.commit):
        reasons.append(Reason("review", f"This worktree does not have commit {cleaned(pack.commit[:12])}."))
    reasons += _about_files(project, pack)
    sent = [*pack.rules, *pack.facts]
    current = current_notes(recall, project, sent)
    # By id alone: the words of a rule that no longer holds must not reach the agent again.
    reasons += [
        Reason("review", f"Memory {cleaned(note.id[:8])} is no longer current as sent. Disregard it.")
        for note in sent
        if note not in current
    ]
    still_true = replace(
        pack,
        rules=[note for note in pack.rules if note in current],
        facts=[note for note in pack.facts if note in current],
    )
    return _answer(fingerprint, reasons, prompt_of(still_true, is_received=True))


def _intact(document: dict[str, Any]) -> Pack | None:
    content = {each.name: document.get(each.name) for each in fields(Pack)}
    try:
        pack = TypeAdapter(Pack).validate_python(content)
    except ValidationError:
        return None
    return pack if fingerprint_of(content) == document.get("fingerprint") else None


def _about_files(project: Project, pack: Pack) -> Iterator[Reason]:
    for sent in pack.required_reads:
        found, name = files.examine(project.worktree, sent.path), shown(redact(sent.path))
        if not isinstance(found, Read):
            yield Reason("blocked", f"{name} is a required read, but {found}.")
        elif found.sha256 != sent.sha256:
            yield Reason("review", f"{name} has changed since the handoff.")
    for file in pack.changed_files:
        if file.status == "deleted" and os.path.lexists(os.path.join(project.worktree, file.path)):
            yield Reason("review", f"{shown(redact(file.path))} was deleted, but is here.")


def _answer(fingerprint: str, reasons: list[Reason], prompt: str = "") -> dict[str, Any]:
    reasons.sort(key=lambda reason: reason.status != "blocked")
    status = reasons[0].status if reasons else "ready"
    # A file can say anything, whatever its fingerprint.
    safe = "\n".join(map(redact, prompt.encode(errors="replace").decode().split("\n")))
    return {
        "status": status,
        "fingerprint": fingerprint,
        "reasons": [asdict(reason) for reason in reasons],
        "prompt": None if status == "blocked" else safe,
    }
