"""What there is in a tool call or a prompt to look rules up by."""

from recall_core.actions import Action
from recall_core.relevance.bearing.words import pairs, telling, words_of

Cues = dict[str, str]


def cues_of_call(action: Action) -> Cues:
    parts = [" ".join(command.words) for command in action.skimmed_commands if not command.only_inspects]
    parts += [f"{touch.relative} {touch.added}" for touch in action.skimmed_touches if touch.access != "read"]
    return dict.fromkeys(cues_of_prompt(" ".join(parts)), "call")


def cues_of_prompt(text: str) -> Cues:
    words = words_of(text[:4000])[:100]
    return dict.fromkeys(telling(words) + pairs(words), "prompt")
