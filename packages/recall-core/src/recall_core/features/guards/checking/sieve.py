"""Leaving out the files that cannot matter to a guard, so that many guards can be tried on many files."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import re2  # type: ignore[import-untyped]

from recall_core.base.guard import Guard
from recall_core.base.regexes import compiled
from recall_core.features.guards.checkout.commits import ChangedFile
from recall_core.features.guards.kinds import text

# Anything within a line that is not printable ASCII, which covers every kind of space.
_GAP = r"[^!-~\n]*"
_BLOCK_END = re.compile(rb"""["]{3}|'{3}|`|/\*|\*/|<!--|-->|#\[.*test""")
_MEMORY = 64 * 2**20


class _Texts(NamedTuple):
    """A file's texts in UTF-8, which RE2 would otherwise make for each search."""

    before: bytes
    after: bytes
    #: The lines that only one of them has. All the lines, if `may_uncover`.
    differing: bytes
    #: The change takes away an end of a long comment or string, so that old lines may have become code.
    may_uncover: bool

    @classmethod
    def of(cls, file: ChangedFile) -> _Texts:
        before, after = (text.examined(each or "", None).encode() for each in (file.before, file.after))
        if not (before and after):
            return cls(before, after, before + after, False)
        old, new = Counter(before.split(b"\n")), Counter(after.split(b"\n"))
        lines = {line for line, _ in old.items() ^ new.items()}
        may_uncover = any(old[line] > new[line] and _BLOCK_END.search(line) for line in lines)
        return cls(before, after, b"\n".join((before, after) if may_uncover else lines), may_uncover)

    def differ_in(self, regex: Any) -> bool:
        return self.may_uncover or _lines_of(regex, self.before) != _lines_of(regex, self.after)


def _lines_of(regex: Any, content: bytes) -> list[bytes]:
    """Return the line on which each match starts."""
    starts = {content.rfind(b"\n", 0, found.start()) + 1 for found in regex.finditer(content)}
    return [content[at : end if (end := content.find(b"\n", at)) >= 0 else None] for at in sorted(starts)]


class Sieve:
    """The files of one diff, sorted by the patterns that their change may add or take away."""

    def __init__(self, files: Sequence[ChangedFile], guards: Iterable[Guard]) -> None:
        self._files = files
        contents = [each for each in guards if each.kind == "content"]
        self._texts = {file: _Texts.of(file) for file in files if contents}
        patterns = {each for guard in contents for each in _patterns_of(guard)}
        regexes = {each for guard in contents for each in _regexes_of(guard)}
        self._in_lines = _holders(patterns, {file: [each.differing] for file, each in self._texts.items()})
        # A regular expression may span lines, so it is looked for in the whole texts.
        whole = {file: [each.before, each.after] for file, each in self._texts.items()}
        self._in_whole = _holders(regexes, whole)

    def files_for(self, guard: Guard) -> Sequence[ChangedFile]:
        """Return at least the files that the guard could object to, or that could excuse one of those."""
        if guard.needs:
            return self._files
        files = _within(guard.paths, self._files)
        if guard.kind != "content" or guard.required:
            return files
        kept = set().union(*(self._in_lines[each] for each in _patterns_of(guard)))
        for source, expression in zip(guard.regexes, _regexes_of(guard), strict=True):
            regex = compiled(source, guard.ignore_case)
            kept.update(file for file in self._in_whole[expression] if self._texts[file].differ_in(regex))
        return [file for file in files if file in kept]


def _holders(expressions: set[str], texts: Mapping[ChangedFile, list[bytes]]) -> dict[str, set[ChangedFile]]:
    """Return the files that each regular expression matches, from one pass over each text."""
    options = re2.Options()
    options.log_errors, options.max_mem = False, _MEMORY
    automaton = re2.Set.SearchSet(options)
    try:
        for each in expressions:
            automaton.Add(each)
        automaton.Compile()
    except re2.error:  # there are too many for its memory
        return {each: set(texts) for each in expressions}
    holders: list[set[ChangedFile]] = [set() for _ in expressions]
    for file, own in texts.items() if expressions else ():
        for index in (index for each in own for index in automaton.Match(each) or ()):
            holders[index].add(file)
    return dict(zip(expressions, holders, strict=True))


def _patterns_of(guard: Guard) -> list[str]:
    return [_expression(each, guard.ignore_case) for each in guard.patterns]


def _regexes_of(guard: Guard) -> list[str]:
    regexes = (compiled(each, guard.ignore_case) for each in guard.regexes)
    return [each.pattern if each.options.case_sensitive else f"(?i){each.pattern}" for each in regexes]


def _expression(pattern: str, ignore_case: bool) -> str:
    """Return a regular expression that matches wherever the pattern's longest stretch does."""
    tokens = max(text.pieces_of(pattern), key=lambda piece: len("".join(piece)))
    parts = []
    for token in tokens:
        if token in "'\"’":
            parts.append("['\"’]")
        elif not token.isascii():  # Python and RE2 disagree on the case of some letters
            parts.append(".+")
        else:
            parts.append(re.sub("[iI]", "[iİ]", re2.escape(token)) if ignore_case else re2.escape(token))
    return ("(?i)" if ignore_case else "") + _GAP.join(parts)


def _within(globs: Sequence[str], files: Sequence[ChangedFile]) -> Sequence[ChangedFile]:
    """Return the files whose path has the longest plain part of one of the globs, if there are any globs."""
    alternatives = [each for glob in globs for each in glob.split("|")]
    if not alternatives or any(re.match(r"[/~]|\w:", each) for each in alternatives):
        return files
    parts = {
        max(re.split(r"[*/\\]", re.sub(r"(?<![^/\\])\.(?![^/\\])", "", each)), key=len)
        for each in alternatives
    }
    search = re.compile("|".join(map(re.escape, parts))).search
    return [each for each in files if search(each.path)]
