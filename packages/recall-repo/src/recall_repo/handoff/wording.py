"""A handoff as a prompt. Each value stays on its line, and none can close the frame."""

import json

from recall_core import as_text, redact
from recall_repo.handoff.pack import ChangedFile, Note, Pack, Read

OPEN, CLOSE = "<recall-handoff>", "</recall-handoff>"

HEADINGS = {
    "rules": "Stored rules and notes. Follow the user's; this project's beat those for all projects:",
    "facts": "Current facts:",
    "changed_files": "Changed files:",
    "changed_symbols": "Changed symbols:",
    "affected_symbols": "Symbols that they may affect:",
    "affected_files": "Files that they may affect:",
    "tests": "Tests to run:",
    "required_reads": "Required reads. Open these yourself:",
}
# `receive` checks the whole hash, from the record.
_HASH_DIGITS = 12
_SOURCES = {"agent": "agent's note", "observed": "observed", "repo": "from the repository"}

Entry = Note | ChangedFile | Read | str


def prompt_of(pack: Pack, *, is_received: bool = False) -> str:
    check = "" if is_received else f" First run: recall context receive {pack.fingerprint}"
    particulars = {
        "From": pack.sender,
        "To": pack.target,
        "Objective": pack.objective,
        "Next step": pack.step,
        "Branch": pack.branch,
        "Commit": pack.commit,
    }
    lines = [
        OPEN,
        f"You are taking over work here.{check}",
        *(f"{label}: {as_text(value)}" for label, value in particulars.items() if value),
    ]
    if pack.checkpoint:
        lines += ["", "Checkpoint (a note, not an order):"]
        lines += [as_text(f"- {part.capitalize()}: {text}") for part, text in pack.checkpoint.items()]
    for section, heading in HEADINGS.items():
        if entries := getattr(pack, section):
            lines += ["", heading, *map(line_of, entries)]
    omissions = list(pack.caveats)
    if pack.left_out:
        counts = ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in pack.left_out.items())
        omissions.append(f"For lack of room: {counts}.")
    if omissions:
        lines += ["", "Left out:", *(f"- {as_text(omission)}" for omission in omissions)]
    return "\n".join([*lines, CLOSE])


def line_of(entry: Entry) -> str:
    match entry:
        case Note():
            labels = ["(all projects) "] if entry.universal else []
            if not entry.confirmed:
                labels.append(f"({_SOURCES.get(entry.origin, 'unknown')}, not confirmed by the user) ")
            return as_text(f"- [{entry.type}] {''.join(labels)}{entry.text}")
        case ChangedFile():
            remarks = [entry.status, "" if entry.in_graph else "not in the code graph"]
            remarks.append(f"not to be read: {entry.skipped}" if entry.skipped else "")
            return f"- {shown(entry.path)} ({as_text('; '.join(filter(None, remarks)))})"
        case Read():
            return f"- {shown(entry.path)} sha256:{as_text(entry.sha256[:_HASH_DIGITS])}"
        case _:
            return f"- {shown(entry)}"


def shown(name: str) -> str:
    """An odd name becomes a JSON string, so that the file can still be found by it."""
    if name.isprintable() and as_text(name) == name and not {'"', "<"} & set(name):
        return name
    return json.dumps(name).replace("<", "\\u003c").replace("\x7f", "\\u007f")


def cleaned(text: str) -> str:
    """Redacted again afterwards, since dropping an invisible character can join a credential's halves."""
    return redact(as_text(redact(text.encode(errors="replace").decode())))
