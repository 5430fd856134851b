"""Passing on arguments that need no conversion. For them Typer would import pydantic, which is slow.

This leans on Typer's internals, so where those differ from what is expected, Typer does all as usual.
"""

import contextlib
from typing import Any, Literal, get_args, get_origin

import typer.core


class _Unconverted:
    def __init__(self, usual: Any) -> None:
        self._usual = usual

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        with contextlib.suppress(AttributeError):
            if _is_ready(value, param):
                return list(value) if isinstance(value, tuple) else value
        return self._usual().coerce(value, param=param, ctx=ctx)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._usual(), name)


def skip_needless_conversion() -> None:
    parameter: Any = getattr(typer.core, "_TyperParameter", None)
    if usual := getattr(parameter, "get_runtime_param", None):
        parameter.get_runtime_param = lambda self: _Unconverted(lambda: usual(self))


def _is_ready(value: object, param: Any) -> bool:
    described = param.type_descriptor
    wanted = described.validation_annotation
    if value is None:
        return not param.multiple and param.nargs == 1
    if described.parameter_info.parser or described.is_path:
        return False
    if isinstance(value, tuple):
        return bool(wanted == list[str]) and all(type(each) is str for each in value)
    if get_origin(wanted) is Literal:
        return type(value) is str and value in get_args(wanted)
    return type(value) is wanted and (wanted is str or (wanted is int and value == param.default))
