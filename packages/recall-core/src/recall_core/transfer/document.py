"""Reading and validating an import file. Nothing is written until all of it has passed."""

from __future__ import annotations

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from recall_core import clock
from recall_core.errors import RecallError, StoreError
from recall_core.memory import GuardMode, MemoryType, Origin, State
from recall_core.store.reader import Store
from recall_core.text import decode, shorten
from recall_core.transfer.exporting import FORMAT, VERSION, export

MAX_FILE_BYTES = 512 << 20
_SQLITE_HEADER = b"SQLite format 3\0"


def _choice(value: Any) -> Any:
    return value.strip().lower().replace("_", "-").replace(" ", "-") if isinstance(value, str) else value


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("the time is out of range") from None


Loosely = BeforeValidator(_choice)
Time = Annotated[datetime, AfterValidator(_in_utc)]
Id = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: Any) -> Any:
        """Names may be in any case, and a blank is a field left out. A null project is a universal memory."""
        if not isinstance(given, dict):
            return given
        tidied = {name.strip().lower(): value for name, value in given.items()}
        return {
            name: value
            for name, value in tidied.items()
            if value not in (None, "") or (name, value) == ("project", None)
        }

    def as_dict(self) -> dict[str, Any]:
        """The known fields, with times as Recall stores them."""
        values = {name: getattr(self, name) for name in type(self).model_fields}
        return {name: clock.timestamp(v) if isinstance(v, datetime) else v for name, v in values.items()}


class Step(_Part):
    at: Time
    action: Annotated[str, Field(pattern=r"^[a-z ]{1,40}$")]
    actor: Origin
    before: dict[str, Any] = {}


class Row(_Part):
    text: str
    id: str | None = None
    type: Annotated[MemoryType, Loosely] = "preference"
    state: Annotated[State, Loosely] = "active"
    origin: Annotated[Origin, Loosely] = "user"
    project: str | None = None
    project_id: str | None = None
    fix: str | None = None
    key: str | None = None
    override: bool = False
    runtime: str | None = None
    session: str | None = None
    quote: str | None = None
    source: str | None = None
    source_hash: str | None = None
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    metadata: dict[str, Any] | None = None
    doubt: str | None = None
    times_taught: Annotated[int, Field(ge=1, le=1 << 31)] = 1
    vague: bool = False
    guard_mode: Annotated[GuardMode, Loosely] = "ask"
    guards: list[dict[str, Any]] | None = None
    overrides: Annotated[int, Field(ge=0, le=1 << 31)] = 0
    #: Listings have it, and it is worked out again.
    enforced: bool = False
    superseded_by: Id | None = None
    conflicts_with: Id | None = None
    created_at: Time | None = None
    updated_at: Time | None = None
    valid_from: Time | None = None
    valid_until: Time | None = None
    approved_at: Time | None = None
    deletion_requested_at: Time | None = None
    history: list[Step] = []


class SavedWork(_Part):
    worktree: str
    completed: str = ""
    remaining: str = ""
    blockers: str = ""
    notes: str = ""
    updated_at: Time
    automatic: bool = False
    session: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")] = ""
    confirmed: bool = True
    may_be_running: bool = False


class ProjectEntry(_Part):
    id: str
    root: str
    aliases: list[str] = []
    paused_at: Time | None = None
    resumed_at: Time | None = None
    checkpoints: list[SavedWork] = []


class Document(_Part):
    format: Annotated[Literal["recall"], Loosely] = "recall"
    version: Annotated[int, Field(ge=1)] = VERSION
    projects: list[ProjectEntry] = []
    memories: list[Row]


def read(path: Path) -> Document:
    """An export, an array or JSON Lines of memories, or one of Recall's backups."""
    content = _content(path)
    data = _from_backup(path) if content is None else _from_json(path, content)
    if isinstance(data, dict) and data.get("format") == FORMAT and _is_newer(data.get("version")):
        raise _refusal(path, "is from a newer Recall", "Upgrade Recall")
    try:
        return Document.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in first["loc"])
        cause = f"is not a Recall export ({shorten(place, 80) or 'top level'}: {first['msg']})"
        raise _refusal(path, cause) from None


def _content(path: Path) -> bytes | None:
    """None for a database."""
    try:
        with path.open("rb") as file:
            start = file.read(len(_SQLITE_HEADER))
            is_too_large = path.stat().st_size > MAX_FILE_BYTES
            if start == _SQLITE_HEADER and not is_too_large:
                return None
            content = b"" if is_too_large else start + file.read(MAX_FILE_BYTES)  # a pipe has no size
    except OSError as error:
        raise _refusal(path, f"cannot be read ({error.strerror})", "Check the path") from None
    if is_too_large or len(content) > MAX_FILE_BYTES:
        raise _refusal(path, f"is over the limit of {MAX_FILE_BYTES >> 20} MiB", "Split it")
    return content


def _from_backup(path: Path) -> dict[str, Any]:
    try:
        with Store.open(path) as store:
            if store.query("SELECT name FROM sqlite_master WHERE name = 'project_aliases'"):
                return export(store, None)
    except StoreError as error:
        raise _refusal(
            path, f"cannot be used as a backup ({error.__cause__ or error})", "Try another"
        ) from None
    raise _refusal(path, "is a database, but not one of Recall's", "Give an export or a backup")


def _from_json(path: Path, content: bytes) -> Any:
    try:
        values = _json_values(decode(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise _refusal(path, f"is not UTF-8 or UTF-16 (line {line})", "Save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise _refusal(path, f"is not valid JSON (line {error.lineno}: {error.msg})") from None
    except (RecursionError, ValueError):
        raise _refusal(path, "is nested too deeply or holds a huge number") from None
    first = values[0]
    if len(values) > 1 or (isinstance(first, dict) and "text" in (name.strip().lower() for name in first)):
        return {"memories": values}
    return {"memories": first} if isinstance(first, list) else first


def _json_values(text: str) -> list[Any]:
    values: list[Any] = []
    decoder, position, end = json.JSONDecoder(), 0, len(text.rstrip())
    while position < end or not values:
        while position < end and text[position].isspace():
            position += 1
        value, position = decoder.raw_decode(text, position)
        values.append(value)
    return values


def _is_newer(version: object) -> bool:
    return str(version).isdecimal() and int(str(version)) > VERSION


def _refusal(path: Path, cause: str, advice: str = "Fix it") -> RecallError:
    return RecallError(f"{path} {cause}. Nothing was imported. {advice} and try again.")
