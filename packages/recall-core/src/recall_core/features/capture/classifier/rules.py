"""Words each statement that is meant to last as a `Rule`."""

from recall_core.base.memory import MemoryType, Rule
from recall_core.features.capture.classifier.lexicon import languages, scope, topics
from recall_core.features.capture.classifier.mood import Mood, main_clause
from recall_core.features.capture.classifier.pipeline import judged
from recall_core.features.capture.classifier.statements import Statement
from recall_core.language.negation import is_negative

MAX_RULES = 10


def find_rules(text: str) -> list[Rule]:
    """The durable rules in what a person typed to a coding agent: usually none, at most ten.

    Each rule's text is a verbatim part of `text`. Doubtful rules come last.
    """
    kept = [(each, verdict == "doubtful") for each, (verdict, *_) in judged(text) if verdict != "passing"]
    rules: dict[str, Rule] = {}
    for statement, doubtful in kept:
        # A statement that a later one leans on is stored with that, unless it would then have to wait.
        is_stored_later = any(
            later.whole.start <= statement.span.start < later.span.start and later_doubtful <= doubtful
            for later, later_doubtful in kept
        )
        if not is_stored_later:
            rule = as_rule(text, statement, type_of(statement.words), doubtful=doubtful)
            rules.setdefault(rule.text.casefold(), rule)
    return sorted(rules.values(), key=lambda rule: rule.doubtful)[:MAX_RULES]


def as_rule(prompt: str, statement: Statement, kind: MemoryType, *, doubtful: bool = False) -> Rule:
    text = statement.worded(prompt)
    sentence = statement.sentence.of(prompt)
    return Rule(
        text=text,
        type=kind,
        quote=None if sentence == text else sentence,
        doubtful=doubtful,
        universal=is_universal(statement),
    )


def is_universal(statement: Statement) -> bool:
    words = statement.in_context
    everywhere = scope.UNIVERSAL.search(words) or languages.UNIVERSAL.search(words)
    return bool(everywhere) and not scope.NOT_UNIVERSAL.search(words)


def type_of(words: str) -> MemoryType:
    mood, _ = main_clause(words)
    if mood is Mood.CHOICE or is_negative(words):
        return "correction"
    is_fact = mood in (Mood.CONVENTION, Mood.OTHER) and topics.COPULA.search(words)
    if is_fact and not scope.QUANTIFIER.search(words):
        return "project-knowledge"
    if topics.PROCESS.search(words):
        return "devops"
    return "project-knowledge" if mood is Mood.PRACTICE else "preference"
