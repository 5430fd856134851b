"""Saying, for a trial, which words brought each memory up."""

from __future__ import annotations

from collections.abc import Mapping

from recall_core.base.events import BeforeTool, Prompt
from recall_core.base.explanation import Explanation
from recall_core.contexts.hook import HookContext
from recall_core.features.relevance.match import TRIGGERS, forms
from recall_core.features.relevance.match.cues import cues_of_call, cues_of_prompt
from recall_core.features.relevance.match.keys import key_of
from recall_core.language.words import words_of
from recall_core.store import derived


def explain(event: BeforeTool | Prompt, context: HookContext) -> Explanation:
    if isinstance(event, Prompt):
        typed, cues, subjects = event.text, cues_of_prompt(event.text), forms.of_prompt(event.text)
    else:
        typed, cues, subjects = (
            event.call.command,
            cues_of_call(context.action),
            forms.of_call(context.action),
        )
    spellings = {key_of(word): word for word in words_of(typed)}
    causes = {}
    for memory in context.store.with_ids([memory_id for memory_id, _ in context.deliveries]):
        row = derived.with_ids(context.store, TRIGGERS, [memory.id]).get(memory.id)
        triggers = row.data if row else {}
        shared = [f'"{form}"' for form in forms.fitting(triggers, subjects)]
        shared += [
            _readable(key, spellings) for key in triggers if key in cues and triggers[key] != forms.ANCHOR
        ]
        if shared:
            causes[memory.id] = f"It matches on {', '.join(shared)}."
    return Explanation(causes=causes)


def _readable(key: str, spellings: Mapping[str, str]) -> str:
    """Put a trigger's stems back into the words that were typed."""
    if key.startswith("@"):
        return f"the topic of {key[1:]}"
    return '"' + " ".join(spellings.get(part, part) for part in key.split()) + '"'
