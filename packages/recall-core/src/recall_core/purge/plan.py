"""Deciding what a purge erases: which memories, and which strings wherever else they are."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import get_args

from recall_core.base.errors import RecallError, UnknownMemoryError
from recall_core.base.home import Home
from recall_core.base.memory import SHORT_ID_LENGTH, STATES, TYPES, GuardMode, Memory, Origin
from recall_core.base.records import Record
from recall_core.base.text import shorten, storable
from recall_core.language import particulars, seals
from recall_core.language.traces import MASK, Trace, Traces
from recall_core.language.words import is_unspaced
from recall_core.memories import holds, lineage
from recall_core.purge import files
from recall_core.redaction import PLACEHOLDER
from recall_core.shell.launchers import every_command
from recall_core.shell.parser import parse
from recall_core.store import backups, links, sightings
from recall_core.store.reader import Store

SHORTEST_TEXT = 4
#: In Chinese, Japanese or Korean, a name may be this short.
SHORTEST_UNSPACED_TEXT = 2
MAX_NAMED = 5

#: Words that rows are made of, and that the store's layout does not show. Masking one would break the row.
_OWN_WORDS = " ".join([MASK, *STATES, *TYPES, *get_args(Origin), *get_args(GuardMode), *holds.OWN_WORDS])


class Plan(Record):
    """What a purge erases, and what it knows beforehand that it will leave."""

    #: From the store and from its backups. Those that were named come first.
    memories: Sequence[Memory]
    #: Every string that must go.
    traces: Traces
    #: Those of them that the user gave, which go whatever else has them.
    texts: Traces
    remains: Sequence[str]
    notes: Sequence[str]


class _Parts(Record):
    """The strings that would give some memories away."""

    #: Codes, and whole wordings that have a code or a rare word. If one is left, the purge has failed.
    sure: Sequence[str]
    #: Rare words, names and other wordings. If something else has one, it is taken for an ordinary word.
    likely: Sequence[str]
    #: Stretches of the wordings. Like the above, but not worth a mention if they are left.
    quotations: Sequence[str]
    is_readable: bool
    #: Some of the text was never stored, so nothing can look for it.
    is_redacted: bool


def plan_for(home: Home, store: Store, memory_ids: Sequence[str], texts: Sequence[str]) -> Plan:
    """Work out a purge. Raises `RecallError` for an unknown id, or a text that cannot safely be erased."""
    given = Traces(checked(store, text) for text in texts)
    with contextlib.ExitStack() as stack:
        stores = [store, *_readable_backups(home, stack)]
        named = [_here_or_in_a_backup(stores, memory_id) for memory_id in memory_ids]
        family = lineage.across(stores, named)
        doomed = {memory.id: memory for memory in family}
        for each in stores:
            for memory in sightings.memories_saying(each, given):
                if each is store or not store.with_ids([memory.id]):  # else it has been reworded since
                    doomed.setdefault(memory.id, memory)
        parts = _parts_of(stores, family)
        wanted = Traces(map(Trace, dict.fromkeys([*parts.sure, *parts.likely, *parts.quotations])))
        by_memories = _held_by_other_memories(stores, wanted, list(doomed))
        by_places = _held_by_places(home, store, wanted, parts)
    erased = [trace for trace in wanted.each if trace.text not in by_memories | by_places]
    return Plan(
        memories=list(doomed.values()),
        traces=Traces(
            [*given.each, *erased],
            (seals.sealed(trace.text) for trace in given.each),
            (each.id for each in family),
        ),
        texts=given,
        remains=_remains(parts, by_memories),
        notes=_notes(parts, by_memories, by_places),
    )


def known_among(home: Home, store: Store, memory_ids: Sequence[str]) -> list[str]:
    """Return those of the ids that the store or one of its backups has."""
    with contextlib.ExitStack() as stack:
        stores = [store, *_readable_backups(home, stack)]
        return sorted({memory.id for each in stores for memory in each.with_ids(memory_ids)})


def checked(store: Store, text: str) -> Trace:
    """Return a text's trace. Raises `RecallError` if it cannot safely be erased."""
    text = storable(text).strip()
    shortest = SHORTEST_UNSPACED_TEXT if text and all(map(is_unspaced, text)) else SHORTEST_TEXT
    if len("".join(text.split())) < shortest:
        raise RecallError(
            f"A text of under {shortest} characters would match by chance, so nothing was erased. "
            "Give more of it."
        )
    if Traces([trace := Trace(text)]).found_in(f"{_OWN_WORDS}\n{sightings.layout(store)}"):
        raise RecallError("The store itself is built with that text, so nothing was erased. Give more of it.")
    return trace


def _readable_backups(home: Home, stack: contextlib.ExitStack) -> Iterator[Store]:
    """Open each backup that can be read. The purge later names the others."""
    for path in backups.every(home):
        with contextlib.suppress(RecallError):
            backup = stack.enter_context(Store.open_backup(path))
            if backup.has_our_tables() and sightings.is_sound(backup):
                yield backup


