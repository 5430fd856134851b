"""What a syntax guard holds, and which changes break it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core import GuardKind, RecallError
from recall_repo.syntax import languages
from recall_repo.syntax.stretches import METAVARIABLE, may_differ

if TYPE_CHECKING:
    from recall_core import FileChange, ToolCall

MAX_PATTERNS = 40
MAX_PATTERN_LENGTH = 200
#: A longer file is most likely generated or minified.
MAX_FILE_LENGTH = 250_000
#: Of all the texts of one call or turn, so that the search ends within the hook's time.
MAX_TOTAL_LENGTH = 1_000_000

_FIELDS = ("patterns", "language")
_WORD = re.compile(r"\w+")


class Syntax(GuardKind):
    name = "syntax"
    usage = """
stops adding code of a certain structure, over any number of lines. Use it only where content cannot tell.
  patterns: ast-grep patterns, each a whole expression or statement. $A is any one node, and $$$ any number.
  language: one text, such as python, go, rust, java or typescript. Without it, each file is read as its own.
  Its examples must add code that parses by itself.
  {"kind":"syntax","patterns":["open($A)"],"language":"python"} stops open(p), not open(p, "rb")
"""

    def validate(self, fields: Mapping[str, Any]) -> None:
        from recall_repo.syntax.searching import faults_of

        if unknown := sorted(fields.keys() - set(_FIELDS)):
            allowed = ", ".join((*_FIELDS, "paths", "except_paths", "asks"))
            raise RecallError(f"A syntax guard has no {unknown[0]}. It may have: {allowed}.")
        patterns, language = _patterns(fields), _language(fields)
        faults = faults_of(patterns, [language] if language else languages.CODE)
        for pattern, fault in zip(patterns, faults, strict=True):
            if fault:
                where = language or "any language"
                raise RecallError(f"`{pattern}` is not a pattern in {where}: {fault}.")

    def describe(self, fields: Mapping[str, Any]) -> str:
        code = f"{language} code" if (language := _language(fields)) else "code"
        return f"add {code} that matches {' or '.join(_patterns(fields))}"

    def examples(self, fields: Mapping[str, Any]) -> Iterator[dict[str, str]]:
        from recall_repo.syntax.searching import samples_of

        given = _language(fields)
        for language, text in samples_of(_patterns(fields)[0], (given,) if given else languages.CODE):
            yield {"tool": "write", "path": f"example.{languages.ending_of(language)}", "added": text}

    def judge(
        self, fields: Mapping[str, Any], call: ToolCall | None, changes: Sequence[FileChange]
    ) -> str | None:
        given = _language(fields)
        files = [(each, language) for each in changes if (language := _language_to_read(each, given))]
        patterns = [each for each in _patterns(fields) if any(_may_add(each, file) for file, _ in files)]
        if not patterns:
            return None
        from recall_repo.syntax.searching import gains_in

        files = _within_limit([pair for pair in files if any(_has_words(each, pair[0]) for each in patterns)])
        for pattern, gains in zip(patterns, gains_in(patterns, files), strict=True):
            if sum(gains) > 0:  # code that has only moved from one file to another adds nothing
                return f"add {pattern} to {files[gains.index(max(gains))][0].path}"
        return None

    def locate(
        self, fields: Mapping[str, Any], change: FileChange
    ) -> tuple[list[tuple[int, str]], list[tuple[int, str]]]:
        if not (language := languages.language_of(change.path, _language(fields))):
            return [], []
        before, after = change.before or "", change.after or ""
        ways = {each: may_differ(each, before, after) for each in _patterns(fields)}
        if not (patterns := [each for each in ways if any(ways[each])]):
            return [], []
        from recall_repo.syntax.searching import matches_in

        found = matches_in(patterns, after, language)
        may_lose = any(loses for loses, _ in ways.values())
        return matches_in(patterns, before, language) if found or may_lose else [], found


def _patterns(fields: Mapping[str, Any]) -> list[str]:
    given = fields.get("patterns")
    patterns = [given] if isinstance(given, str) else given
    if not patterns:
        raise RecallError("A syntax guard needs patterns, such as fetch($$$).")
    if not (isinstance(patterns, list) and all(isinstance(each, str) and each.strip() for each in patterns)):
        raise RecallError("A syntax guard's patterns are a list of texts, none of them blank.")
    if len(patterns) > MAX_PATTERNS or max(map(len, patterns)) > MAX_PATTERN_LENGTH:
        raise RecallError(
            f"A syntax guard's patterns are at most {MAX_PATTERNS} texts of {MAX_PATTERN_LENGTH} characters."
        )
    return [each.strip() for each in patterns]


def _language(fields: Mapping[str, Any]) -> str | None:
    language = fields.get("language")
    if language is not None and language not in languages.NAMES:
        raise RecallError(f"A syntax guard's language is one of: {', '.join(languages.NAMES)}.")
    return str(language) if language else None


def _language_to_read(change: FileChange, given: str | None) -> str | None:
    is_too_long = max(len(change.before or ""), len(change.after or "")) > MAX_FILE_LENGTH
    return None if is_too_long else languages.language_of(change.path, given)


def _words_of(pattern: str) -> list[str]:
    return _WORD.findall(METAVARIABLE.sub(" ", pattern))


def _has_words(pattern: str, change: FileChange) -> bool:
    words = _words_of(pattern)
    return any(all(word in text for word in words) for text in (change.before, change.after) if text)


def _may_add(pattern: str, change: FileChange) -> bool:
    """True if the file is left with all the pattern's words, and a line that is new has one of them."""
    words, after = _words_of(pattern), change.after or ""
    if not all(word in after for word in words):
        return False
    added = "\n".join(Counter(after.splitlines()) - Counter((change.before or "").splitlines()))
    return any(word in added for word in words) if words else bool(added)


def _within_limit(files: Sequence[tuple[FileChange, str]]) -> list[tuple[FileChange, str]]:
    kept, total = [], 0
    for change, language in files:
        total += len(change.before or "") + len(change.after or "")
        if total <= MAX_TOTAL_LENGTH:
            kept.append((change, language))
    return kept
