"""A lesson in words. They come from commands and from Recall, since a tool's output may hold instructions."""

from collections.abc import Sequence

from recall_core.redaction import PLACEHOLDER

MAX_ATTEMPTS_SHOWN = 3


def failure_text(command: str, cause: str, later_attempts: Sequence[str] = ()) -> str:
    others = ", ".join(f"`{each}`" for each in later_attempts[: MAX_ATTEMPTS_SHOWN - 1])
    return f"`{command}` failed here{f': {cause}' if cause else ''}." + (
        f" So did {others}." if others else ""
    )


def fix_text(command: str, change: str) -> str:
    return with_caveat(f"`{command}` worked ({change}).")


def with_caveat(advice: str) -> str:
    """Warn that advice with a masked value cannot be run. This comes first, so that no cut loses it."""
    if PLACEHOLDER not in advice:
        return advice
    return f"Not runnable as shown; supply each value that was not recorded. {advice}"
