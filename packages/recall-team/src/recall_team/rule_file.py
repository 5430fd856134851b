"""Changing `recall.toml`. Only the lines of the values that change are touched."""

from __future__ import annotations

import re
import stat
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from recall_core import RecallError, decode_text, write_atomically
from recall_team import FILE_NAME, layout
from recall_team.entries import KEYS, MAX_BYTES, Entry, parse, path_in
from recall_team.statements import Statement, statements

_DIVIDER = re.compile(r"\s*# ([a-z])(?:-[a-z])?\s*")
_ENCODINGS = [(mark, codec) for codec in ("utf-8", "utf-16-le", "utf-16-be") for mark in ("", "\ufeff")]


def changed(data: bytes | None, put: Sequence[Entry] = (), remove: Collection[str] = ()) -> bytes:
    """Return the file with these entries added or updated, and those names removed. Raises `RecallError`."""
    data = data or b""
    old = {each.name: each for each in parse(data)}
    text = decode_text(data)
    mark, codec = next(each for each in _ENCODINGS if (each[0] + text).encode(each[1]) == data)
    draft = _Draft(text)
    if not draft.statements:
        draft.insert(len(draft.lines), layout.NEW_FILE)
    updated = [each for each in put if each.name in old and each.content != old[each.name].content]
    # One that was written by hand as an inline table, or with dotted keys, is written again as a table.
    rewritten = [each for each in updated if not draft.has_header(each.name)]
    for name in (*remove, *(each.name for each in rewritten)):
        draft.remove(name)
    for entry in (each for each in updated if each not in rewritten):
        draft.update(old[entry.name], entry)
    draft = _Draft(draft.text())
    draft.add([*rewritten, *(each for each in put if each.name not in old)])
    new = (mark + draft.text()).encode(codec)
    _verify(new, [each for name, each in (old | {it.name: it for it in put}).items() if name not in remove])
    return new


def write(worktree: str, data: bytes) -> None:
    """Replace a checkout's file in one step. Raises `RecallError`."""
    path = path_in(worktree)
    try:
        mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o644
        write_atomically(path, data, mode=mode, durable=True)
    except OSError as error:
        raise RecallError(f"{FILE_NAME} cannot be written ({error.strerror}). Nothing was changed.") from None


def _verify(data: bytes, wanted: Iterable[Entry]) -> None:
    if len(data) > MAX_BYTES:
        raise RecallError(f"{FILE_NAME} would pass its limit of {MAX_BYTES // 2**20} MiB. Share fewer rules.")
    try:
        found = {(each.name, each.fingerprint) for each in parse(data)}
    except RecallError:
        found = None
    if found != {(each.name, each.fingerprint) for each in wanted}:
        raise RecallError(
            f"{FILE_NAME} cannot be changed safely as it is laid out. Give each rule a [rules.NAME] table."
        )


