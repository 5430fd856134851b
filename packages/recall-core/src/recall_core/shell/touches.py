"""Which files a command reads or changes, as far as its words show."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from recall_core.base.text import vocabulary
from recall_core.shell.command import Command

#: write: creates the file, or edits it if it exists. overwrite: the same, but drops what it held.
#: make: creates it, and leaves it alone if it exists. prune: deletes only some of what is in a folder.
Use = Literal["read", "write", "overwrite", "make", "edit", "delete", "prune"]

_COPIERS = vocabulary("cp rsync scp install ln")
# Programs that use each of their operands in the same way.
_PROGRAMS_BY_USE: dict[Use, frozenset[str]] = {
    "delete": vocabulary("rm rmdir unlink shred trash"),
    "write": vocabulary("touch truncate"),
    "read": vocabulary(
        "cat bat head tail less more source . cut sort uniq nl diff strings xxd base64 sqlite3"
    ),
    "make": vocabulary("mkdir"),
}
# Their first operand is a pattern or a script, unless an option gave it.
_SCRIPTED = vocabulary("grep egrep fgrep rg ag sed awk jq yq perl")
_OUTPUT_OPTIONS = {"curl": ("-o", "--output"), "wget": ("-O",), "sort": ("-o",), "dd": ("of",)}


def files_used(command: Command) -> Iterator[tuple[str, Use]]:
    """Yield each path that the command uses, as it was typed, and how it is used."""
    yield from ((path, "read") for path in command.reads)
    outputs, appends = command.writes, command.appends
    if command.program == "tee":
        outputs += command.operands
        appends = appends or "-a" in command.arguments or "--append" in command.arguments
    yield from ((path, "write" if appends else "overwrite") for path in outputs if not _is_device(path))
    if command.words and not command.asks_for_help:
        yield from _files_in_arguments(command)
        output = command.value_of(*_OUTPUT_OPTIONS.get(command.program, ()))
        if output and output != "-" and not _is_device(output):  # "-" is the standard output
            yield output, "write"


def text_written(command: Command) -> str:
    """Return the text that the command writes, or "" unless its program passes its input straight on."""
    return command.input if command.program in ("cat", "tee", "echo", "printf") else ""


def _files_in_arguments(command: Command) -> Iterator[tuple[str, Use]]:
    program, operands = _file_operands(command)
    if program == "mv" or program in _COPIERS:
        yield from _files_copied(command, operands, "delete" if program == "mv" else "read")
    elif program in _SCRIPTED:
        has_script_option = any(word in ("-e", "-f", "--expression") for word in command.arguments)
        files = operands if has_script_option else operands[1:]
        yield from ((path, "edit" if _edits_in_place(command) else "read") for path in files)
    elif program == "find" and _find_deletes(command.words):
        folders = (word for word, may_be_value in command.positions() if not may_be_value)
        yield next(folders, "."), "prune"
    else:
        for use, programs in _PROGRAMS_BY_USE.items():
            if program in programs:
                yield from ((path, use) for path in operands)


def _file_operands(command: Command) -> tuple[str, tuple[str, ...]]:
    """Return the program that acts on files, such as `rm` for `git rm`, and its possible files."""
    program, operands = command.program, command.operands
    if program == "git" and operands[:1] in (("rm",), ("mv",)) and "--cached" not in command.arguments:
        program, operands = operands[0], operands[1:]
    if program == "yq" and operands[:1] in (("e",), ("eval",)):
        operands = operands[1:]
    if program == "jq":  # `--arg` and its variants take a name and a value
        operands = operands[2 * sum(word.startswith("--arg") for word in command.arguments) :]
    if program in ("source", "."):  # a virtual environment may be called .env
        operands = tuple(path for path in operands if not path.endswith("/activate"))
    return program, operands


def _files_copied(command: Command, operands: tuple[str, ...], source_use: Use) -> Iterator[tuple[str, Use]]:
    """Yield each source of a copy or a move, and the file that it becomes."""
    if command.program in ("cp", "mv") and (folder := command.value_of("-t", "--target-directory")):
        sources, target, is_folder = operands, folder, True
    elif operands:
        sources, target = operands[:-1], operands[-1]
        is_folder = target.endswith(("/", ".")) or os.path.isdir(os.path.join(command.folder, target))
    else:
        return
    for source in sources:
        yield source, source_use
        yield os.path.join(target, os.path.basename(source)) if is_folder else target, "write"


def _edits_in_place(command: Command) -> bool:
    options = [word for word in command.arguments if word.startswith("-")]
    # As in `-i`, `-0777pi` and `-i.bak`. In `-Ilib` and `-MList::Util`, the "i" is part of a value.
    is_short = any(re.match(r"-[^\WIMmFex]*i", word) for word in options)
    is_long = any(word.startswith(("--in-place", "--inplace")) for word in options)
    return command.program in ("sed", "perl", "yq") and (is_short or is_long)


def _find_deletes(words: tuple[str, ...]) -> bool:
    return "-delete" in words or ("-exec", "rm") in pairwise(words)


def _is_device(path: str) -> bool:
    return path.startswith("/dev/") and not path.startswith("/dev/shm/")
