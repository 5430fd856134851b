"""Recognising the kind of an import file, and validating all of it before anything is written."""

from __future__ import annotations

import contextlib
import hashlib
import json
import re
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from recall_core.base.errors import RecallError, StoreError
from recall_core.base.text import decode_text, shorten
from recall_core.features.transfer.document import Document
from recall_core.features.transfer.exporter import FORMAT, VERSION, export
from recall_core.features.transfer.fields import Part, field_name
from recall_core.features.transfer.rule_files import RuleFile
from recall_core.features.transfer.snapshot import snapshot
from recall_core.plugin.manager import Plugins
from recall_core.store.reader import SCHEMA_VERSION, Store

Model = TypeVar("Model", bound=Part)

MAX_FILE_BYTES = 512 << 20
MAX_RULE_FILE_BYTES = 2 << 20
_SQLITE_HEADER = b"SQLite format 3\0"
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
MARKDOWN_SUFFIXES = (".md", ".mdc", ".markdown")
_OTHER_SUFFIXES = (".csv", ".tsv", ".yaml", ".yml", ".toml", ".xml", ".html", ".rtf", ".pdf", ".db", ".sql")
# Markdown can start with a bracket too, as a link or a tick box does.
_JSON_START = re.compile(r"""\s*+(?:\{(?![{%])|\[\s*+(?:[{"']|\[\s*+[\[{"]|\]?\s*+\Z))""")
_JSON_FIELD = re.compile(r'^[ \t\[{,]*"\w+"[ \t]*:', re.MULTILINE)
_FENCED = re.compile(r"```(?:jsonl?)?(\s++[\[{].*)```", re.DOTALL)
_TITLE = re.compile(r'(?:\s*[^\s\[\]{}"`*-](?:(?!":)[^\r\n{}])*[\r\n]){1,5}(?=\s*[\[{])')


@dataclass(frozen=True)
class OtherFormat(Generic[Model]):
    """How to recognise and read the exports and the database of another program."""

    program: str
    #: Validates `{"memories": rows}`.
    model: type[Model]
    #: Is given the names of a JSON file's top-level fields, and those of its first row.
    recognises_json: Callable[[set[str], set[str]], bool]
    #: Returns None if the database is not that program's.
    read_database: Callable[[Store], Model | None]


def read(path: Path, plugins: Plugins, other: OtherFormat[Model]) -> Document | RuleFile | Model:
    content = _content(path)
    if content is None:
        return _from_database(path, plugins, other)
    text, suffix = _text(path, content), path.suffix.lower()
    if not text.strip():
        raise _refusal(path, "is empty", "Give another file")
    if suffix not in MARKDOWN_SUFFIXES and (fenced := _FENCED.fullmatch(text.strip())):
        text = fenced[1]  # as copied from a chat
    if (start := _start_of_json(text, suffix)) is not None:
        return _from_json(path, _json_values(path, text, start), other)
    _check_list(path, text, len(content))
    return RuleFile(path=path, text=text, hash=hashlib.sha256(content).hexdigest())


def _start_of_json(text: str, suffix: str) -> int | None:
    """Return where the JSON starts, after any title, or None if the text is not JSON."""
    title = None if suffix in MARKDOWN_SUFFIXES else _TITLE.match(text[:2000])
    start = title.end() if title else 0
    is_json = suffix in JSON_SUFFIXES or _JSON_START.match(text, start) or _has_json_fields(text, suffix)
    return start if is_json else None


def _check_list(path: Path, text: str, size: int) -> None:
    if path.suffix.lower() in _OTHER_SUFFIXES or "\0" in text:
        raise _refusal(path, "is not JSON, Markdown, plain text or a database", "Save it as one of those")
    if size > MAX_RULE_FILE_BYTES:
        raise _refusal(path, f"is over the limit of {MAX_RULE_FILE_BYTES >> 20} MiB for a list", "Split it")


