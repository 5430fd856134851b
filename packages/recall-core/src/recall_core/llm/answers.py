"""The shape that an answer must have, and finding it in what a model printed."""

from __future__ import annotations

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Answer = TypeVar("Answer", bound=BaseModel)

MAX_ATTEMPTS = 200
_THINKING_END = re.compile(r"</think(?:ing)?>")


def schema_of(kind: type[BaseModel]) -> dict[str, Any]:
    """Return the JSON Schema in the strict form that some APIs need: every field required, no others."""
    schema = kind.model_json_schema()
    for part in (schema, *schema.get("$defs", {}).values()):
        part.update(required=list(part["properties"]), additionalProperties=False)
        for described in (part, *part["properties"].values()):
            for key in ("title", "default"):
                described.pop(key, None)
    return schema


def parse(reply: str, kind: type[Answer]) -> Answer | None:
    """Return the first JSON object of that shape, whatever prose, fences or reasoning are around it."""
    reply = _THINKING_END.split(reply)[-1]
    decoder = json.JSONDecoder(strict=False)  # a terminal may have wrapped a line inside a string
    position = 0
    for _ in range(MAX_ATTEMPTS):
        if (start := reply.find("{", position)) < 0:
            break
        position = start + 1
        try:
            found, position = decoder.raw_decode(reply, start)
            return kind.model_validate(found, strict=True)
        except (ValueError, ValidationError, RecursionError):
            continue
    return None
