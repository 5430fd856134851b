"""The shape that an answer must have, and reading one from what a model printed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, PrivateAttr, ValidationError

from recall_core.llm.json_values import Broken, values_in

Answer = TypeVar("Answer", bound=BaseModel)
Schema = Mapping[str, Any]


class Itemised(BaseModel):
    """An answer whose one field is a list of items that stand alone, so that a part of it is worth keeping.

    Its question shows the shape by examples, and no host is asked to enforce the schema: that gives all or
    nothing, and demands every field.
    """

    _is_whole: bool = PrivateAttr(default=True)

    @property
    def is_whole(self) -> bool:
        """False if the reply broke off or had an unreadable item, so that a missing item means nothing."""
        return self._is_whole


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
    """Return the last answer of that shape, whatever prose, fences, reasoning or drafts are around it."""
    schema = kind.model_json_schema()
    fields = schema.get("properties", {})
    only_list = next((name for name in fields if len(fields) == 1 and "items" in fields[name]), None)
    answer: Answer | None = None
    loose: list[Any] = []  # items outside a valid answer, since the last one
    for value in values_in(reply):
        if isinstance(value, Broken):
            if meant_by(value.first_key, fields) in fields:  # what came before was a draft
                answer, loose = None, []
            continue
        wrapped = {only_list: value} if only_list and isinstance(value, list) else value
        data = _reshaped(wrapped, schema, schema)
        is_about_it = isinstance(data, dict) and not fields.keys().isdisjoint(data)
        if (is_about_it or answer is None) and (valid := _valid(data, kind)) is not None:
            answer, loose = valid, []
        elif only_list and issubclass(kind, Itemised):
            items = data[only_list] if is_about_it else _reshaped(value, fields[only_list], schema)
            loose += [each for each in listed(items) if _valid({only_list: [each]}, kind)]
    if loose and isinstance(part := _valid({only_list: loose}, kind), Itemised):
        part._is_whole = False
        return part
    return answer


def meant_by(word: str, names: Iterable[str]) -> str:
    """Return the name that differs from the word only in case, punctuation or number, or else the word."""
    names = sorted(names)
    return word if word in names else next((name for name in names if _folded(name) == _folded(word)), word)


def listed(value: Any) -> list[Any]:
    """Return the value as a list: itself if it is one, and otherwise a list of it, or of nothing."""
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def _folded(word: str) -> str:
    return re.sub(r"[\W_]", "", word.lower()).removesuffix("s").removesuffix("e")


def _reshaped(value: Any, shape: Schema, whole: Schema) -> Any:
    """Return the value with its harmless differences from the shape undone. This validates nothing."""
    if "$ref" in shape:
        shape = whole["$defs"][shape["$ref"].rpartition("/")[2]]
    if "items" in shape and str(value).lower() == "none":  # it is no item, and too little for a whole answer
        return [] if "default" in shape else value
    if "items" in shape:
        return [_reshaped(each, shape["items"], whole) for each in listed(value)]
    if "enum" in shape and isinstance(value, str):
        return meant_by(value, (each for each in shape["enum"] if isinstance(each, str)))
    if "properties" in shape and isinstance(value, dict):
        fields = shape["properties"]
        named = {meant_by(key, fields.keys() - value.keys()): each for key, each in value.items()}
        return {
            name: _reshaped(each, fields.get(name, {}), whole)
            for name, each in named.items()
            if each is not None or "anyOf" in fields.get(name, {})
        }
    return value


def _valid(data: Any, kind: type[Answer]) -> Answer | None:
    try:
        return kind.model_validate(data)
    except ValidationError:
        return None
