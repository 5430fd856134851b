"""How much of a rule its guards enforce."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from recall_core.base.explanation import GuardSummary
from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.features.guards.deriving.derivation import GuardDerivation
from recall_core.features.guards.deriving.sentences import sentence_for, things_stopped
from recall_core.features.guards.kinds.covering import covers
from recall_core.features.guards.kinds.descriptions import described
from recall_core.features.guards.lookup import KIND
from recall_core.features.guards.plain import compile_rule, unguarded_parts
from recall_core.features.guards.proving.proof import claimed
from recall_core.language.stems import stem
from recall_core.language.words import STOP_WORDS, words_of
from recall_core.memories.scopes import gist
from recall_core.plugin.manager import Plugins
from recall_core.store import derived
from recall_core.store.reader import Store


def lines_of(store: Store, memories: Sequence[Memory]) -> dict[str, list[str]]:
    """Return a line for each guard of these memories that stops something, by id."""
    rules, plugins = derived.with_ids(store, KIND, [memory.id for memory in memories]), store.plugins
    return {
        key: [described(guard, plugins) for guard in claimed(rule.memory, rule.data, plugins)]
        for key, rule in rules.items()
    }


def summaries_of(store: Store, memories: Sequence[Memory]) -> dict[str, GuardSummary]:
    """Return a summary for each of these rules that has guards, by id."""
    stored = derived.with_ids(store, KIND, [memory.id for memory in memories])
    found = {}
    for memory in (each for each in memories if each.state == "active"):
        if memory.id in stored:
            data = stored[memory.id].data
        else:  # a rule's guards are stored only as its transaction ends
            derivation = GuardDerivation()
            data = derivation.derive(store, memory, derivation.answer_about(store, memory))
        if guards := claimed(memory, data, store.plugins):
            found[memory.id] = stored_summary_of(store, memory, guards)
    return found


def stored_summary_of(store: Store, rule: Memory, guards: Sequence[Guard]) -> GuardSummary:
    return summary_of(rule, guards, store.plugins, GuardDerivation().answer_about(store, rule))


def summary_of(
    rule: Memory, guards: Sequence[Guard], plugins: Plugins | None = None, from_model: Any = None
) -> GuardSummary:
    """Summarize a rule's armed guards. What only a held one would stop is advice."""
    held = [Guard.from_data(each["guard"]) for each in rule.held_guards or () if each["state"] != "armed"]
    every = [*guards, *held]
    left = _left_by_model(from_model or {}, every) or _left_as_advice(rule, every, plugins)
    return GuardSummary(stopped=sentence_for(guards, plugins), advice=[*left, *things_stopped(held)])


def _left_by_model(answer: Mapping[str, Any], guards: Sequence[Guard]) -> list[str]:
    """Return the parts that a model gave no guard, other than those that their plain form guards."""
    plain = {part: compile_rule(part) for part in answer.get("unenforced", ())}
    return [
        part
        for part, wanted in plain.items()
        if not (wanted and all(any(covers(guard, each) for guard in guards) for each in wanted))
    ]


def _left_as_advice(rule: Memory, guards: Sequence[Guard], plugins: Plugins | None) -> list[str]:
    """Return the parts of a rule that none of its guards stands for."""
    text = gist(rule) if compile_rule(gist(rule)) else rule.text
    plain, gaps = compile_rule(text), unguarded_parts(text)
    if not (others := [guard for guard in guards if guard not in plain]):
        # A plain guard may have failed its proof, been replaced, or given way to a newer rule.
        lost = [guard for guard in plain if not any(covers(each, guard) for each in guards)]
        return [*gaps, *things_stopped(lost)]
    # The user or a model wrote these for some part. One that names no part is taken to be for any one.
    subjects = [
        _stems(described(guard, plugins)) - _stems("do not ask before run add use") for guard in others
    ]
    left = [gap for gap in gaps if not any(subject & _stems(gap) for subject in subjects)]
    unplaced = [subject for subject in subjects if not subject & _stems(text)]
    return left if len(left) > len(unplaced) and (plain or gaps[1:]) else []


def _stems(text: str) -> set[str]:
    return {stem(word) for word in words_of(text) if word not in STOP_WORDS}
