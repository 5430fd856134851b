"""Skipping Typer's conversion of arguments that need none: it imports pydantic, which is slow.

This uses Typer's private parts. If they are not as expected, Typer converts the argument as usual.
"""

import contextlib
from typing import Any, Literal, get_args, get_origin

import typer.core


class _LazyConverter:
    """Stands in for Typer's converter, and builds the real one only when it is needed."""

    def __init__(self, build_real: Any) -> None:
        self._build_real = build_real

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        with contextlib.suppress(AttributeError):
            if _is_ready(value, param):
                return list(value) if isinstance(value, tuple) else value
        return self._build_real().coerce(value, param=param, ctx=ctx)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._build_real(), name)


def skip_needless_conversion() -> None:
    parameter: Any = getattr(typer.core, "_TyperParameter", None)
    if build_real := getattr(parameter, "get_runtime_param", None):
        parameter.get_runtime_param = lambda self: _LazyConverter(lambda: build_real(self))


def _is_ready(value: object, param: Any) -> bool:
    """True if the value already has the type that the parameter wants."""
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
