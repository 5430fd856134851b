"""Guards that would have stopped ordinary work. Each only warns until the user arms it or turns it off.

A memory's `held_guards` has one entry for each, with these fields:

    guard        its data
    description  what it stops, in a line
    state        waiting, armed or off
    examples     what it would have stopped: a `commit` with a `path`, a `path` with a `line`, each with the
                 `part` that matched, or the time `at` which a call was recorded
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.guard import guard_from
from recall_core.base.memory import SHORT_ID_LENGTH, Memory
from recall_core.base.text import shorten
from recall_core.memories import history
from recall_core.memories.screen import screened_data
from recall_core.store import activity
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.store.writer import Transaction

Hold = Mapping[str, Any]

MAX_EXAMPLES = 3
MAX_PART_LENGTH = 160

_STATES = ("waiting", "armed", "off")
_EXAMPLE_FIELDS = ("commit", "path", "line", "part", "at")
#: The names and states in an entry, which a purge must not mask.
OWN_WORDS = ("guard", "description", "state", "examples", *_STATES, *_EXAMPLE_FIELDS)


def update(transaction: Transaction, memory: Memory, found: Sequence[Hold]) -> None:
    """Put what a backtest has found in place of the guards that wait. The user's decisions stand."""
    decided = [each for each in memory.held_guards or () if each["state"] != "waiting"]
    new = [each for each in found if all(each["guard"] != other["guard"] for other in decided)]
    if (holds := [*decided, *new] or None) != memory.held_guards:
        history.change(transaction, memory, "guard set", "observed", held_guards=holds)


def decide(transaction: Transaction, memory: Memory, *, is_approved: bool) -> Memory:
    """Arm the guards that wait, or turn them off."""
    state = "armed" if is_approved else "off"
    holds = [
        {**each, "state": state} if each["state"] == "waiting" else each for each in memory.held_guards or ()
    ]
    return history.change(transaction, memory, "guard set", "user", held_guards=holds)


def reopened(memory: Memory) -> list[Hold] | None:
    """Return a rule's entries without the user's decisions."""
    return [{**each, "state": "waiting"} for each in memory.held_guards or ()] or None


def beside(memory: Memory, guards: Sequence[Mapping[str, Any]]) -> list[Hold] | None:
    """Return the entries that stay held when a rule gets these guards, of which the last is new."""
    kept = [guard_from(each).as_data() for each in guards[:-1]]
    return _among(memory, lambda each: each["guard"] in kept)


def after_rewording(memory: Memory) -> list[Hold] | None:
    """Return the entries that outlast new words, whose guards are tried afresh."""
    return _among(memory, lambda each: each["state"] != "waiting")


def examples_in_words(store: Store, hold: Hold) -> Iterator[str]:
    """Yield a line for each piece of ordinary work that a held guard would have stopped."""
    for example in hold["examples"]:
        if "at" in example:
            # The call is not copied into the rule, so that it goes when recorded calls are erased.
            call = activity.call_at(store, example["at"])
            what = call and (call.command or ", ".join(file.path for file in call.files))
            place = f"a call on {clock.readable(example['at'])}"
        elif "commit" in example:
            place, what = f"commit {example['commit'][:SHORT_ID_LENGTH]}", example.get("part")
        else:
            place, what = f"{example.get('path')}:{example.get('line')}", example.get("part")
        yield f"{place}: {shorten(what or 'no longer on record', MAX_PART_LENGTH)}"


def screened(holds: Sequence[Hold]) -> list[Hold]:
    """Validate and redact the entries of an imported memory. Raises `RecallError`."""
    try:
        return [
            {
                "guard": guard_from(screened_data(each["guard"], "guard")).as_data(),
                "description": screened_data({"text": str(each["description"])}, "guard")["text"],
                "state": _STATES[_STATES.index(each["state"])],
                "examples": list(map(_screened_example, each["examples"][:MAX_EXAMPLES])),
            }
            for each in holds
        ]
    except (KeyError, TypeError, ValueError, AttributeError):
        raise RecallError("Its held_guards are not as `recall export` writes them. Leave them out.") from None


def _screened_example(example: Mapping[str, Any]) -> dict[str, Any]:
    readers: Mapping[str, Callable[[Any], Any]] = {
        "commit": lambda name: bytes.fromhex(name).hex(),
        "line": int,
        "at": clock.parse,
    }
    return {
        name: readers.get(name, lambda text: screened_data({"text": str(text)}, "example")["text"])(value)
        for name, value in example.items()
        if name in _EXAMPLE_FIELDS
    }


def _among(memory: Memory, is_kept: Callable[[Hold], bool]) -> list[Hold] | None:
    return list(filter(is_kept, memory.held_guards or ())) or None
