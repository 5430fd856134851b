"""Which files a command reads or changes, as far as its words show."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from recall_core.base.text import vocabulary
from recall_core.shell.command import Command

#: To `write` is to create or to edit, and to `overwrite` drops what was there. To `make` only ever creates.
#: To `prune` is to delete only some of what is in a folder.
Use = Literal["read", "write", "overwrite", "make", "edit", "delete", "prune"]

_DELETERS = vocabulary("rm rmdir unlink shred trash")
_WRITERS = vocabulary("touch truncate")
_COPIERS = vocabulary("cp rsync scp install ln")
_READERS = vocabulary("cat bat head tail less more source . cut sort uniq nl diff strings xxd base64 sqlite3")
_USES: dict[frozenset[str], Use] = {
    _DELETERS: "delete",
    _WRITERS: "write",
    _READERS: "read",
    frozenset(["mkdir"]): "make",
}
# Their first operand is a pattern or a script, unless an option gave it.
_SCRIPTED = vocabulary("grep egrep fgrep rg ag sed awk jq yq perl")
_OUTPUT_OPTIONS = {"curl": ("-o", "--output"), "wget": ("-O",), "sort": ("-o",), "dd": ("of",)}


def files_used(command: Command) -> Iterator[tuple[str, Use]]:
    """Paths as they were typed."""
    yield from ((path, "read") for path in command.reads)
    is_tee = command.program == "tee"
    appends = command.appends or (is_tee and bool({"-a", "--append"} & set(command.arguments)))
    outputs = (path for path in (*command.writes, *command.operands * is_tee) if not _is_device(path))
    yield from ((path, "write" if appends else "overwrite") for path in outputs)
    if command.words and not command.asks_for_help:
        yield from _by_arguments(command)
        if output := command.value_of(*_OUTPUT_OPTIONS.get(command.program, ())):
            yield output, "write"


def text_written(command: Command) -> str:
    """Any other program's input is not what it writes."""
    return command.input if command.program in ("cat", "tee", "echo", "printf") else ""


def _by_arguments(command: Command) -> Iterator[tuple[str, Use]]:
    program, operands = command.program, command.operands
    if program == "git" and operands[:1] in (("rm",), ("mv",)) and "--cached" not in command.arguments:
        program, operands = operands[0], operands[1:]
    if program == "yq" and operands[:1] in (("e",), ("eval",)):
        operands = operands[1:]
    if program == "jq":  # each of these takes a name and a value
        operands = operands[2 * sum(word.startswith("--arg") for word in command.arguments) :]
    if program in ("source", "."):  # a virtual environment may be called .env
        operands = tuple(path for path in operands if not path.endswith("/activate"))
    if program == "mv" or program in _COPIERS:
        yield from _copied(command, operands, "delete" if program == "mv" else "read")
    elif program in _SCRIPTED:
        has_script = any(word in ("-e", "-f", "--expression") for word in command.arguments)
        yield from (
            (path, "edit" if _is_in_place(command) else "read") for path in operands[not has_script :]
        )
    elif program == "find" and _deletes(command.words):
        starts = (word for word, is_value in command.positions() if not is_value)
        yield next(starts, "."), "prune"
    else:
        yield from ((path, use) for names, use in _USES.items() if program in names for path in operands)


def _copied(command: Command, operands: tuple[str, ...], use: Use) -> Iterator[tuple[str, Use]]:
    folder = command.value_of("-t", "--target-directory") if command.program in ("cp", "mv") else None
    *sources, target = (*operands, folder) if folder else operands or ("",)
    into_folder = folder or target.endswith(("/", ".")) or os.path.isdir(os.path.join(command.folder, target))
    for source in sources:
        yield source, use
        yield os.path.join(target, os.path.basename(source)) if into_folder else target, "write"


def _is_in_place(command: Command) -> bool:
    options = [word for word in command.arguments if word.startswith("-")]
    is_short = any(not word.startswith("--") and "i" in word.partition(".")[0][:4] for word in options)
    is_long = any(word.startswith(("--in-place", "--inplace")) for word in options)
    return command.program in ("sed", "perl", "yq") and (is_short or is_long)


def _deletes(words: tuple[str, ...]) -> bool:
    return "-delete" in words or ("-exec", "rm") in pairwise(words)


def _is_device(path: str) -> bool:
    return path.startswith("/dev/") and not path.startswith("/dev/shm/")
