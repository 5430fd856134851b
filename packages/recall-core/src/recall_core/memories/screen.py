"""What every text passes on its way into the store: limits and redaction."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, get_args

from recall_core.base.errors import RecallError
from recall_core.base.guard import EXAMPLES, guard_from
from recall_core.base.memory import MAX_TEXT_LENGTH, TYPES, Checkpoint, Note, Origin
from recall_core.base.text import one_line, storable
from recall_core.memories.trust import looks_planted
from recall_core.redaction import PLACEHOLDER, redact, redact_data

AnyNote = TypeVar("AnyNote", bound=Note)

MAX_GUARDS = 40

_WORDS = (
    "text",
    "fix",
    "key",
    "quote",
    "source",
    "subject",
    "predicate",
    "object",
    "doubt",
    "folder",
    "branch",
)
# Hosts and plugins make these up, and they look random enough to be taken for credentials.
_IDENTIFIERS = ("runtime", "session", "source_hash")


def screened_text(text: str, label: str) -> str:
    _require_within_limit(text, label)
    safe = redact(storable(text).strip())
    _require_within_limit(safe, label)
    return safe


def screened(note: AnyNote) -> AnyNote:
    """Return the note redacted. Raises `RecallError` with the reason if it may not be stored."""
    if note.type not in TYPES or note.origin not in get_args(Origin):
        raise RecallError(f"Unknown type or origin. The types are: {', '.join(TYPES)}.")
    values = note.as_dict()
    safe: dict[str, Any] = {name: screened_text(values[name], name) for name in _WORDS if values.get(name)}
    safe |= {name: storable(values[name])[:MAX_TEXT_LENGTH] for name in _IDENTIFIERS if values[name]}
    text = one_line(safe.get("text", ""))
    if not text:
        raise RecallError("The text is empty. Say what should be remembered.")
    if text == PLACEHOLDER:
        raise RecallError("The text is only a credential, and those are never stored. Say where it is kept.")
    if note.is_fact and _has_a_credential_for_its_value(note, safe):
        raise RecallError(
            "The fact's value is a credential, and those are never stored. Say where it is kept."
        )
    safe["metadata"] = screened_data(note.metadata, "metadata") if note.metadata else None
    return note if safe.items() <= values.items() else note.replace(**safe)


def lost_a_credential(given: str, stored: str) -> bool:
    return stored.count(PLACEHOLDER) > given.count(PLACEHOLDER)


def screened_checkpoint(checkpoint: Checkpoint) -> Checkpoint:
    safe = {name: screened_text(text, f"{name} text") for name, text in checkpoint.parts.items()}
    # Judged here because a hook cannot afford to: an agent can save a manual one too.
    return checkpoint.replace(**safe, quotable=not looks_planted(safe["remaining"]))


def screened_guards(guards: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    safe = [screened_data(guard, "guard") for guard in guards]
    valid = {guard_from(data): data.get(EXAMPLES) for data in safe}
    if len(valid) > MAX_GUARDS:
        raise RecallError(f"A rule can have at most {MAX_GUARDS} guards. Split it.")
    return [guard.as_data() | ({EXAMPLES: given} if given else {}) for guard, given in valid.items()]


def screened_data(data: Mapping[str, Any], label: str) -> Any:
    try:
        serialised = json.dumps(data, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise RecallError(f"The {label} is not plain JSON ({error}). Simplify it.") from None
    _require_within_limit(serialised, label)
    return redact_data(json.loads(storable(serialised)))


def _has_a_credential_for_its_value(fact: Note, safe: Mapping[str, str]) -> bool:
    """True if the fact's value is a credential, judged with its predicate and text as context."""
    value = safe["object"]
    is_cut_from_text = value in fact.text and value not in safe["text"] and PLACEHOLDER in safe["text"]
    name = "_".join(safe["predicate"].split())
    return value == PLACEHOLDER or is_cut_from_text or value not in redact(f"{name}: {value}")


def _require_within_limit(text: str, label: str) -> None:
    if len(text) > MAX_TEXT_LENGTH:
        raise RecallError(
            f"The {label} has {len(text):,} characters and the limit is {MAX_TEXT_LENGTH:,}. "
            "Shorten or split it."
        )
