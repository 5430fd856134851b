"""Calling the kinds of guard that plugins add. The snapshot says who has which, so no other is imported."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from recall_core.base.errors import Overdue, RecallError
from recall_core.base.guard import BUILT_IN_KINDS, Guard, is_name_of_kind
from recall_core.base.guard_kind import FileChange, GuardKind, Matches
from recall_core.base.text import one_line, storable
from recall_core.plugin.alarm import interrupted_after
from recall_core.plugin.manager import Plugins

if TYPE_CHECKING:
    from recall_core.base.events import ToolCall

Answer = TypeVar("Answer")

HOOK = "register_guard_kinds"
MAX_EXAMPLES = 40
#: The hook never interrupts the guards as a whole, so a plugin's part of them needs a limit of its own.
SECONDS_IN_HOOK = 0.7
MAX_USAGE_LENGTH = 2000


def declared(plugins: Plugins) -> dict[str, dict[str, bool]]:
    """Load the plugins' kinds for the snapshot: by plugin, each kind's name and its `needs_changes`."""
    found: dict[str, dict[str, bool]] = {}
    for plugin, kinds in plugins.ask_for_many(HOOK, GuardKind):  # type: ignore[type-abstract]
        with plugins.isolated(plugin, HOOK):
            found[plugin] = {kind.name: bool(kind.needs_changes) for kind in kinds}
    return found


def usages(plugins: Plugins) -> dict[str, str]:
    """Return, in order of name, what each enabled plugin's kind says of itself to a model."""
    found: dict[str, str] = {}
    for plugin, kinds in plugins.ask_for_many(HOOK, GuardKind):  # type: ignore[type-abstract]
        with plugins.isolated(plugin, HOOK):
            own = [kind for kind in kinds if kind.usage and owner_of(plugins, kind.name) == plugin]
            found |= {kind.name: storable(kind.usage).strip()[:MAX_USAGE_LENGTH] for kind in own}
    return dict(sorted(found.items()))


def refused_names(plugins: Plugins) -> Iterator[tuple[str, str]]:
    """Yield each plugin, and the name of a kind of its, that is malformed or already taken."""
    for plugin in plugins.enabled:
        for name in plugin.guard_kinds or ():
            if owner_of(plugins, name) != plugin.name:
                yield plugin.name, name


def owner_of(plugins: Plugins, kind: str) -> str | None:
    """Return the name of the enabled plugin that adds this kind, if any does."""
    if kind in BUILT_IN_KINDS or not is_name_of_kind(kind):
        return None
    return next((each.name for each in plugins.enabled if kind in (each.guard_kinds or ())), None)


def is_known(plugins: Plugins, guard: Guard) -> bool:
    """False if the guard is of a kind whose plugin is missing or disabled."""
    return guard.is_built_in or owner_of(plugins, guard.kind) is not None


def known_among(plugins: Plugins, data: Iterable[Mapping[str, Any]]) -> list[Guard]:
    """Return those of these stored guards that can be enforced."""
    return [guard for guard in map(Guard.from_data, data) if is_known(plugins, guard)]


def require_known(plugins: Plugins, guard: Guard) -> None:
    """Raise `RecallError` if nothing could enforce the guard."""
    if not is_known(plugins, guard):
        added = sorted(name for name in plugins.guard_kinds if owner_of(plugins, name))
        raise RecallError(
            f"A guard's kind is one of: {', '.join((*BUILT_IN_KINDS, *added))}. "
            f"No enabled plugin adds {guard.kind}; see `recall plugins`."
        )


def validate(plugins: Plugins, guard: Guard) -> None:
    """Raise `RecallError` if the guard's plugin refuses it. One that has no plugin is left as it is."""

    def refusal(kind: GuardKind) -> str:
        try:
            kind.validate(guard.plugin_fields)
        except RecallError as error:
            return _line(str(error)) or f"This is not a {guard.kind} guard."
        return ""

    if owner := owner_of(plugins, guard.kind):
        cause = _ask(plugins, guard, "validate", refusal)
        if cause is None:
            raise RecallError(str(next(each for each in reversed(plugins.failures) if each.plugin == owner)))
        if cause:
            raise RecallError(cause)


def describe(plugins: Plugins, guard: Guard) -> str | None:
    """Return what the guard stops, as words that follow "do not". None if its plugin does not say."""
    return _ask(plugins, guard, "describe", lambda kind: _line(kind.describe(guard.plugin_fields)))


def examples(plugins: Plugins, guard: Guard) -> list[dict[str, Any]]:
    """Return the calls that the guard's plugin says it stops."""

    def offered(kind: GuardKind) -> list[dict[str, Any]]:
        return list(map(dict, islice(kind.examples(guard.plugin_fields), MAX_EXAMPLES)))

    return _ask(plugins, guard, "examples", offered) or []


def judge(plugins: Plugins, guard: Guard, call: ToolCall | None, changes: Sequence[FileChange]) -> str | None:
    """Return how the call or the changes break the guard, or None if they do not or the plugin fails."""

    def fault(kind: GuardKind) -> str | None:
        answer = kind.judge(guard.plugin_fields, call, tuple(changes))
        return None if answer is None else _line(answer)

    return _ask(plugins, guard, "judge", fault) or None


def locate(
    plugins: Plugins, guard: Guard, changes: Sequence[FileChange]
) -> list[tuple[Matches, Matches]] | None:
    """Return the guard's matches before and after each change, or None if its plugin does not say."""

    def matches(kind: GuardKind) -> list[tuple[Matches, Matches]] | None:
        fields, found = guard.plugin_fields, list[tuple[Matches, Matches]]()
        for change in changes:
            if (answer := kind.locate(fields, change)) is None:
                return None
            before, after = ([(int(line), str(text)) for line, text in side] for side in answer)
            found.append((before, after))
        return found

    return _ask(plugins, guard, "locate", matches)


def _ask(
    plugins: Plugins, guard: Guard, method: str, question: Callable[[GuardKind], Answer]
) -> Answer | None:
    owner, stage = owner_of(plugins, guard.kind), f"{guard.kind}.{method}"
    # Otherwise a plugin that hangs would cost its time again for each of its guards.
    if not owner or any((each.plugin, each.cause) == (owner, "deadline") for each in plugins.failures):
        return None
    with plugins.isolated(owner, stage), _limited(plugins, owner, stage):
        for _, kinds in plugins.ask(HOOK, Sequence, owner):  # type: ignore[type-abstract]
            return question({kind.name: kind for kind in kinds}[guard.kind])
        if not any(each.plugin == owner for each in plugins.failures):
            raise RecallError(f"it no longer adds the kind {guard.kind}")
    return None


def _limited(plugins: Plugins, owner: str, stage: str) -> contextlib.AbstractContextManager[None]:
    if watch := Plugins.watch:  # Every process but the hook has one.
        return watch(owner, stage, owner in plugins.outside)
    return interrupted_after(SECONDS_IN_HOOK, Overdue("it took too long over a guard"))


def _line(answer: object) -> str:
    if not isinstance(answer, str):
        raise TypeError(f"expected str, got {type(answer).__name__}")
    return one_line(storable(answer))
