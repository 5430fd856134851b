"""Giving a memory its scope, from its words or as the user gave it, and reading its words without that."""

from __future__ import annotations

import os
import re
from datetime import date
from functools import lru_cache
from typing import TypeVar

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import SCOPE_FIELDS, Memory, Note, takes_scope_from_words
from recall_core.base.project import Project, checked_out_branch
from recall_core.base.text import shorten
from recall_core.language.dates import last_day
from recall_core.language.scope import ScopeReading, read_scope

AnyNote = TypeVar("AnyNote", bound=Note)

MAX_LENGTH = 400


def resolve_scope(note: AnyNote, project: Project | None, said_at: str | None = None) -> AnyNote:
    """Return the note with the limits that it was given, and otherwise those that its words say.

    A date such as "Friday" is fixed here. Raises `RecallError` if a given limit is unusable.
    """
    day = clock.day_of(said_at) if said_at else clock.today()
    said = _said_by(note, project, day)
    given = {name: getattr(note, name) for name in SCOPE_FIELDS}
    if note.is_fact and any(given.values()):
        raise RecallError("A fact cannot be limited to a folder, a branch or a date.")
    scope = {
        name: getattr(said, name) if value is None else checked(name, value, day)
        for name, value in given.items()
    }
    return note if scope == given else note.replace(**scope)


def after_rewording(memory: Memory, text: str, project: Project | None) -> dict[str, str | None]:
    """Return the limits that new words change. One that the old words did not give is not taken away."""
    old, new = (_said_by(memory.replace(text=each), project, clock.today()) for each in (memory.text, text))
    changes = {}
    for name in SCOPE_FIELDS:
        was, now = getattr(old, name), getattr(new, name)
        # The old words gave another day when they were said, so a date cannot be compared.
        if was != now and (now or name == "until" or was == getattr(memory, name)):
            changes[name] = now
    return changes


def gist(note: Note) -> str:
    """Return what a note says within its scope: its text without the words that give the scope."""
    if not takes_scope_from_words(vars(note)):
        return note.text
    return _without_scope(note.text, note.folder or "", note.branch, clock.today())


def spelled_out(memory: Memory) -> str:
    """Return a memory's text, led by its scope unless the words would say just that on any day."""
    said = read_scope(memory.text, date.min)
    if not memory.scope or all(getattr(said, name) == getattr(memory, name) for name in SCOPE_FIELDS):
        return memory.text
    limits = (
        memory.folder and f"in {memory.folder.replace('|', '/ or ')}/",
        memory.branch and f"on branch {memory.branch.replace('|', ' or ')}",
        memory.until and f"until {memory.until}",
    )
    lead = ", ".join(filter(None, limits))
    return f"{lead[0].upper()}{lead[1:]}: {gist(memory)}"


def checked(name: str, value: str, today: date) -> str | None:
    """Return a given limit as it is stored, or None for an empty one. Raises `RecallError`."""
    if not (value := value.strip()):
        return None
    shown = shorten(value, 60)
    if name == "until":
        if day := last_day(value, today):
            return day.isoformat()
        raise RecallError(f"{shown} is not a day. Write it as 2026-12-20, Friday or end of March.")
    if len(value) > MAX_LENGTH or not value.isprintable():
        raise RecallError(f"A {name} is one line of at most {MAX_LENGTH} characters.")
    names = [each.strip() for each in value.split("|")]
    if name == "branch":
        names = [each.removeprefix("refs/heads/") for each in names]
        if any(re.search(r"^$|[ ~^:?\[\\]|/$", each) for each in names):
            raise RecallError(f"{shown} is not a branch. Give a name such as main, or release/*.")
    else:
        names = [re.sub(r"^\*\*/|(?:/+\*\*)?/*$", "", each.replace("\\", "/")) for each in names]
        names = [re.sub(r"/(?:\.?/)+", "/", each).removesuffix("/.") for each in names]
        if any(re.search(r"^\.?$|^[/~]|^\w:|(?:^|/)\.\.(?:/|$)|\*\*", each) for each in names):
            raise RecallError(f"{shown} is not a folder inside a project. Give one such as apps/web.")
    return "|".join(dict.fromkeys(names))


@lru_cache(maxsize=4096)
def _without_scope(text: str, folders: str, branch: str | None, today: date) -> str:
    return read_scope(text, today, folders.split("|").__contains__, branch).rest


def _said_by(note: Note, project: Project | None, day: date) -> ScopeReading:
    if not takes_scope_from_words(vars(note)):
        return ScopeReading(note.text)
    if project is None:
        return read_scope(note.text, day)

    def is_folder(path: str) -> bool:
        return os.path.isdir(os.path.join(project.worktree, path))

    branch = checked_out_branch(project.worktree) if "branch" in note.text else None
    said = read_scope(note.text, day, is_folder, branch)
    is_whole_project = said.folder == project.name and not is_folder(project.name)
    return said._replace(folder=None) if is_whole_project else said