def _content(path: Path) -> bytes | None:
    """Return the file's bytes, or None for a database. A file that is refused is not read to its end."""
    try:
        with path.open("rb") as file:
            _check_size(path, path.stat().st_size)
            chunks = [file.read(MAX_RULE_FILE_BYTES + 1)]
            if chunks[0].startswith(_SQLITE_HEADER):
                return None
            if (size := len(chunks[0])) > MAX_RULE_FILE_BYTES:
                opening = decode_text(chunks[0], "replace").lstrip().removeprefix("```")
                if _start_of_json(opening, path.suffix.lower()) is None:
                    _check_list(path, opening, size)
            # Read in pieces: a pipe has no size, and `read` reserves all that it is asked for.
            while chunk := file.read(MAX_RULE_FILE_BYTES):
                chunks.append(chunk)
                _check_size(path, size := size + len(chunk))
    except OSError as error:
        raise _refusal(path, f"cannot be read ({error.strerror})", "Check the path") from None
    return b"".join(chunks)


def _check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise _refusal(path, f"is over the limit of {MAX_FILE_BYTES >> 20} MiB", "Split it")


def _text(path: Path, content: bytes) -> str:
    try:
        return decode_text(content).rstrip("\x1a")  # `copy` on Windows ends a file with Ctrl-Z
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise _refusal(path, f"is not UTF-8 or UTF-16 (line {line})", "Save it as UTF-8") from None


def _has_json_fields(text: str, suffix: str) -> bool:
    """True if it looks like JSON that has lost its start. An example in a code block does not count."""
    return suffix not in MARKDOWN_SUFFIXES and bool(_JSON_FIELD.search(text.partition("```")[0]))


def _from_database(path: Path, plugins: Plugins, other: OtherFormat[Model]) -> Document | Model:
    try:
        with contextlib.closing(snapshot(path)) as connection:
            store = Store(path, connection, plugins)
            if store.has_our_tables():
                if store.query("PRAGMA user_version")[0]["user_version"] > SCHEMA_VERSION:
                    raise _refusal(path, "is from a newer Recall", "Upgrade Recall")
                return _validated(path, Document, export(store, None))
            if rows := other.read_database(store):
                return rows
    except (sqlite3.Error, OSError, StoreError, UnicodeDecodeError) as error:  # a damaged column name
        cause = f"cannot be read as a database or a backup ({error.__cause__ or error})"
        raise _refusal(path, cause, "Give another copy") from None
    raise _refusal(
        path, f"is a database, but not Recall's or {other.program}'s", "Give an export or a backup"
    )


def _from_json(path: Path, values: list[Any], other: OtherFormat[Model]) -> Document | Model:
    names = _names(values[0])
    if len(values) > 1 or "text" in names or "value" in names:
        data: Any = {"memories": values}
    elif isinstance(values[0], dict):
        data = {field_name(name): value for name, value in values[0].items()}
    else:
        data = {"memories": values[0]}
    rows = data.get("memories")
    first = _names(rows[0]) if rows and isinstance(rows, list) else set()
    if other.recognises_json(set(data), first):
        return _validated(path, other.model, {"memories": rows}, other.program)
    version = str(data.get("version"))
    if str(data.get("format")).lower() == FORMAT and version.isdecimal() and int(version) > VERSION:
        raise _refusal(path, "is from a newer Recall", "Upgrade Recall")
    return _validated(path, Document, data)


def _names(value: Any) -> set[str]:
    return set(map(field_name, value)) if isinstance(value, dict) else set()


def _json_values(path: Path, text: str, position: int) -> list[Any]:
    values: list[Any] = []
    decoder, end = json.JSONDecoder(), len(text.rstrip())
    try:
        while position < end:
            # Joining files leaves a byte order mark between them.
            while position < end and (text[position].isspace() or text[position] == "\ufeff"):
                position += 1
            value, position = decoder.raw_decode(text, position)
            values.append(value)
    except json.JSONDecodeError as error:
        raise _refusal(path, f"is not valid JSON (line {error.lineno}: {error.msg})") from None
    except (RecursionError, ValueError):
        raise _refusal(path, "is nested too deeply or holds a huge number") from None
    return values


def _validated(path: Path, model: type[Model], data: Any, program: str = "Recall") -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in first["loc"])
        problem = f"{shorten(place, 80) or 'top level'}: {first['msg'].removeprefix('Value error, ')}"
        raise _refusal(path, f"is not a {program} export ({problem})") from None


def _refusal(path: Path, cause: str, advice: str = "Fix it") -> RecallError:
    return RecallError(f"{path} {cause}. Nothing was imported. {advice} and try again.")
