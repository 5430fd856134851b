"""Merging checkpoints. Each is known by the moment at which it was saved, and once gone it stays gone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from recall_core import Checkpoint, RecallError, Replicas, checksum
from recall_sync import masking
from recall_sync.layout import CHECKPOINTS, File, as_text, require
from recall_sync.projects import Projects
from recall_sync.records import TIME

#: Of a worktree's automatic checkpoints, gone or not, the remote keeps this many of the latest.
AUTOMATIC_KEPT = 50
#: The same for its manual ones that are gone. A machine that has missed more may bring an old one back.
GONE_KEPT = 200

_CONTENT = ("completed", "remaining", "blockers", "notes", "confirmed", "may_be_running")


@dataclass(frozen=True)
class Entry:
    """A checkpoint's line on the remote."""

    #: Its `updated_at`.
    id: str
    #: Its project's aliases.
    project: Sequence[str]
    #: A linked worktree's name, or "" for a main checkout.
    worktree: str
    #: Empty for a manual one.
    session: str
    #: None once it has been cleared or replaced.
    content: Mapping[str, Any] | None

    def as_json(self) -> dict[str, Any]:
        """Return it as it is written."""
        return vars(self)


class Stored(NamedTuple):
    """A checkpoint in the store."""

    project_id: str
    checkpoint: Checkpoint
    entry: Entry


def read_file(data: bytes) -> File[Entry]:
    """Read the file of checkpoints."""

    def read(given: Any) -> Entry:
        entry = Entry(**given)
        require(TIME.fullmatch(entry.id) and isinstance(entry.project, list) and entry.project)
        require(all(isinstance(each, str) for each in (*entry.project, entry.worktree, entry.session)))
        require(entry.content is None or entry.content.keys() == set(_CONTENT))
        return entry

    return File(CHECKPOINTS, data, read)


def in_store(replicas: Replicas, projects: Projects) -> dict[str, Stored]:
    """Return the checkpoints of the projects that travel, by id."""
    found = {}
    for project_id in filter(projects.travels, projects.every):
        for worktree, saved in replicas.checkpoints(project_id):
            content = {name: getattr(saved, name) for name in _CONTENT}
            aliases = list(projects.aliases_of(project_id))
            entry = Entry(saved.updated_at, aliases, worktree, saved.session, content)
            found[entry.id] = Stored(project_id, saved, entry)
    return found


def marks_of(stored: Mapping[str, Stored]) -> dict[str, Any]:
    """Return, by id, a checksum of each checkpoint's content, and its entry as it is once gone."""
    return {
        key: [checksum(as_text(each.entry.content)), replace(each.entry, content=None).as_json()]
        for key, each in stored.items()
    }


