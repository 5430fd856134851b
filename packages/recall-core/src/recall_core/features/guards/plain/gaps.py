"""Finding the parts of a rule that forbid or demand something and got no guard."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from recall_core.base.guard import Guard
from recall_core.features.guards.plain.compiler import Compiled, by_clause, makes_exception
from recall_core.features.guards.plain.lists import after_unread_item, item_at
from recall_core.features.guards.plain.reading import GLUE, match_start

Compile = Callable[[str], list[Guard]]

MAX_ITEMS = 12

_ORDER = (
    r"always|only|must|should|ensure|keep|use|run|write|add|put|update|include|follow|name|start|end|ask"
    r"|check|test|document|make|create|read|prefix|sign|squash|rebase"
    # A reason can have "must" too, but its subject is seldom a new one.
    r"|(?!(?:it|they|that|which|i|because|since|otherwise) )\S+(?: \S+){0,4} (?:must|should)"
)
_ALTERNATIVE = r"^(?:always |only )?(?:use|ask)\b|\b(?:instead|with|via|through)\b"
# A word on either side of "or" or "and".
_ITEM = r"\S+(?= (?:or|and) )|(?<= or )\S+|(?<= and )\S+"


def gaps_in(text: str, compile_rule: Compile) -> list[str]:
    """Return the rule's unguarded parts. `compile_rule` is passed in, as its module imports this one."""
    compiled, guards = by_clause(text), compile_rule(text)
    gaps: list[str] = []
    for at, each in enumerate(compiled):
        if each.guards:
            first = item_at(each.ban.act)[0] if each.ban and after_unread_item(each.ban.act) else ""
            idle = _idle_items(each.clause.text, text, guards, compile_rule)
            gaps += [first if first.endswith(f" {item}") else item for item in idle]
        elif _asks_for_something(compiled, at, text) and not _is_in_a_check(compiled, at, compile_rule):
            gaps.append(each.clause.text)
    return list(dict.fromkeys(gap.replace(GLUE, " ") for gap in gaps))


def _idle_items(clause: str, text: str, guards: list[Guard], compile_rule: Compile) -> Iterator[str]:
    """Yield each item of a list that has no guard: the guards stay the same if nonsense replaces it."""
    start, _, end = clause.rpartition(" or ")
    last, limit = item_at(end)
    if start and " " in last and (own := compile_rule(clause)) and compile_rule(f"{start} {limit}") == own:
        yield last
        clause = start
    for item in re.findall(_ITEM, clause)[:MAX_ITEMS]:
        words = re.escape(item.strip("`").replace(GLUE, " "))
        without, count = re.subn(rf"[`\"']?(?<![\w-]){words}(?![\w-])[`\"']?", "whatnots", text, count=1)
        if count and not match_start("an?|the|any", item) and compile_rule(without) == guards:
            yield item


def _asks_for_something(compiled: Sequence[Compiled], at: int, text: str) -> bool:
    """True if the clause is a ban or an order of its own, and not a reason or the way around a ban."""
    clause, ban, _ = compiled[at]
    if clause.is_question or clause.is_label or makes_exception(clause.text):
        return False
    if ban:
        return True
    beside = [each.clause for each in compiled[max(at - 1, 0) : at + 2] if each.guards]
    is_in_same_sentence = any(each.sentence == clause.sentence for each in beside)
    if not match_start(_ORDER, clause.text):
        return False
    if re.search(rf"\band {re.escape(clause.text.partition(' ')[0])} ", text, re.I):
        return not (beside and match_start("use", clause.text))
    return not (is_in_same_sentence or (beside and re.search(_ALTERNATIVE, clause.text, re.I)))


def _is_in_a_check(compiled: Sequence[Compiled], at: int, compile_rule: Compile) -> bool:
    """True if the clause's sentence asks for a check, which is compiled from whole sentences."""
    sentence = [each.clause.text for each in compiled if each.clause.sentence == compiled[at].clause.sentence]
    checks = [guard for guard in compile_rule(", ".join(sentence)) if guard.needs]
    others = [each for each in sentence if each != compiled[at].clause.text]
    return bool(checks) and checks != [guard for guard in compile_rule(", ".join(others)) if guard.needs]
