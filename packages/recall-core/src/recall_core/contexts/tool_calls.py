"""Describing and calling the agent's tools, the same way over MCP and for a host's native tools."""

from __future__ import annotations

import inspect
import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError, create_model

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.text import storable
from recall_core.base.tool import Tool
from recall_core.contexts.background import defer_from_command
from recall_core.journal import notices
from recall_core.log import describe
from recall_core.store import daily


def parameters_of(tool: Tool) -> list[inspect.Parameter]:
    """Return the parameters that the agent fills in, which are all but the `Recall` handle."""
    return list(inspect.signature(tool.function, eval_str=True).parameters.values())[1:]


def schema_of(tool: Tool) -> dict[str, Any]:
    """Return the JSON Schema of a tool's arguments."""
    return _arguments_model(tool).model_json_schema()


def call(recall: Recall, tool: Tool, arguments: Mapping[str, Any]) -> str:
    """Validate the arguments, run the tool and return JSON. A `RecallError` is meant for the agent."""
    try:
        checked = _arguments_model(tool).model_validate(arguments)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise RecallError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    try:
        text = storable(json.dumps(tool.function(recall, **dict(checked)), indent=2, ensure_ascii=False))
    except (RecallError, OSError) as error:
        raise RecallError(storable(str(error))) from None
    except Exception as error:
        recall.log.error("tools", f"{tool.name}: {describe(error)}")
        raise RecallError(f"{tool.name} failed. The user can see why with `recall log`.") from error
    for line in recall.warnings:  # a tool has no way to the user, so the project's next session tells them
        notices.post(recall.home, "", "", recall.project(), line)
    recall.warnings.clear()
    defer_from_command(recall)
    daily.note_tool_output(recall, text)
    return text


def _arguments_model(tool: Tool) -> type[BaseModel]:
    fields: dict[str, Any] = {
        each.name: (
            Any if each.annotation is each.empty else each.annotation,
            ... if each.default is each.empty else each.default,
        )
        for each in parameters_of(tool)
    }
    return create_model(tool.name, **fields)
