"""Marking which members of a public class plugins may rely on. `__init__.pyi` lists the classes."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Class = TypeVar("Class", bound=type)


def public(*members: str, internal_fields: Sequence[str] = ()) -> Callable[[Class], Class]:
    """Promise to keep these methods and attributes, in subclasses too. All other members are internal.

    Name `__init__` if plugins may construct the class. The fields of a `Record` are public without being
    named, unless they are among `internal_fields`.
    """

    def mark(cls: Class) -> Class:
        cls.__public__ = members  # type: ignore[attr-defined]
        cls.__internal_fields__ = internal_fields  # type: ignore[attr-defined]
        return cls

    return mark