class _Draft:
    """A text's lines, and the changes to make to them. Positions are always those of the original."""

    def __init__(self, text: str) -> None:
        self.lines: list[str] = re.findall(r"[^\n]*\n|[^\n]+", text)
        self.statements = statements(text)
        self._following = {first.start: second for first, second in pairwise(self.statements)}
        inside = {at for each in self.statements for at in range(each.start, each.end)}
        dividers = ((at, _DIVIDER.fullmatch(line)) for at, line in enumerate(self.lines) if at not in inside)
        self._dividers = {at: found[1] for at, found in dividers if found}
        self._newline = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
        self._dropped: set[int] = set()
        self._inserted: dict[int, list[str]] = defaultdict(list)
        self._of_rule: dict[str, list[Statement]] = defaultdict(list)
        #: By the number of its keys, how the first header or key of that depth is indented.
        self._indents: dict[int, str] = {}
        for each in (each for each in self.statements if each.keys[0] == "rules" and each.keys[1:]):
            self._of_rule[str(each.keys[1])].append(each)
            self._indents.setdefault(min(len(each.keys), 5), self._indent_of(each))

    def text(self) -> str:
        lines = []
        for at in range(len(self.lines) + 1):
            lines += [line + self._newline for line in self._inserted.get(at, ())]
            if at < len(self.lines) and at not in self._dropped:
                lines.append(self.lines[at])
        while lines and not lines[-1].strip() and not self._is_blank(len(self.lines) - 1):
            lines.pop()
        ended = [line if line.endswith("\n") else line + self._newline for line in lines[:-1]]
        return "".join(ended + lines[-1:])

    def insert(self, at: int, lines: Iterable[str]) -> None:
        self._inserted[at] += lines

    def has_header(self, name: str) -> bool:
        return any(each.is_header and len(each.keys) == 2 for each in self._of_rule[name])

    def remove(self, name: str) -> None:
        """Remove a rule with the comments inside it. One above it may be about others too, and stays."""
        own = self._of_rule[name]
        for each in own:
            following = self._following.get(each.start)
            end = following.start if following and following in own else each.end
            self._dropped.update(at for at in range(each.start, end) if at not in self._dividers)
        if own and self._is_blank(own[-1].end) and self._sets_apart(own[0].start - 1):
            self._dropped.add(own[-1].end)

    def update(self, old: Entry, new: Entry) -> None:
        own, content = self._of_rule[old.name], new.content
        last = [each for each in own if len(each.keys) <= 3][-1]
        for key in (key for key in KEYS if key != "guards" and getattr(old, key) != getattr(new, key)):
            lines = layout.rule_lines(key, content[key]) if key in content else []
            if written := [each for each in own if each.keys[2:] == (key,)]:
                self._replace(written[0], lines)
            else:
                self.insert(last.end, self._indented(3, lines))
        if old.guards == new.guards:
            return
        kept = []
        for each in (each for each in own if each.keys[2:3] == ("guards",)):
            guard = (old.guards or ())[int(each.keys[3])] if each.keys[3:] else None
            if guard and guard in (new.guards or ()):
                kept.append(guard)
            else:
                self._replace(each, [])
                if each.is_header and self._is_blank(each.start - 1):
                    self._dropped.add(each.start - 1)
        if new.guards is not None and not new.guards:
            self.insert(last.end, self._indented(3, layout.rule_lines("guards", [])))
        self.insert(own[-1].end, self._guards(new.name, [it for it in new.guards or () if it not in kept]))

    def add(self, entries: Iterable[Entry]) -> None:
        """Put each entry after the rule or the letter that comes before it in order."""
        marks = [(name.lower(), own[-1].end) for name, own in self._of_rule.items() if own]
        marks += [(letter, at + 1) for at, letter in self._dividers.items()]
        marks.sort()
        for entry in sorted(entries, key=lambda each: each.name.lower()):
            before = bisect_right(marks, entry.name.lower(), key=lambda mark: mark[0])
            at = self._gap_after(marks[before - 1][1] if before else 0)
            if not (self._inserted[at] or self._sets_apart(at - 1)):
                self.insert(at, [""])
            self.insert(at, [*self._rule(entry), ""])

    def _gap_after(self, at: int) -> int:
        """Return the next place where a table can begin, without parting a comment from its subject."""
        for each in self.statements[bisect_left(self.statements, at, key=lambda each: each.start) :]:
            if each.is_header and each.keys[1:]:
                break
            at = each.end
        end = at
        while end < len(self.lines) and self.lines[end].lstrip()[:1] == "#" and end not in self._dividers:
            end += 1
        if end == len(self.lines) or self._is_blank(end) or end in self._dividers:
            at = end
        while self._is_blank(at):
            at += 1
        return at

    def _rule(self, entry: Entry) -> Iterator[str]:
        yield from self._indented(2, [layout.header(entry.name)])
        for key, value in entry.content.items():
            if key != "guards" or not value:
                yield from self._indented(3, layout.rule_lines(key, value))
        yield from self._guards(entry.name, entry.guards or ())

    def _guards(self, name: str, guards: Iterable[Mapping[str, Any]]) -> Iterator[str]:
        for guard in guards:
            yield ""
            yield from self._indented(4, [layout.header(name, of_guard=True)])
            yield from self._indented(5, layout.guard_lines(guard))

    def _replace(self, statement: Statement, lines: Sequence[str]) -> None:
        """Put these lines in place of a statement, and keep its comments."""
        comments = list(statement.comments)
        if lines and comments:
            lines = [*lines[:-1], f"{lines[-1]}  {comments.pop()}"]
        self._dropped.update(range(statement.start, statement.end))
        self.insert(statement.start, [self._indent_of(statement) + line for line in (*comments, *lines)])

    def _indented(self, depth: int, lines: Iterable[str]) -> list[str]:
        indent = self._indents.get(depth, self._indents.get(depth - 2, ""))
        return [indent + line for line in lines]

    def _indent_of(self, statement: Statement) -> str:
        line = self.lines[statement.start]
        return line[: len(line) - len(line.lstrip())]

    def _is_blank(self, at: int) -> bool:
        return 0 <= at < len(self.lines) and not self.lines[at].strip()

    def _sets_apart(self, at: int) -> bool:
        """True if a table after this line needs no blank line before it."""
        return at < 0 or self._is_blank(at) or at in self._dividers