class CheckpointMerge:
    """One pass over the file of checkpoints. It changes both that and the store."""

    def __init__(self, replicas: Replicas, projects: Projects, file: File[Entry]) -> None:
        self._replicas, self._projects, self._lines = replicas, projects, file.lines
        self._file = file
        self._stored = in_store(replicas, projects)
        self.received = 0
        self._changed: set[str] = set()
        #: A sentence for each that the store would not take.
        self.refused: list[str] = []
        # One is for a worktree that this machine may yet have.
        self._has_waiting = False
        #: The remote's history holds words that have now been masked.
        self.has_masked = False

    def run(self, note: Mapping[str, Any], blob: str) -> dict[str, Any]:
        """Merge, and return the file's new note: its `blob`, the store's `marks`, and the entries `gone`."""
        # A purge of a text may have masked part of a time in the note.
        earlier = {key: each for key, each in note.get("marks", {}).items() if TIME.fullmatch(key)}
        gone = (Entry(**each) for each in note.get("gone", ()) if TIME.fullmatch(each["id"]))
        self._lines |= {each.id: replace(self._lines.get(each.id, each), content=None) for each in gone}
        # Those of a project that no longer travels have not been cleared.
        dormant = {key: each for key, each in earlier.items() if not self._travels(each[1]["project"])}
        self._give({key: each for key, each in earlier.items() if key not in dormant})
        for key, ours in list(self._stored.items()):
            if self._lines[key].content is None:
                self._replicas.drop_checkpoint(ours.project_id, self._stored.pop(key).checkpoint)
        self._keep_latest()
        for entry in sorted(self._lines.values(), key=lambda each: each.id, reverse=True):
            try:
                if entry.content is not None and self._projects.admits(entry.project):
                    self._take(entry)
            except RecallError as error:
                self.refused.append(f"The checkpoint of {entry.id} was passed over. {error}")
        marks = dormant | marks_of(in_store(self._replicas, self._projects))
        # A change must be found again if it is not published.
        marks |= {key: earlier[key] for key in self._changed & marks.keys()}
        is_open = self._file.has_changed or self._file.damaged or self.refused or self._has_waiting
        gone_now = [each.as_json() for each in self._lines.values() if not each.content]
        return {"blob": "" if is_open else blob, "marks": marks, "gone": gone_now}

    def _travels(self, aliases: Sequence[str]) -> bool:
        return bool(self._projects.find(aliases)) and self._projects.admits(aliases)

    def _give(self, earlier: Mapping[str, Any]) -> None:
        """Put in the file what the store has added, changed or cleared since the `earlier` marks."""
        for key in earlier.keys() - self._stored.keys():
            self._lines[key] = replace(self._lines.get(key) or Entry(**earlier[key][1]), content=None)
        for key, (mark, _) in marks_of(self._stored).items():
            ours = self._stored[key].entry
            theirs = self._lines.setdefault(key, ours)
            if theirs.content not in (None, ours.content) and key in earlier and earlier[key][0] != mark:
                self._changed.add(key)
                self.has_masked |= masking.count_masks(ours.content) > masking.count_masks(theirs.content)
                self._lines[key] = replace(theirs, content=ours.content)

    def _keep_latest(self) -> None:
        groups: dict[tuple[str, str, int], list[str]] = defaultdict(list)
        for entry in self._lines.values():
            if entry.session or entry.content is None:
                kept = AUTOMATIC_KEPT if entry.session else GONE_KEPT
                groups[entry.project[0], entry.worktree, kept].append(entry.id)
        for (_, _, kept), ids in groups.items():
            for key in sorted(ids)[:-kept]:
                del self._lines[key]

    def _take(self, entry: Entry) -> None:
        """Store an entry. Of two for one place the later has it, and the other becomes an automatic one."""
        if ours := self._stored.get(entry.id):
            entry = replace(entry, worktree=ours.entry.worktree, session=entry.session or ours.entry.session)
            if (ours.entry.content, ours.entry.session) == (entry.content, entry.session):
                return
            self._replicas.drop_checkpoint(ours.project_id, self._stored.pop(entry.id).checkpoint)
        project_id = ours.project_id if ours else self._projects.find_or_add(entry.project) or ""
        place = (project_id, entry.worktree, entry.session)
        for other in list(self._stored.values()):
            if (other.project_id, other.entry.worktree, other.entry.session) != place:
                continue
            if other.entry.id > entry.id:
                entry = self._set_aside(entry)
            else:
                self._replicas.drop_checkpoint(project_id, other.checkpoint)
                self._put(project_id, self._set_aside(other.entry))
        if self._put(project_id, entry):
            self.received += not ours
        else:
            self._has_waiting = True

    def _put(self, project_id: str, entry: Entry) -> bool:
        fields = {**(entry.content or {}), "updated_at": entry.id, "session": entry.session}
        is_stored = self._replicas.put_checkpoint(project_id, entry.worktree, fields)
        for _, saved in self._replicas.checkpoints(project_id):
            if saved.updated_at == entry.id:
                self._stored[entry.id] = Stored(project_id, saved, entry)
        return is_stored

    def _set_aside(self, entry: Entry) -> Entry:
        session = checksum(entry.id)
        if entry.id in self._lines:
            self._lines[entry.id] = replace(self._lines[entry.id], session=session)
        return replace(entry, session=session)
