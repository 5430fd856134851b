"""Finding the facts that deserve another look."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.text import counted, one_line
from recall_core.features.facts.output import confidence_of, row_for
from recall_core.memories.withholding import Withholding
from recall_core.plugin.manager import Plugins
from recall_core.store.reader import Selection, Store

LOW_CONFIDENCE = 0.5
#: The most pressing first.
KINDS = ("stale", "conflict", "duplicate", "low_confidence", "over_target")


class Finding(NamedTuple):
    kind: str
    fact: Memory
    reason: str


class Audit(NamedTuple):
    active: int
    target: int | None
    findings: Sequence[Finding]

    def as_data(self) -> dict[str, Any]:
        return {
            "active_facts": self.active,
            "target_active_facts": self.target,
            "counts": {kind: sum(each.kind == kind for each in self.findings) for kind in KINDS},
            "review": [row_for(fact) | {"kind": kind, "reason": why} for kind, fact, why in self.findings],
        }

    def lines(self) -> Iterator[str]:
        target = "" if self.target is None else f", and the target is {self.target:,}"
        yield f"{counted(self.active, 'active fact')}{target}. {len(self.findings) or 'None'} to look at."
        for kind, fact, reason in self.findings:
            yield one_line(f"{fact.short_id}  {kind.replace('_', ' ')}: {fact.triple} ({reason})")
        if self.findings:
            yield "Nothing was changed. `recall delete ID` retires a fact."


def audit(store: Store, project: Project, plugins: Plugins, target: int | None) -> Audit:
    """Find the facts that need another look. Each is listed once, for its most pressing fault."""
    selection = Selection(project=project, facts=True)
    active = sorted(store.memories(selection), key=_strength)
    delivered = Withholding(store, project, plugins).removed_from(active)
    found = [*_stale(active, delivered), *_conflicts(delivered), *_duplicates(delivered), *_doubtful(active)]
    findings: dict[str, Finding] = {}
    for finding in found:
        findings.setdefault(finding.fact.id, finding)
    if target is not None:
        sound = [fact for fact in active if fact.id not in findings]
        for fact in sound[: max(len(sound) - target, 0)]:
            findings[fact.id] = Finding("over_target", fact, "it is among the least confirmed and oldest")
    sent_back = [fact for fact in store.memories(selection.replace(state="proposed")) if fact.valid_until]
    waiting = [Finding("stale", fact, f"it is back in review: {fact.doubt}") for fact in sent_back]
    return Audit(len(active), target, [*waiting, *findings.values()])


def _strength(fact: Memory) -> tuple[bool, float, int, str]:
    confidence = confidence_of(fact)
    return fact.trusted, 1 if confidence is None else confidence, fact.times_taught, fact.updated_at


def _stale(active: Sequence[Memory], delivered: Sequence[Memory]) -> Iterator[Finding]:
    kept = {fact.id for fact in delivered}
    for fact in active:
        if fact.id not in kept:
            yield Finding("stale", fact, "a plugin withholds it, as when its source no longer says so")
        elif fact.valid_until or fact.superseded_by:
            yield Finding("stale", fact, "it has an end or a successor, and is still active")


def _conflicts(facts: Sequence[Memory]) -> Iterator[Finding]:
    """Find facts with different values, both active because their subject or predicate is spelt two ways."""
    for *weaker, best in _groups(facts, _slot):
        for fact in weaker:
            if _value(fact) != _value(best) and not (fact.multivalued and best.multivalued):
                yield Finding("conflict", fact, f"{best.short_id} says {best.object}")


def _duplicates(facts: Sequence[Memory]) -> Iterator[Finding]:
    same_value = _groups(facts, lambda fact: (_slot(fact), _value(fact)))
    same_words = _groups(facts, lambda fact: (fact.text.casefold().rstrip("."), _value(fact)))
    for *weaker, best in (*same_value, *same_words):
        yield from (Finding("duplicate", fact, f"{best.short_id} says the same") for fact in weaker)


def _doubtful(facts: Sequence[Memory]) -> Iterator[Finding]:
    for fact in facts:
        if (confidence := confidence_of(fact)) is not None and confidence < LOW_CONFIDENCE:
            yield Finding("low_confidence", fact, f"its confidence is {confidence}")


def _groups(facts: Sequence[Memory], key: Callable[[Memory], Hashable]) -> list[list[Memory]]:
    groups = defaultdict(list)
    for fact in facts:
        groups[key(fact)].append(fact)
    return [group for group in groups.values() if len(group) > 1]


def _slot(fact: Memory) -> tuple[str, ...]:
    return tuple(re.sub(r"[\s_-]+", "", (name or "").casefold()) for name in (fact.subject, fact.predicate))


def _value(fact: Memory) -> str:
    return (fact.object or "").casefold()
