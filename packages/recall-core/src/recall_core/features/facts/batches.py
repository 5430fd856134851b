"""Reading the facts that are given to `recall memory remember`."""

import json
import sys
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from recall_core.base.errors import RecallError
from recall_core.base.memory import Draft, Origin
from recall_core.base.text import decode_text, one_line, shorten
from recall_core.memories.repeats import plain_text

MAX_FACTS = 5000
MAX_BYTES = 16 * 1024 * 1024

Name = Annotated[str, Field(min_length=1)]


class _Given(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    subject: Name
    predicate: Name
    object: Name
    text: str | None = None
    source: str | None = None
    confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    valid_from: Annotated[str | None, Field(validation_alias=AliasChoices("valid_from", "validFrom"))] = None
    multivalued: bool = False


def draft_from(values: object, origin: Origin) -> Draft:
    if not isinstance(values, Mapping):
        raise RecallError("It must be an object with a subject, a predicate and an object.")
    if isinstance(values.get("object"), bool):
        values = {**values, "object": json.dumps(values["object"])}
    try:
        given = _Given.model_validate(values)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        name = shorten(".".join(map(str, first["loc"])), 40)
        if first["type"] == "extra_forbidden":
            raise RecallError(
                f"A fact has no {name}. It can have: {', '.join(_Given.model_fields)}."
            ) from None
        raise RecallError(f"{name}: {first['msg']}.") from None
    draft = Draft(
        text="",
        origin=origin,
        type="project-knowledge",
        subject=one_line(given.subject),
        predicate=one_line(given.predicate),
        object=one_line(given.object),
        source=given.source or None,
        multivalued=given.multivalued,
        valid_from=given.valid_from,
        metadata=None if given.confidence is None else {"confidence": given.confidence},
    )
    if not draft.is_fact:
        raise RecallError("Its subject, predicate or object has no visible character.")
    return draft.replace(text=given.text or plain_text(draft))


def read(file: str) -> list[Any]:
    """Read an array of facts, or an object with one under `facts`. `-` is stdin."""
    name = "stdin" if file == "-" else file
    try:
        with open(sys.stdin.fileno() if file == "-" else file, "rb", closefd=file != "-") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise RecallError(f"Cannot read {name}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise RecallError(f"{name} is larger than {MAX_BYTES >> 20} MiB. Split it.")
    try:
        document = json.loads(decode_text(data))
    except (ValueError, RecursionError) as error:
        raise RecallError(f"{name} is not valid JSON ({error}). Nothing was stored.") from None
    facts = document.get("facts", [document]) if isinstance(document, dict) else document
    if not isinstance(facts, list):
        raise RecallError(f'{name} must hold an array of facts, or {{"facts": [...]}}.')
    if len(facts) > MAX_FACTS:
        raise RecallError(f"{name} has {len(facts):,} facts and the limit is {MAX_FACTS:,}. Split it.")
    return facts
