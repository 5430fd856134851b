"""Keeping what is particular to one person or one machine out of the file."""

from __future__ import annotations

import contextlib
import os
import platform
import re
from collections.abc import Iterator, Mapping
from typing import Any

from recall_core import Project, Recall, RecallError, redact, run_git

_PATH = re.compile(
    r"""(?:(?<![\w.~*/\\<>})\]$])|(?<=\s>)|(?<=file://))/(?P<top>[\w.-]+)/[^\s/][^\s"'`]*"""
    r"""|(?<![\w\\])(?:[A-Za-z]:(?:\\\\?|/)(?:[\w.-]{2,}[\\/]|[A-Z]\w\w)|\\\\[\w.-]{2,}\\\w\w)[^\s"'`]*"""
)
# A route such as /api/users looks like a path. These begin one on some system, if not on this one.
_TOP_FOLDERS = re.compile(
    "Applications|Library|Users|Volumes|etc|home|media|mnt|opt|private|root|srv|tmp|usr|var"
)
# Accounts that are nobody's name, and are everyday words in a rule.
_SHARED_ACCOUNT = re.compile(
    "admin|agent|app|build|ci|claude|code|codespace|coder|debian|dev|developer|docker|git|guest|home|jenkins"
    "|node|python|root|runner|sandbox|test|tester|ubuntu|user|vagrant|vscode|work",
    re.IGNORECASE,
)


class Privacy:
    """What this user and this checkout are called, so as to find it in a rule."""

    def __init__(self, recall: Recall, project: Project) -> None:
        roots = sorted({project.worktree, project.root}, key=len, reverse=True)
        home = _home(recall)
        roots += [f"~{each.removeprefix(home)}" for each in roots if each.startswith(f"{home}/")]
        self._inside = re.compile(
            rf"(?<![\w.~/-])(?:{'|'.join(map(re.escape, roots))})(?:/(?=[\w.*])|(/?)(?![\w-]|\.\w))"
        )
        self._names = list(_names(recall, project))

    def relative(self, value: Any, *, root: str = "") -> Any:
        """Return a text, or data, in which each path inside the repository starts at `root`."""
        if isinstance(value, str):
            return self._inside.sub(lambda found: root if found[1] is None else f".{found[1]}", value)
        if isinstance(value, Mapping):
            # Without its ./ a guard's glob would match at any depth.
            return {
                key: self.relative(each, root="./" if key in ("paths", "except_paths") else "")
                for key, each in value.items()
            }
        return (
            [self.relative(each, root=root) for each in value] if isinstance(value, list | tuple) else value
        )

    def fault_in(self, value: Any, session: str | None = None) -> str | None:
        """Name the first thing in a text, or in data, that must not be shared."""
        for text in _texts_in(value):
            if redact(text) != text:
                return "a credential"
            for path in _PATH.finditer(text):
                if not (top := path["top"]) or _TOP_FOLDERS.fullmatch(top) or _is_top_folder(top):
                    return f"the absolute path {path[0].rstrip('.,;:)')}"
            for kind, pattern in self._names:
                if found := pattern.search(text):
                    return f"{kind}, {found[0]}"
            if session and re.search(r"\d", session) and session[7:] and session in text:
                return "the id of a session"
        return None


def _names(recall: Recall, project: Project) -> Iterator[tuple[str, re.Pattern[str]]]:
    def word(text: str, flags: int = re.IGNORECASE) -> re.Pattern[str]:
        return re.compile(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])", flags)

    def is_personal(name: str) -> bool:
        return len(name) > 2 and not (_SHARED_ACCOUNT.fullmatch(name) or word(name).search(project.name))

    if email := _git_setting(project, "user.email"):
        yield "your email address", word(email)
    if " " in (name := _git_setting(project, "user.name")):
        yield "your name", word(name)
    # A name may also be a word, as in "Mark slow tests", so a part counts only as written, mid-sentence.
    for part in filter(is_personal, name.split()):
        yield "your name", re.compile(rf"(?<=[\w,] ){re.escape(part)}\b")
    logins = {recall.environ.get(each, "") for each in ("USER", "LOGNAME", "USERNAME")}
    for login in filter(is_personal, sorted(logins | {os.path.basename(_home(recall))})):
        yield "your login", word(login, flags=0)
    if re.search(r"[\d-]", host := platform.node().partition(".")[0]) and len(host) > 3:
        yield "this machine's name", word(host)


def _home(recall: Recall) -> str:
    return os.path.realpath(recall.environ.get("HOME") or os.path.expanduser("~"))


def _git_setting(project: Project, name: str) -> str:
    with contextlib.suppress(RecallError):
        return os.fsdecode(run_git(project.worktree, "config", "--get", name)).strip()
    return ""


def _is_top_folder(name: str) -> bool:
    """True for a folder at this machine's root, other than the devices, which every machine has."""
    return name.strip(".") not in ("", "dev") and os.path.isdir(f"/{name}")


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _texts_in(each)
