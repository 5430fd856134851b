"""Which entries of a checkout's `recall.toml` hold, as hooks, tools and commands ask it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from recall_core import RecallError, TeamFile
from recall_team import FILE_NAME, readings, stored, variable

if TYPE_CHECKING:
    from recall_core import Memory


class RecallToml(TeamFile):
    name = FILE_NAME

    @cached_property
    def reading(self) -> readings.Reading:
        return readings.read(self.project.worktree, self.cache)

    @cached_property
    def rows(self) -> dict[str, stored.Row]:
        return stored.rows(self.store, self.project)

    @cached_property
    def trusts_all(self) -> bool:
        return variable.is_on(self.project, self.settings)

    @property
    def waiting(self) -> list[str]:
        """The fingerprints of the entries that do nothing until the user trusts them."""
        if self.trusts_all:
            return []
        return [each for each in self.reading.lines or () if not self._is_trusted(each)]

    def lines(self) -> Mapping[str, int]:
        written = self._last_trusted() if self.reading.lines is None else self.reading.lines
        return {self.rows[each].memory_id: line for each, line in written.items() if self._is_trusted(each)}

    def unstored(self) -> Sequence[Memory]:
        if not self.trusts_all or self.reading.error or self.rows.keys() >= set(self.reading.lines or ()):
            return ()
        try:
            entries = readings.entries_in(self.project.worktree)
        except RecallError:  # it has just changed
            return ()
        latest = stored.latest_by_name(stored.rules(self.store, self.project))
        off = {name for name, rule in latest.items() if rule.state != "active"}
        rules = {
            each.fingerprint: stored.rule_for(each, self.project) for each in entries if each.name not in off
        }
        return [rules[each] for each in self.reading.lines or () if each in rules and each not in self.rows]

    def notices(self) -> Mapping[str, str]:
        """Return the lines for the user. They never quote the file, as a host may show them to the model."""
        if self.reading.error:
            line = (
                f"Recall: {self.reading.place_of_error} has a mistake or a conflict marker, so the rules "
                "that you last trusted stay in force. `recall trust` says what is wrong."
            )
            return {f"error {self.reading.error}": line}
        found = dict.fromkeys(self.waiting, self._about_waiting())
        if ended := [each for each in self.reading.lapsed if self.trusts_all or self._is_trusted(each)]:
            line = (
                f"Recall: a rule file no longer has {len(ended):,} of the lines that {FILE_NAME} guards, so "
                "those guards have ended. `recall adopt` and `recall share --adopted` bring it up to date."
            )
            found |= {f"lapsed {each}": line for each in ended}
        if path := variable.file_that_sets_it(self.project, self.settings):
            found[path] = f"Recall ignores {variable.NAME} here, because the repository's {path} names it."
        return found

    def _about_waiting(self) -> str:
        count = len(self.waiting)
        rules, verb, them = ("rule", "does", "it") if count == 1 else ("rules", "do", "them")
        kind = "new or changed" if any(row.is_trusted for row in self.rows.values()) else "team"
        return (
            f"Recall: this repository's {FILE_NAME} has {count:,} {kind} {rules}, which {verb} nothing until "
            f"you trust {them}. To see {them}, run `recall trust` in a terminal of your own."
        )

    def _is_trusted(self, fingerprint: str) -> bool:
        return fingerprint in self.rows and (self.rows[fingerprint].is_trusted or self.trusts_all)

    def _last_trusted(self) -> dict[str, int]:
        """Return the latest trusted version of each rule, for a file that was never read whole here."""
        versions = stored.rules(self.store, self.project)
        latest = stored.latest_by_name(each for each in versions if self._is_trusted(each.source_hash or ""))
        return {rule.source_hash or "": (rule.metadata or {})["line"] for rule in latest.values()}
