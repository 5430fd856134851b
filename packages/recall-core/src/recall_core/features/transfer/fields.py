"""Reading the fields of an import file, however their names, choices and dates are spelt."""

import re
import warnings
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from recall_core.base import clock
from recall_core.base.memory import SCOPE_FIELDS
from recall_core.base.text import shorten, storable

_ISO_OR_EPOCH = TypeAdapter(datetime)


@lru_cache(maxsize=1024)
def field_name(given: str) -> str:
    """Normalise a field's name: `Created At`, `createdAt` and `created-at` all become `created_at`."""
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", given.strip()).lower()


def _normalise_choice(value: Any) -> Any:
    return value.strip().lower().replace("_", "-").replace(" ", "-") if isinstance(value, str) else value


def _parse_time(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    value = storable(value).strip()
    if not re.fullmatch(r"(?:19|20)\d{6}", value):  # 20240131 is a date, not seconds since 1970
        try:
            return _ISO_OR_EPOCH.validate_python(value)
        except ValidationError:
            pass
    return _parse_written_date(value)


def _parse_written_date(value: str) -> datetime:
    """Parse a date in any usual form, and refuse one that is incomplete or can be read two ways."""
    from dateutil import parser  # type: ignore[import-untyped]

    advice = "write it as YYYY-MM-DD"
    may_start_with_day = not value[:4].isdecimal()
    try:
        with warnings.catch_warnings(action="error"):  # it only warns of a zone that it does not know
            # dateutil reads GMT+0100 as POSIX does, an hour behind; JavaScript means an hour ahead.
            plain = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\s*\(.*\)$", "", value)
            one: datetime = parser.parse(plain, default=datetime(2000, 1, 1))
            other = parser.parse(plain, default=datetime(2004, 3, 3), dayfirst=may_start_with_day)
    except (ValueError, OverflowError, Warning):
        raise ValueError(f"{shorten(value, 40)} is not a date that Recall can read; {advice}") from None
    if one != other:
        raise ValueError(f"{shorten(value, 40)} could be more than one date; {advice}")
    return one


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("the time is out of range") from None


#: Accepts a choice in any case, with spaces or underscores for its dashes.
Loosely = BeforeValidator(_normalise_choice)
Time = Annotated[datetime, BeforeValidator(_parse_time), AfterValidator(_in_utc)]


class Part(BaseModel):
    """The base of every model of an import file."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _normalise(cls, given: Any) -> Any:
        """Normalise the names and drop blank fields.

        A null `project` or scope stays: it means a universal memory, or no limit whatever the words say.
        """
        if not isinstance(given, dict):
            return given
        tidied = {field_name(name): value for name, value in given.items()}
        return {
            name: value
            for name, value in tidied.items()
            if value not in (None, "") or (value is None and name in ("project", *SCOPE_FIELDS))
        }

    def as_dict(self) -> dict[str, Any]:
        """Return the known fields, with times as Recall stores them."""
        values = vars(self)
        return {name: clock.timestamp(v) if isinstance(v, datetime) else v for name, v in values.items()}
