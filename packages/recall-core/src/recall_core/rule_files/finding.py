"""Finding a repository's rule files, and the files that they import. Nothing outside it is ever read."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from recall_core.base.text import decode_text, storable, vocabulary
from recall_core.rule_files.location import folder_of

MAX_BYTES = 1 << 20
MAX_FILES = 500
MAX_IMPORT_DEPTH = 5

#: In any folder. Of several files that have one rule, the first is cited.
PATTERNS = (
    "AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", ".cursorrules",
    ".claude/CLAUDE.md", ".claude/AGENTS.md", ".claude/rules/**/*.md",
    ".cursor/rules/**/*.mdc", ".cursor/rules/**/*.md",
    ".kiro/steering/**/*.md", ".github/copilot-instructions.md", ".github/instructions/**/*.instructions.md",
)  # fmt: skip
_VENDORED = vocabulary("""
    node_modules bower_components vendor vendored third_party third-party thirdparty site-packages venv Pods
""")
# An import may name any file, but only prose holds rules. This also keeps `@.env` from a model.
_PROSE = (".md", ".mdc", ".mdx", ".markdown", ".txt", ".cursorrules")
_FRONT_MATTER = re.compile(r"(?s)\s*---[ \t\r]*\n.*?\n---[ \t\r]*\n")
_CODE = re.compile(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]*`")
_CONFLICT = re.compile(
    r"(?m)^<{7} .*\n(?P<ours>(?:(?![<|=]{7}\s).*\n)*)(?P<rest>[|=]{7}(?:.*\n(?!<{7} ))+?>{7} .*)"
)
_IMPORT = re.compile(r"(?<![^\s(*_])@((?:\\ |[^\s()*,;#])+)")


class RuleFile(NamedTuple):
    #: From the root, with links followed.
    path: str
    #: The file whose folder it speaks for: its own name, or that of its importer.
    read_as: str
    #: Empty if it is missing or cannot be read.
    text: str
    #: Why it cannot be read, if it is there.
    fault: str = ""
    #: Its importer's front matter, which may limit the rules to some files. Empty if it has its own.
    inherited: str = ""


def find(root: str) -> list[str]:
    """Return the rule files of a repository, but not those in ignored or vendored folders."""
    ignored, found = _ignored_folders(root), []
    for folder, folders, files in os.walk(root):
        names = {*folders, *files}
        for pattern in (each for each in PATTERNS if each.partition("/")[0] in names):
            found += matching(root, folder, pattern)
        folders[:] = sorted(
            name
            for name in folders
            if not (_is_passed_over(name) or Path(folder, name) in ignored)
            and not os.path.lexists(os.path.join(folder, name, ".git"))  # another repository
        )
    return found


def is_for_agents(path: Path) -> bool:
    """True if hosts load a file of this name and place."""
    tail = (each.replace("**/*", "**") for each in PATTERNS)
    return any(fnmatchcase(f"/{path.as_posix()}", f"*/{each}") for each in tail)


def find_quickly(root: str) -> list[str]:
    """Like `find`, but with no walk: look only in the root, and in folders where git tracks a rule file."""
    tracked = _listed_by_git(root, "--", *(f":(glob)**/{pattern}" for pattern in PATTERNS))
    folders = sorted({Path(), *(Path(folder_of(path) or "") for path in tracked)})
    wanted = [root / folder for folder in folders if not any(map(_is_passed_over, folder.parts))]
    return [path for folder in wanted for pattern in PATTERNS for path in matching(root, folder, pattern)]


def matching(root: str, folder: str | Path, pattern: str) -> list[str]:
    """Return the files that fit a pattern in a folder, as paths from the root."""
    paths = sorted(path.relative_to(root).as_posix() for path in Path(folder).glob(pattern))
    return [path for path in paths if path == storable(path)]


def with_imports(root: str, paths: Iterable[str]) -> list[RuleFile]:
    """Read the files, and then those that they import. A missing one is listed too, since it may appear."""
    found: dict[tuple[str, str | None, str], RuleFile] = {}
    level = [(path, path, "") for path in paths]
    for _ in range(MAX_IMPORT_DEPTH + 1):
        deeper = []
        for path, read_as, inherited in dict.fromkeys(level):
            if len(found) == MAX_FILES:
                break
            file = read(root, path, read_as)
            own = _FRONT_MATTER.match(file.text)
            file = file._replace(inherited="" if own else inherited)
            key = (file.path, folder_of(read_as), file.inherited)
            if key not in found and (file.path, None, "") not in found:
                found[key], passed_on = file, own[0] if own else inherited
                deeper += [(each, _speaks_for(each, read_as), passed_on) for each in _imports_of(file)]
        level = deeper
    return list(found.values())


def read(root: str, path: str, read_as: str = "") -> RuleFile:
    """Read one file of the repository."""
    empty, real = RuleFile(path, read_as or path, ""), Path(os.path.realpath(os.path.join(root, path)))
    if not os.path.isfile(real):  # opening a pipe would hang
        return empty
    if not real.is_relative_to(root) or ".git" in real.relative_to(root).parts:
        return empty._replace(fault="it leads outside the repository")
    if real.name != os.path.basename(path) and not real.name.lower().endswith(_PROSE):
        return empty._replace(fault="it links to a file that is not Markdown or text")
    try:
        with real.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            return empty._replace(fault=f"it is over the limit of {MAX_BYTES >> 20} MiB")
        text = decode_text(content).rstrip("\x1a")  # `copy` on Windows ends a file with Ctrl-Z
    except OSError as error:
        return empty._replace(fault=f"it cannot be read ({error.strerror})")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        return empty._replace(fault=f"it is not UTF-8 or UTF-16 (line {line})")
    if "\0" in text:
        return empty._replace(fault="it is not text")
    text = _CONFLICT.sub(_before_merge, text)  # the other side counts once the conflict is resolved
    return empty._replace(path=storable(real.relative_to(root).as_posix()), text=text)


def _imports_of(file: RuleFile) -> Iterator[str]:
    for name in _IMPORT.findall(_CODE.sub(" ", file.text)) if "@" in file.text else ():
        name = name.replace("\\ ", " ").rstrip(".:!?_")
        path = Path(os.path.normpath(os.path.join(os.path.dirname(file.path), name)))
        is_inside = not (path.is_absolute() or name.startswith("~") or ".." in path.parts)
        if is_inside and name.lower().endswith(_PROSE) and _VENDORED.isdisjoint(path.parts):
            yield path.as_posix()


def _speaks_for(path: str, importer: str) -> str:
    """A package's own AGENTS.md stays with its folder, even if the root's imports it."""
    is_nested = os.path.basename(path) in PATTERNS and folder_of(path) and not folder_of(importer)
    return path if is_nested else importer


def _before_merge(conflict: re.Match[str]) -> str:
    """Return a conflict's first side, with blank lines for the rest so that every line keeps its number."""
    return "\n" + conflict["ours"] + "\n" * conflict["rest"].count("\n")


def _is_passed_over(folder_name: str) -> bool:
    return folder_name.startswith(".") or folder_name in _VENDORED


def _ignored_folders(root: str) -> set[Path]:
    ignored = _listed_by_git(root, "--others", "--ignored", "--exclude-standard", "--directory")
    return {Path(root, name) for name in ignored if name.endswith("/")}


def _listed_by_git(root: str, *options: str) -> list[str]:
    from recall_core.base.git import listed_files  # a hook has no use for it

    return listed_files(root, *options)
