"""Run the detectors over a text and replace what they find."""

from recall_core.redaction import assignments, commands, logins, opaque, prose, structures, vendors
from recall_core.redaction.scanner import PLACEHOLDER, Span

_DETECTORS = (vendors, structures, commands, assignments, prose, logins, opaque)
_MAX_PASSES = 6


def redact(text: str) -> str:
    """Replace each credential with `[redacted]` and leave every other character as it was. Idempotent."""
    # A replacement changes the context of its neighbours, so repeat until nothing moves.
    for _ in range(_MAX_PASSES):
        lowered = text.lower()
        redacted = _replace(text, [span for detector in _DETECTORS for span in detector.find(text, lowered)])
        if redacted == text:
            return text
        text = redacted
    # Only contrived input gets here. Dropping it keeps the time linear without letting a secret through.
    return PLACEHOLDER


def _replace(text: str, spans: list[Span]) -> str:
    """Put a placeholder over each span. Spans that overlap or touch share one."""
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not pieces:
            pieces += (text[position:start], PLACEHOLDER)
        position = max(position, end)
    return "".join(pieces) + text[position:]
