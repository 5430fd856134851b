"""Run the detectors over a text and replace what they find."""

from recall_core.redaction import (
    assignments,
    commands,
    logins,
    mentioned,
    opaque,
    pairs,
    prose,
    structures,
    vendors,
)
from recall_core.redaction.scanner import PLACEHOLDER, replace_spans

_DETECTORS = (vendors, structures, commands, assignments, prose, logins, pairs, mentioned, opaque)
_MAX_PASSES = 6


def redact(text: str) -> str:
    """Replace each credential with `[redacted]` and leave every other character as it was. Idempotent."""
    # A replacement changes the context of its neighbours, so repeat until nothing moves.
    for _ in range(_MAX_PASSES):
        lowered = text.lower()
        spans = [span for detector in _DETECTORS for span in detector.find(text, lowered)]
        redacted = replace_spans(text, spans)
        if redacted == text:
            return text
        text = redacted
    # Only contrived input gets here. Dropping it keeps the time linear without letting a secret through.
    return PLACEHOLDER
