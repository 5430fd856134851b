"""How much a rule bears on a tool call or a prompt."""

from collections.abc import Mapping


def bearing(triggers: Mapping[str, str], cues: Mapping[str, str], sharing: Mapping[str, int]) -> float:
    """Above 0 if the rule should be shown."""
    return sum(0.5 + 0.5 / (sharing.get(key) or 1) for key in triggers if key in cues) - 0.9
