"""Finding the entry that stands for a rule of the user's, and bringing the file up to date.

The file says nothing of who shared what. The table `team_shares` does, with a checksum of each value that a
rule has offered, which tells those values from edits by hand.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

from recall_core import Memory, Project, Recall, RecallError, Selection, Store, Transaction, checksum
from recall_team import FILE_NAME, entries, layout, rule_file, stored, trusting
from recall_team.entries import KEYS, Entry
from recall_team.offers import Offer, is_adopted
from recall_team.wording import bare, tidied


class Update(NamedTuple):
    """What sharing one rule does to the file."""

    offer: Offer
    old: Entry | None
    new: Entry
    #: All that the rule has offered, now and before.
    marks: Collection[str]
    #: False if it keeps someone's edits that the user has not trusted.
    is_trusted: bool = True

    @property
    def action(self) -> str:
        if not self.old:
            return "added"
        return "unchanged" if self.old.fingerprint == self.new.fingerprint else "updated"


class Sharing:
    """A checkout's file, as it was when a command began."""

    def __init__(self, store: Store, project: Project) -> None:
        if not project.git_dir:
            raise RecallError(f"This is not a git repository, so there is nowhere for {FILE_NAME} to go.")
        self._store, self._project = store, project
        self.entries = {each.name: each for each in entries.parse(entries.read(project.worktree) or b"")}
        self._taken = set(self.entries)
        self._trusted = {key for key, row in stored.rows(store, project).items() if row.is_trusted}
        self._superseded = store.memories(Selection(project=project, state="superseded"))
        sql = "SELECT * FROM team_shares WHERE project_id = ?"
        rows = store.query(sql, [store.project_id(project)]) if store.has_table("team_shares") else []
        self._shares = {row["memory_id"]: row for row in rows}
        self._by_words: dict[str, list[Entry]] = {}
        for entry in self.entries.values():
            self._by_words.setdefault(bare(entry.text), []).append(entry)

    def entry_for(self, memory: Memory, wording: str = "") -> Entry | None:
        """Return the entry that a rule or one that it replaced was shared as, or else one in its words."""
        lineage = self._lineage(memory)
        shares = [self._shares[each.id] for each in lineage if each.id in self._shares]
        steps = (step.before for each in lineage for step in self._store.history(each.id))
        texts = [wording, *(each.text for each in lineage), *(step.get("text", "") for step in steps)]
        source = memory.source if is_adopted(memory) else None
        named = (self.entries[row["name"]] for row in shares if row["name"] in self.entries)
        worded = (entry for text in texts for entry in self._by_words.get(bare(text), ()))
        # The same words for another folder or branch are another rule.
        alike = (
            entry
            for entry in worded
            if entry.source == source
            and all(getattr(entry, key) in (None, getattr(memory, key) or "") for key in ("folder", "branch"))
        )
        return next(chain(named, alike), None)

    def named(self, name: str) -> Entry:
        """Return the entry with this name, or for the rule with this id. Raises `RecallError`."""
        if name in self.entries:
            return self.entries[name]
        try:
            memory = self._store.get(name)
        except RecallError as error:
            raise RecallError(f"{FILE_NAME} has no rule named {name}. {error}") from None
        copied = (each for each in self.entries.values() if each.fingerprint == memory.source_hash)
        if entry := next(copied, None) or self.entry_for(memory):
            return entry
        raise RecallError(f"{memory.short_id} is not in {FILE_NAME}.")

    def update_for(self, offer: Offer, *, is_reworded: bool = False) -> Update:
        """Return what an offer changes. `is_reworded` says that the user has just chosen its words."""
        memory, entry = offer.memory, offer.entry
        own = entry._replace(text=memory.text) if is_reworded else entry
        shares = (self._shares[each.id] for each in self._lineage(memory) if each.id in self._shares)
        before = {mark for row in shares for mark in row["marks"].split()}
        entry, marks = entry._replace(repeats=checksum(memory.text)), before | _marks(own)
        if not (old := self.entry_for(memory, entry.text)):
            return Update(
                offer, None, entry._replace(name=layout.name_for(tidied(entry.text), self._taken)), marks
            )
        # A value that the rule never offered was written by hand. It stays until the rule has a new one.
        offered = before or _marks(Entry("", ""))
        kept = {key for key in KEYS if _mark(old, key) not in offered and _mark(own, key) in offered}
        if is_reworded:
            kept.discard("text")
        elif bare(old.text) == bare(entry.text):
            kept.add("text")
        new = entry._replace(name=old.name, **{key: getattr(old, key) for key in kept})
        return Update(
            offer, old, new, marks, old.fingerprint in self._trusted or new.content == entry.content
        )

    def reserve(self, update: Update) -> None:
        """Keep a later rule of the same command from getting an update's name."""
        self._taken.add(update.new.name)

    def _lineage(self, memory: Memory) -> list[Memory]:
        """Return a rule, and then those that it has replaced."""
        found = [memory]
        for newer in found:
            found += [
                each for each in self._superseded if each.superseded_by == newer.id and each not in found
            ]
        return found


def save(
    recall: Recall, project: Project, updates: Sequence[Update], removed: Collection[Entry] = ()
) -> list[str]:
    """Write the changes, and trust what the user has written. Returns warnings, and raises `RecallError`."""
    expected = {each.new.name: each.old for each in updates} | {each.name: each for each in removed}
    with recall.write() as transaction:  # its lock keeps one command from writing over another's rule
        data = entries.read(project.worktree)
        now = {each.name: each.fingerprint for each in entries.parse(data or b"")}
        if any(now.get(name) != (old and old.fingerprint) for name, old in expected.items()):
            raise RecallError(f"{FILE_NAME} has just been changed by something else. Run the command again.")
        put = [each.new for each in updates if each.action != "unchanged"]
        if put or removed:
            data = rule_file.changed(data, put, [each.name for each in removed])
            rule_file.write(project.worktree, data)
        _record(transaction, project, updates, removed)
    lines = {each.name: each.line for each in entries.parse(data or b"")}
    written = [each.new._replace(line=lines[each.new.name]) for each in updates if each.is_trusted]
    return trusting.trust(recall, project, written)


def _record(
    transaction: Transaction, project: Project, updates: Sequence[Update], removed: Collection[Entry]
) -> None:
    project_id, connection = transaction.project_id(project), transaction.db.conn
    connection.executemany(
        "DELETE FROM team_shares WHERE project_id = ? AND name = ?",
        [(project_id, each.name) for each in (*removed, *(update.new for update in updates))],
    )
    connection.executemany(
        "INSERT OR REPLACE INTO team_shares VALUES (?, ?, ?, ?)",
        [(each.offer.memory.id, project_id, each.new.name, " ".join(sorted(each.marks))) for each in updates],
    )


def _marks(entry: Entry) -> set[str]:
    return {_mark(entry, key) for key in KEYS}


def _mark(entry: Entry, key: str) -> str:
    return checksum(json.dumps([key, getattr(entry, key)], sort_keys=True))
