"""Saying, for a trial, which words brought each memory up."""

from __future__ import annotations

from collections.abc import Mapping

from recall_core.base.events import BeforeTool, Prompt
from recall_core.base.explanation import Explanation
from recall_core.contexts.hook import HookContext
from recall_core.features.relevance.match import TRIGGERS
from recall_core.features.relevance.match.cues import cues_of_call, cues_of_prompt
from recall_core.features.relevance.match.keys import key_of
from recall_core.language.words import words_of
from recall_core.store import derived


def explain(event: BeforeTool | Prompt, context: HookContext) -> Explanation:
    if isinstance(event, Prompt):
        typed, cues = event.text, cues_of_prompt(event.text)
    else:
        typed, cues = event.call.command, cues_of_call(context.action)
    spellings = {key_of(word): word for word in words_of(typed)}
    causes = {}
    for memory in context.store.with_ids([memory_id for memory_id, _ in context.deliveries]):
        triggers = derived.with_ids(context.store, TRIGGERS, [memory.id]).get(memory.id)
        shared = [_readable(key, spellings) for key in (triggers.data if triggers else ()) if key in cues]
        if shared:
            causes[memory.id] = f"It matches on {', '.join(shared)}."
    return Explanation(causes=causes)


def _readable(key: str, spellings: Mapping[str, str]) -> str:
    """Put a trigger's stems back into the words that were typed."""
    if key.startswith("@"):
        return f"the topic of {key[1:]}"
    return '"' + " ".join(spellings.get(part, part) for part in key.split()) + '"'
