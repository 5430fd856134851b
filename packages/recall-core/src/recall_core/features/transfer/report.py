"""What became of each row of an import."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from recall_core.base.memory import STATES, State
from recall_core.base.text import counted, one_line

MAX_LISTED = 20


@dataclass
class Report:
    #: Each row is imported, a checkpoint, updated, a duplicate, or left out.
    rows: int = 0
    by_state: Counter[State] = field(default_factory=Counter)
    checkpoints: int = 0
    #: How many of plugins' own rows were new, by the plugin's name for them.
    plugin_rows: Counter[str] = field(default_factory=Counter)
    #: Already stored, and changed since in the store that the file is from.
    updated: int = 0
    duplicates: int = 0
    #: Rules that conflict with another, and so were sent to review.
    conflicts: int = 0
    #: Which row, and why.
    left_out: list[tuple[str, str]] = field(default_factory=list)
    redacted: int = 0
    #: How many went to each project, by its root; universal ones are under None.
    by_project: Counter[str | None] = field(default_factory=Counter)
    #: The names of the projects that have no repository yet.
    waiting: list[str] = field(default_factory=list)
    #: The sizes of the source's other tables, which are not imported.
    other_tables: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def imported(self) -> int:
        return self.by_state.total()

    def add(self, other: "Report", file: str) -> None:
        """Count in the report of one file among several."""
        counts = ("rows", "checkpoints", "updated", "duplicates", "conflicts", "redacted")
        for name in (*counts, "by_state", "plugin_rows", "by_project", "waiting"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.other_tables |= other.other_tables
        self.left_out += [(f"{file}, {row}", reason) for row, reason in other.left_out]
        self.warnings += [f"{file}: {warning}" for warning in other.warnings]

    def as_json(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "imported": self.imported,
            "proposed": self.by_state["proposed"],
            "checkpoints": self.checkpoints,
            "updated": self.updated,
            "duplicates": self.duplicates,
            "left_out": [{"row": row, "reason": reason} for row, reason in self.left_out],
        }

    def lines(self, *, dry_run: bool) -> Iterator[str]:
        taken = counted(self.imported, "memory", "memories")
        if self.checkpoints:
            taken += f" and {counted(self.checkpoints, 'checkpoint')}"
        did, skipped = ("Would import", "would skip") if dry_run else ("Imported", "skipped")
        yield f"{did} {taken}; {skipped} {counted(self.duplicates, 'duplicate')}."
        for root, count in self.by_project.items():
            note = ", once a repository of that name is seen" if root in self.waiting else ""
            yield f"  {count:,} for {root or 'all projects'}{note}"
        if len(self.by_state) > 1:
            states = (f"{self.by_state[state]:,} {state}" for state in STATES if self.by_state[state])
            yield f"By state: {', '.join(states)}."
        if self.plugin_rows:
            yield f"Also {', '.join(f'{name} ({count:,})' for name, count in self.plugin_rows.items())}."
        if self.updated:
            verb = "would be brought" if dry_run else "brought"
            yield f"{self.updated:,} already here {verb} up to date."
        if self.conflicts:
            yield f"Found {counted(self.conflicts, 'conflict')} between rules, to decide in `recall review`."
        if self.left_out:
            yield f"Left out {len(self.left_out):,} of {counted(self.rows, 'row')}:"
            yield from (f"  {one_line(row)}: {reason}" for row, reason in self._listed())
        if self.other_tables:
            tables = ", ".join(f"{name} ({count:,})" for name, count in self.other_tables.items())
            yield f"Logs are not imported: {tables}."
        if dry_run:
            yield "Nothing was changed."
        elif proposed := self.by_state["proposed"]:
            command = "recall review --global" if len(self.by_project) > 1 else "recall review"
            yield f"{proposed:,} waiting in `{command}`."

    def _listed(self) -> list[tuple[str, str]]:
        listed = self.left_out[:MAX_LISTED]
        if more := len(self.left_out) - len(listed):
            listed.append((f"{more:,} more", "--json lists them all"))
        return listed
