"""Finds statements that take back or change an earlier standing instruction."""

from recall_core.base.memory import Rule
from recall_core.features.capture.classifier.lexicon import reversal
from recall_core.features.capture.classifier.mood import bare, clauses
from recall_core.features.capture.classifier.objections import objection
from recall_core.features.capture.classifier.pipeline import judged
from recall_core.features.capture.classifier.rules import MAX_RULES, as_rule
from recall_core.features.capture.classifier.statements import Statement


def find_retractions(text: str) -> list[Rule]:
    """Return the statements that may reverse an earlier rule, and are not durable rules themselves.

    This is generous: one is worth keeping only if there is a rule that it reverses.
    """
    found: dict[str, Rule] = {}
    after_recanting = False
    for statement, judgement in judged(text):
        # "Scrap that." names nothing, but makes a retraction of the sentence after it.
        only_recants = bool(reversal.BARE_RECANTING.fullmatch(bare(statement.words)))
        is_open = judgement.verdict != "rule" and not only_recants and not objection(statement)
        if is_open and _takes_back(statement, after_recanting=after_recanting):
            rule = as_rule(text, statement, "correction")
            found.setdefault(rule.text.casefold(), rule)
        after_recanting = only_recants
    return list(found.values())[:MAX_RULES]


def _takes_back(statement: Statement, *, after_recanting: bool) -> bool:
    words = statement.words
    if reversal.WITHDRAWAL.search(words):
        return True
    parts = clauses(words)
    if reversal.PIECE_OF_WORK.search(words) or any(map(reversal.JOB.match, parts)):
        return False
    if after_recanting or (len(parts) > 1 and reversal.BARE_RECANTING.fullmatch(parts[0])):
        return True
    if reversal.SECOND_THOUGHT.match(words) and any(map(reversal.NEW_CHOICE.match, parts)):
        return True
    return any(map(reversal.CHANGE.match, parts))
