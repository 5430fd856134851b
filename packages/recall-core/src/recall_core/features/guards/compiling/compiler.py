"""Having a model write the guards of one batch of rules, with one more try for those that fail.

The answer that is stored for a rule has its `guards`, the `must_pass` examples, each a list of steps, and the
`unenforced` parts of the rule. The first release stored no such parts, and each example was one step.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.features.guards.proving import steps
from recall_core.features.guards.proving.proof import proven
from recall_core.llm import ledger
from recall_core.plugin.manager import Plugins
from recall_core.redaction import redact_data

if TYPE_CHECKING:
    from recall_core.features.guards.compiling.question import GuardedRule
    from recall_core.llm.model import Model

RULES_PER_CALL = 6
MAX_FAULTS = 8


class _Attempt(NamedTuple):
    """What came of a model's entry for one rule."""

    #: What to store, or None if no guard was proved.
    answer: dict[str, Any] | None = None
    faults: Sequence[str] = ()
    #: The entry as the model wrote it.
    entry: Mapping[str, Any] = {}


def is_universal(rule: Memory) -> bool:
    """True if the rule holds in every project. An adopted one may come from a project that has no id yet."""
    return rule.project_id is None and not rule.is_adopted


def compile_rules(model: Model, project: Project, rules: Sequence[Memory]) -> dict[str, Any]:
    """Return, by a rule's id, the answer to store, or None for no guard. A missing rule still waits.

    A batch with a universal rule gets no names of the repository, which must not shape that rule's guards.
    """
    from recall_core.features.guards.compiling import context

    repository = {} if any(map(is_universal, rules)) else context.about_repository(project, rules)
    first = _ask(model, rules, repository, {})
    failed = [rule for rule in rules if rule.id in first and first[rule.id].faults]
    second = _ask(model, failed, repository, first) if failed else {}
    answers = {rule_id: attempt.answer for rule_id, attempt in first.items()}
    for rule in failed:
        if rule.id in second:
            answers[rule.id] = _better(first[rule.id], second[rule.id]).answer
        elif not answers[rule.id] and model.outcomes[-1] not in ("answered", *ledger.BAD_REPLIES):
            del answers[rule.id]  # it has not had its repair
    return answers


def _better(first: _Attempt, second: _Attempt) -> _Attempt:
    """Return the repair, unless it too has faults and leaves fewer guards. It may withdraw them all."""
    before, after = (len(each.answer["guards"]) if each.answer else 0 for each in (first, second))
    return first if second.faults and after < before else second


def _ask(
    model: Model, rules: Sequence[Memory], repository: Mapping[str, Any], earlier: Mapping[str, _Attempt]
) -> dict[str, _Attempt]:
    """Return an attempt for each rule that the reply reached."""
    from recall_core.features.guards.compiling.context import about_rule
    from recall_core.features.guards.compiling.question import question_for  # loads pydantic

    stored = [{"number": number, **about_rule(rule)} for number, rule in enumerate(rules, 1)]
    for told, rule in zip(stored, rules, strict=True):
        if failed := earlier.get(rule.id):
            told |= {"previous": failed.entry, "faults": failed.faults[:MAX_FAULTS]}
    data = ({"repository": repository} if repository else {}) | {"stored": stored}
    if (reply := model.ask(question_for(model.plugins), data)) is None:
        return {}
    entries = {entry.number: entry for entry in reply.guarded}
    if not entries.keys() <= set(range(1, len(rules) + 1)):  # it miscounted, so any entry may be another's
        return {}
    return {
        rule.id: _attempt(entries[number], model.plugins) if number in entries else _Attempt()
        for number, rule in enumerate(rules, 1)
        if number in entries or (reply.is_whole and not earlier)
    }


def _attempt(entry: GuardedRule, plugins: Plugins) -> _Attempt:
    from recall_core.features.guards.compiling import answers

    written = answers.read(entry, plugins)
    proof = proven(written.guards, written.examples, plugins)
    missed = [answers.as_advice(steps.as_typed(each)) for each in proof.missed]
    answer = {
        "guards": [guard.as_data() for guard in proof.guards],
        "must_stop": redact_data(written.examples.must_stop),
        "must_pass": redact_data(written.examples.must_pass),
        "unenforced": [*written.unenforced, *missed],
    }
    return _Attempt(answer if proof.guards else None, [*written.faults, *proof.faults], answers.quoted(entry))
