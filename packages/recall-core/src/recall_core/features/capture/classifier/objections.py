"""What stops a statement from being a rule, whatever else it says."""

from recall_core.features.capture.classifier.lexicon import forms, languages, scope
from recall_core.features.capture.classifier.mood import bare, is_question
from recall_core.features.capture.classifier.statements import Statement


def objection(statement: Statement) -> str | None:
    """Why the statement can be no rule, whatever else it says."""
    words = statement.words
    if not statement.span.fits:
        return "too long to keep whole"
    content = bare(words)
    if words.endswith((":", "：")):
        return "introduces what follows"
    if is_question(words):
        return "a question"
    if limit := time_limit(statement):
        return f"limited to this task: '{limit}'"
    if (content.isascii() and " " not in content) or forms.EMPTY_ORDER.match(content):
        return "says nothing without the conversation"
    if forms.STATUS.match(content) and not _is_said_to_last(statement):
        return "reports how things stand just now"
    adopted = scope.ADOPTION.search(words) and scope.STANDING.search(words)
    if not adopted and (report := scope.REPORTED.search(statement.in_context)):
        return f"somebody else's words: '{report[0]}'"
    return None


def _is_said_to_last(statement: Statement) -> bool:
    return any(marker.search(statement.in_context) for marker in (scope.STANDING, scope.MEMO, scope.MEMORISE))


def time_limit(statement: Statement) -> str | None:
    """The words that say outright that the statement is for the moment, as "just this once" does."""
    words = statement.in_context
    limit = scope.MOMENTARY.search(words) or languages.MOMENTARY.search(words)
    return limit[0] if limit else None
