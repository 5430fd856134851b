"""Reading `recall.toml`. A hook may do it, so this loads nothing slow."""

from __future__ import annotations

import hashlib
import json
import os
import re
import stat
import tomllib
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path, PurePosixPath
from typing import Any, Literal, NamedTuple

from recall_core import Memory, RecallError, checked_guard, decode_text
from recall_team import FILE_NAME
from recall_team.statements import Keys, statements

VERSION = 1
MAX_BYTES = 1024 * 1024
MAX_TEXT_LENGTH = 4000
MAX_NAME_LENGTH = 80
MAX_GUARDS = 40
MAX_KEYS_TRIED = 20
TYPES = ("preference", "correction", "devops", "project-knowledge")
MODES = ("ask", "always", "off")
#: A rule's keys, in the order in which they are written.
KEYS = ("text", "type", "source", "folder", "branch", "until", "mode", "guards")

_NAME = re.compile(rf"\w[\w-]{{0,{MAX_NAME_LENGTH - 1}}}")
_CONFLICT_MARKER = re.compile(r"^(?:<{7,}|>{7,}|\|{7,})(?: |\r?$)", re.MULTILINE)


class Entry(NamedTuple):
    """One rule of the file."""

    name: str
    text: str
    type: Literal["preference", "correction", "devops", "project-knowledge"] = "preference"
    #: The rule file that has these words, for an entry that `recall share --adopted` wrote.
    source: str | None = None
    # Its scope. None is whatever the words say, and "" is no limit whatever they say.
    folder: str | None = None
    branch: str | None = None
    until: str | None = None
    mode: Literal["ask", "always", "off"] = "ask"
    #: Each guard's data, with its examples. None is whatever guards the words give.
    guards: Sequence[Mapping[str, Any]] | None = None
    #: Where it begins in the file, and where each guard does.
    line: int = 0
    guard_lines: Sequence[int] = ()
    #: Not in the file: on the sharer's machine, a checksum of the words of their own copy.
    repeats: str | None = None

    @property
    def content(self) -> dict[str, Any]:
        """What the file says of it, without the keys that have their default value."""
        return {
            key: getattr(self, key) for key in KEYS if getattr(self, key) != self._field_defaults.get(key)
        }

    @property
    def fingerprint(self) -> str:
        """A SHA-256 of its content. Its name, comments, layout and order of keys and guards do not count."""
        content = self.content
        if self.guards:
            content["guards"] = sorted(json.dumps(each, sort_keys=True) for each in self.guards)
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

    def as_memory(self) -> Memory:
        """Return it as a memory that is not stored, approved or in any project.

        Its scope is as written: `resolve_scope` fills in what the words say.
        """
        return Memory(
            id=self.fingerprint[:32],
            text=self.text,
            type=self.type,
            state="active",
            origin="repo",
            project_id="",
            source=FILE_NAME,
            source_hash=self.fingerprint,
            metadata={"team_rule": self.name},
            folder=self.folder,
            branch=self.branch,
            until=self.until,
            guard_mode=self.mode,
            guards=self.guards,
            created_at="",
            updated_at="",
            valid_from="",
        )


class _Mistake(Exception):
    """Something wrong at these keys, whose line is not known yet."""

    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys = keys


def read(worktree: str | Path) -> bytes | None:
    """Return the bytes of a checkout's file, or None if it has none. Raises `RecallError`."""
    try:
        # Opening a named pipe would otherwise wait for a writer.
        descriptor = os.open(path_in(worktree), os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))
        try:
            if not stat.S_ISREG(os.fstat(descriptor).st_mode):
                raise RecallError(f"{FILE_NAME} is not an ordinary file.")
            with open(descriptor, "rb", closefd=False) as file:
                return file.read(MAX_BYTES + 1)
        finally:
            os.close(descriptor)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise RecallError(f"{FILE_NAME} cannot be read ({error.strerror}).") from None


def path_in(worktree: str | Path) -> Path:
    """Return the real path of a checkout's file. Raises `RecallError` if a link leads out of its files."""
    root = Path(os.path.realpath(worktree))
    path = Path(os.path.realpath(root / FILE_NAME))
    if not path.is_relative_to(root) or ".git" in path.relative_to(root).parts:
        raise RecallError(
            f"{FILE_NAME} is a link that leads out of the repository. Make it an ordinary file."
        )
    return path


def parse(data: bytes) -> list[Entry]:
    """Return the file's rules, in order. Raises `RecallError`, which names the line of the first mistake."""
    text = _decoded(data)
    document = _loaded(text)
    lines: dict[Keys, int] = {}
    for each in statements(text):
        for length in range(len(each.keys)):
            lines.setdefault(each.keys[: length + 1], each.start + 1)

    def line_of(*keys: str | int) -> int:
        return lines.get(keys) or (line_of(*keys[:-1]) if keys else 1)

    found = []
    try:
        for name, table in _rules_of(document).items():
            entry = _entry(name, table)
            guard_lines = [line_of("rules", name, "guards", at) for at in range(len(entry.guards or ()))]
            found.append(entry._replace(line=line_of("rules", name), guard_lines=guard_lines))
    except _Mistake as mistake:
        raise _error(line_of(*mistake.keys), str(mistake)) from None
    return found


def _error(line: int, message: str) -> RecallError:
    return RecallError(f"{FILE_NAME}:{line}: {message}")