def _here_or_in_a_backup(stores: Sequence[Store], memory_id: str) -> Memory:
    try:
        return stores[0].get(memory_id)
    except UnknownMemoryError:
        for backup in stores[1:]:
            with contextlib.suppress(RecallError):
                return backup.get(memory_id)
        raise


def _parts_of(stores: Sequence[Store], memories: Sequence[Memory]) -> _Parts:
    wordings, details = lineage.words_of(stores, memories)
    sure: list[str] = []
    likely: list[str] = []
    quotations: list[str] = []
    for text in (*wordings, *details):
        codes, rare = particulars.codes_in(text), particulars.rare_words_in(text)
        sure += codes
        likely += [*rare, *particulars.names_in(text)]
        quotations += particulars.quotations_in(text)
        if text in wordings and particulars.says_something(text):
            (sure if codes or rare else likely).append(text.strip(" \n.!?;,。"))
    is_readable = all(map(particulars.is_readable, wordings))
    is_redacted = any(PLACEHOLDER in text for text in (*wordings, *details))
    return _Parts(
        sure=sure, likely=likely, quotations=quotations, is_readable=is_readable, is_redacted=is_redacted
    )


def _held_by_other_memories(
    stores: Sequence[Store], wanted: Traces, doomed: Sequence[str]
) -> dict[str, list[str]]:
    """Return, by string, the ids of the memories that stay and need it."""
    if not wanted.each:
        return {}
    store, *copies = stores
    heirs = links.successors_of(store, doomed)  # their guards may be inherited, and are worked out again
    held = [
        *sightings.held_by_memories(store, wanted),
        *(each for each in sightings.derived_with(store, wanted) if each[0] not in heirs),
    ]
    for backup in copies:  # a memory that is still in the store is judged as it now is
        held += [each for each in sightings.held_by_memories(backup, wanted) if not store.with_ids(each[:1])]
    holders: dict[str, list[str]] = {}
    for memory_id, found in held:
        for trace in found if memory_id not in doomed else ():
            holders.setdefault(trace.text, []).append(memory_id)
    return holders


def _held_by_places(home: Home, store: Store, wanted: Traces, parts: _Parts) -> dict[str, str]:
    """Return, by string, what else has it that is no copy of a memory."""
    holders: dict[str, str] = {}
    for name, text in (
        ("the store's own layout", f"{_OWN_WORDS}\n{sightings.layout(store)}"),
        *((f"the layout of {path.name}", layout) for path, layout in files.plugins_databases(home).items()),
        ("a project's path or remote", f"{home.path}\n{sightings.places(store)}"),
    ):
        holders |= {trace.text: name for trace in wanted.those_in(text)}
    unsure = Traces(trace for trace in wanted.each if trace.text not in parts.sure)
    if not unsure.each:
        return holders
    for path in files.made_from_elsewhere(home):
        holders |= {trace.text: str(path) for trace in files.traces_in(path, unsure)}
    return holders | dict.fromkeys(_run_as_commands(store, unsure), "a recorded command")


def _run_as_commands(store: Store, traces: Traces) -> Iterator[str]:
    """Yield the strings that a recorded command begins with. They name a tool, as "gofumpt" does."""
    for line in sightings.commands_with(store, traces):
        for command in every_command(line, "", parse):
            words = " ".join(command.words)
            yield from (each.text for each in traces.those_in(words) if each.begins(words))


def _remains(parts: _Parts, by_memories: dict[str, list[str]]) -> list[str]:
    ids = sorted({each[:SHORT_ID_LENGTH] for text in parts.sure for each in by_memories.get(text, ())})
    if not ids:
        return []
    listed = ", ".join(ids[:MAX_NAMED]) + (f" and {len(ids) - MAX_NAMED} more" if ids[MAX_NAMED:] else "")
    return [
        f"The text, or a code from it, is also in {'memories' if ids[1:] else 'memory'} {listed}, so that "
        "part was left everywhere. To erase it, purge what has it or use `--purge --text WORDS`."
    ]


def _notes(parts: _Parts, by_memories: dict[str, list[str]], by_places: dict[str, str]) -> list[str]:
    holders = {text: by_places[text] for text in (*parts.sure, *parts.likely) if text in by_places}
    holders |= {t: f"memory {by_memories[t][0][:SHORT_ID_LENGTH]}" for t in parts.likely if t in by_memories}
    notes = [f'Left "{shorten(text, 60)}", which {holder} also has.' for text, holder in holders.items()]
    notes = notes[:MAX_NAMED]
    if not parts.is_readable:
        notes.append("Recall knows the everyday words of English only, so it left this text's single words.")
    if notes:
        notes.append("`recall delete --purge --text WORDS` erases any that are secret.")
    if parts.is_redacted:
        notes.append(
            f"Recall never stored the part shown as {PLACEHOLDER}, so it cannot look for that. A recorded "
            "call or a to-do item may still have it. To erase it there, run `recall delete --purge --text -`."
        )
    return notes
