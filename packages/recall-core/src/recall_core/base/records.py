"""Frozen value objects that are cheap to define.

A frozen dataclass takes over a millisecond to define, and every hook call defines about twenty.
"""

from __future__ import annotations

from typing import Any, ClassVar, Self, dataclass_transform


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Record:
    """The base of Recall's value objects. Fields are annotated, given by keyword, and cannot be assigned."""

    field_names: ClassVar[tuple[str, ...]] = ()
    _names: ClassVar[frozenset[str]] = frozenset()
    _defaults: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        own = cls.__annotations__
        cls.field_names = tuple(dict.fromkeys([*cls.field_names, *own]))
        cls._names = frozenset(cls.field_names)
        cls._defaults = cls._defaults | {name: vars(cls)[name] for name in own if name in vars(cls)}

    def __init__(self, **values: Any) -> None:
        own = vars(self)
        own.update(self._defaults)
        own.update(values)
        if len(own) != len(self._names) or not self._names.issuperset(values):
            wrong = ", ".join(sorted(own.keys() ^ self._names))
            raise TypeError(f"{type(self).__name__}: missing or unknown fields: {wrong}")

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """Build one from stored values, ignoring names that this version does not have."""
        known = dict(values)
        for name in values.keys() - cls._names:
            del known[name]
        return cls(**known)

    def as_dict(self) -> dict[str, Any]:
        """Return the fields by name. A field that holds a record is not converted."""
        return dict(zip(self.field_names, map(vars(self).__getitem__, self.field_names), strict=True))

    def replace(self, **changes: Any) -> Self:
        """Return a copy with these fields changed."""
        own = vars(self)  # It holds more than the fields only if a property has been cached.
        return type(self)(**((own if len(own) == len(self._names) else self.as_dict()) | changes))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is frozen; use replace()")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is frozen; use replace()")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.as_dict() == self.as_dict()

    def __hash__(self) -> int:
        return hash(tuple(self.as_dict().values()))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.as_dict().items())
        return f"{type(self).__name__}({fields})"