def _decoded(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise RecallError(f"{FILE_NAME} is larger than {MAX_BYTES // 2**20} MiB, which is the limit.")
    try:
        return decode_text(data)
    except UnicodeDecodeError as error:
        line = decode_text(data[: error.start], "replace").count("\n") + 1
        raise _error(line, "This is not UTF-8 text. Save the file as UTF-8.") from None


def _loaded(text: str) -> dict[str, Any]:
    # Where both sides of a conflict are inside one long string, the file is still valid TOML.
    if marker := _CONFLICT_MARKER.search(text):
        raise _error(text.count("\n", 0, marker.start()) + 1, "This is a conflict marker. Finish the merge.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        line = int(found[1]) if (found := re.match(r"line (\d+)", place)) else text.rstrip().count("\n") + 1
        if twice := re.fullmatch(r"Cannot declare \('rules', '([^']*)'\) twice", cause):
            raise _error(line, f"Another rule is named {twice[1]}. Rename one, or remove it.") from None
        raise _error(line, f"This is not TOML: {cause[:200]}.") from None
    except (RecursionError, ValueError):  # the second is for a number of thousands of digits
        raise RecallError(f"{FILE_NAME} has a value that is too long or too deeply nested.") from None


def _rules_of(document: Mapping[str, Any]) -> Mapping[str, Any]:
    version = document.get("version", VERSION)
    if type(version) is not int or version < 1:
        raise _Mistake(f"The version is a whole number, as in version = {VERSION}.", "version")
    if version > VERSION:
        message = f"The file is of version {version}, and this Recall reads only {VERSION}. Upgrade Recall."
        raise _Mistake(message, "version")
    for key in document:
        if key not in ("version", "rules"):
            raise _Mistake(f"Unknown key {key[:80]!r}. The file has a version, and [rules.NAME] tables.", key)
    if not isinstance(rules := document.get("rules", {}), dict):
        raise _Mistake("Each rule is a table with a name, as in [rules.use-pnpm].", "rules")
    return rules


def _entry(name: str, table: object) -> Entry:
    if not _NAME.fullmatch(name):
        raise _Mistake(f"A rule's name is at most {MAX_NAME_LENGTH} letters, digits, - and _.", "rules", name)
    if not isinstance(table, dict):
        raise _Mistake("Each rule is a table with a name, as in [rules.use-pnpm].", "rules", name)
    values: dict[str, Any] = {}
    for key, value in table.items():
        try:
            values[key] = _guards(value, name) if key == "guards" else _value(key, value)
        except RecallError as error:
            raise _Mistake(str(error), "rules", name, key) from None
    if "text" not in values:
        raise _Mistake(f'The rule {name} has no text. Add text = "...".', "rules", name)
    return Entry(name, **values)


def _value(key: str, value: object) -> Any:
    if key not in KEYS:
        raise RecallError(f"Unknown key {key[:80]!r}. A rule may have: {', '.join(KEYS)}.")
    if key == "until":
        return _day(value)
    if not isinstance(value, str):
        raise RecallError(f"A rule's {key} is a text in quotes.")
    if (choices := {"type": TYPES, "mode": MODES}.get(key)) and value not in choices:
        raise RecallError(f"A rule's {key} is one of: {', '.join(choices)}.")
    if key == "text" and not 0 < len(value.strip()) <= MAX_TEXT_LENGTH:
        raise RecallError(f"A rule's text has from 1 to {MAX_TEXT_LENGTH:,} characters.")
    if key == "source" and not _is_inside(value):
        raise RecallError("A rule's source is a file's path from the repository's root, such as AGENTS.md.")
    if key in ("folder", "branch"):
        from recall_core import resolve_scope  # few rules have either

        limited = Entry("", "").as_memory().replace(**{key: value})
        return getattr(resolve_scope(limited, None), key) or ""
    return value.strip()


def _day(value: object) -> str:
    # Not "Friday", which would be another day for each reader.
    try:
        return "" if value == "" else date.fromisoformat(str(value)).isoformat()
    except ValueError:
        raise RecallError("A rule's until is a day, as in until = 2026-12-20.") from None


def _is_inside(path: str) -> bool:
    is_relative = not re.match(r"\s*$|[/~]|\w:", path) and ".." not in PurePosixPath(path).parts
    return is_relative and path.isprintable() and "\\" not in path


def _guards(value: object, name: str) -> list[dict[str, Any]]:
    if not (isinstance(value, list) and all(isinstance(each, dict) for each in value)):
        raise RecallError(f"Each guard is a table in double brackets: [[rules.{name}.guards]].")
    if len(value) > MAX_GUARDS:
        raise RecallError(f"A rule can have at most {MAX_GUARDS} guards. Split it.")
    guards = []
    for at, data in enumerate(value):
        try:
            guards.append(checked_guard(data))
        except RecallError as error:
            raise _Mistake(str(error), "rules", name, "guards", at, _blamed(data, str(error))) from None
    return guards


def _blamed(guard: Mapping[str, Any], message: str) -> str:
    """Return the key without which the guard would not have this fault, or "" if there is none."""
    keys = list(guard)[:MAX_KEYS_TRIED]
    left = {key: _fault({name: it for name, it in guard.items() if name != key}) for key in keys}
    suspects = [key for key in keys if key != "kind" and left[key] != message]
    # Without a key that it needs, a guard has another fault, so one that leaves none is the likelier.
    return min(suspects, key=lambda key: bool(left[key]), default="")


def _fault(guard: Mapping[str, Any]) -> str | None:
    try:
        checked_guard(guard)
    except RecallError as error:
        return str(error)
    return None
