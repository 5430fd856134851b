"""Reading a command out of a rule's words."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from recall_core.base.guard import Guard
from recall_core.features.guards.plain.reading import unquoted
from recall_core.features.guards.plain.words import is_english
from recall_core.language.scope import TRUNKS
from recall_core.language.words import FILLER
from recall_core.shell.catalogue import SUBCOMMANDS, aliases_of, ambiguous_programs, programs
from recall_core.shell.command import program_name
from recall_core.shell.flags import needs_value
from recall_core.shell.options import WITHOUT_SUBCOMMANDS, synonyms

# The guard is for the program after one of these, however that is launched.
_LAUNCHER = re.compile(
    r"^(?:npx|bunx|php|python3?(?: -m)?|(?:uv|poetry) run|(?:bundle|pnpm) exec) (?=[a-z]\S+ \S)"
)
_FLAG = re.compile(r"--?[A-Za-z][\w-]*(?:[=:]\S+)?(?:/--?[\w-]+)?")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_ARGUMENT = re.compile(r"[\w@.*~/-]*[\d_:/.=*-][\w@.*~/:=-]*|[a-z]+[A-Z]\w+|HEAD\S*|origin")
_PLACEHOLDER = re.compile(r" (?:<[\w-]+>|\.\.\.|…)(?= |$)")
# A program and its subcommand, and then a placeholder that cannot stand for nothing.
_ENDS_IN_OPERAND = re.compile(r"\S+(?: [a-z][\w:-]*)+(?: <(?!args|arguments|options|flags|any)[\w-]+>)+")
SCRIPT = re.compile(r"(?:\./|bin/|scripts?/|tools/)[\w./-]*\w|[\w./-]+\.sh")


class NamedCommand(NamedTuple):
    """The words of a command that a text starts with, and the text after it."""

    words: list[str]
    rest: str


def is_flag(word: str) -> bool:
    return bool(_FLAG.fullmatch(unquoted(word)))


def is_program(word: str) -> bool:
    """True if the word names a known program and cannot be English. A quoted command counts too."""
    return program_name(unquoted(word).partition(" ")[0]).lower() in programs()


def is_known(name: str) -> bool:
    """True if the catalogue has a program of this name, even one that is also a word."""
    return name in programs() or name in ambiguous_programs()


def command_at(text: str, *, is_run: bool, is_likely: bool = False) -> NamedCommand | None:
    """Read the command that the text starts with, if it starts with one.

    `is_run` means that the rule said "run" before the text. `is_likely` means that something else in the rule
    suggests a command.
    """
    first, *later = text.split() or [""]
    words = unquoted(first).split() or [""]
    name = program_name(words[0]).lower()
    is_quoted = first.startswith("`")
    is_listed = is_known(name)
    if name == "clippy":
        return command_at(f"cargo {name}{text[len(first) :]}", is_run=is_run)
    if is_listed and "/" not in words[0]:
        words[0] = name
    if words == ["sudo"] and later and (inner := command_at(" ".join(later), is_run=False)):
        return NamedCommand([*words, *inner.words], inner.rest)
    while later:
        # After "run" and a known program, an unknown word may be its subcommand or its last argument.
        may_be_unknown = is_run and is_listed and not is_quoted and (len(words) == 1 or len(later) == 1)
        is_prose = is_quoted and re.fullmatch(r"[a-z]+-[a-z]+s|package", later[0])
        is_branch = words[-1] == "origin" and later[0] in TRUNKS
        is_value = not is_quoted and _is_value(later[0], words)
        if is_prose or not (is_branch or is_value or _is_argument(later[0], may_be_unknown=may_be_unknown)):
            break
        words.append(unquoted(later.pop(0)))
    if name in ambiguous_programs():
        has_subcommand = len(words) > 1 and (is_quoted or words[1] in SUBCOMMANDS)
        is_command = is_run or is_likely or has_subcommand or any(map(is_flag, words[1:]))
    else:
        is_command = is_listed or _looks_like_command(words, is_quoted, is_run, is_likely)
    return NamedCommand(words, " ".join(later)) if is_command else None


def _is_value(word: str, command: list[str]) -> bool:
    """True if the word is the value of the option that the command ends with, as in "-n prod"."""
    is_name = re.fullmatch(r"[a-z]+", word) and word not in FILLER and not word.endswith("ly")
    return bool(is_name and command[1:] and needs_value(command[0], command[1], command[-1]))


def _is_argument(word: str, *, may_be_unknown: bool) -> bool:
    """True if the word is more of the command before it, and not of the sentence."""
    if is_flag(word) or word in SUBCOMMANDS or (_ARGUMENT.fullmatch(word) and word != "read-only"):
        return True
    return may_be_unknown and bool(re.fullmatch(r"[a-z]{4,}[^s\W]", word)) and not is_english(word)


def _looks_like_command(words: list[str], is_quoted: bool, is_run: bool, is_likely: bool) -> bool:
    """True if words that start with an unknown program are shaped like a command."""
    if SCRIPT.fullmatch(words[0]):
        return True
    name = program_name(words[0]).lower()
    if not re.fullmatch(r"[a-z][\w-]+", words[0]) or (not is_quoted and is_english(name)):
        return False
    if any(map(is_flag, words[1:])):
        return True
    has_subcommand = len(words) > 1 and words[1] in SUBCOMMANDS and name not in SUBCOMMANDS
    if is_run:
        return has_subcommand or is_quoted or len(words) > 2 or "-" in name
    return has_subcommand and (is_quoted or is_likely)


def spellings(program: str, word: str) -> str:
    """Return a pattern for the flag or subcommand, and for the others that mean the same to this program."""
    names = word.split("/") if is_flag(word) and "=" not in word else [word]
    names += synonyms(program.partition("|")[0], word)
    return "|".join(dict.fromkeys(names))


def exempting_spellings(guard: Guard, flag: str) -> str:
    """Return a pattern for a flag that exempts a command from the guard.

    If the flag's long or short form is unknown, it is guessed. That is safe, as it only lets more through.
    """
    known = spellings(guard.programs[0], flag)
    if (guard.programs[0], flag) == ("git", "--dry-run"):  # its `-d` is no dry run
        return known
    if "|" in known or flag.startswith("--no-") or any(flag[1:3] in each for each in guard.flags):
        return known
    if flag.startswith("--"):
        return f"{flag}|{flag[1:3]}"
    return f"{flag}|-{flag}*" if len(flag) == 2 else flag


def command_guards(words: Sequence[str]) -> list[Guard]:
    """Return guards against a command and its equivalents, or none if no guard can describe it."""
    line = _LAUNCHER.sub("", " ".join(words))
    needs_operand = bool(_ENDS_IN_OPERAND.fullmatch(line))
    line = _PLACEHOLDER.sub("", line)
    # What these two do depends on whether the operand is a file or a commit, which a guard cannot tell.
    if re.search(r"[|&;<>$(){}\"'`*]", line) or (needs_operand and line in ("git checkout", "git reset")):
        return []
    typed, *rest = line.split()
    program = program_name(typed)
    if program in ("sudo", "npx") and rest:
        return [Guard(kind="command", programs=(program,), arguments=tuple(rest))]
    subcommand = [] if program in WITHOUT_SUBCOMMANDS else list(takewhile(_SUBCOMMAND.fullmatch, rest))
    others = rest[len(subcommand) :]
    flags = [flag for word in others if is_flag(word) for flag in _unclustered(program, word)]
    # A rule against `gradle` as a whole may well want `gradlew`. None against `pip` wants `pip3`.
    aliases = aliases_of(program) if rest or program == "pip" else []
    if needs_operand and subcommand:  # `npm install <package>` says nothing of a bare `npm install`
        subcommand.append("*")
    # With nothing after it, `--` is all that tells `git checkout -- <file>` from a change of branch.
    arguments = [word for word in others if not is_flag(word) and (word != "--" or others == ["--"])]
    guard = Guard(
        kind="command",
        programs=("|".join([program, *aliases]),),
        subcommand=tuple(spellings(program, word) for word in subcommand),
        flags=tuple(spellings(program, flag) for flag in flags),
        arguments=tuple(arguments),
    )
    if (program, *rest) == ("git", "merge"):
        guard = guard.replace(unless=("--abort", "--ff-only"))
    return [guard, *_equivalents(guard)]


def _unclustered(program: str, flag: str) -> list[str]:
    """Split `-rf` into `-r` and `-f`, for programs that are known to read it so."""
    is_cluster = program in ("rm", "git") and re.fullmatch(r"-[a-zA-Z]{2,4}", flag)
    return [f"-{letter}" for letter in flag[1:]] if is_cluster else [flag]


def _equivalents(guard: Guard) -> list[Guard]:
    """Return guards against other commands that do the same."""
    name = (*guard.programs, *guard.subcommand)
    if name == ("git", "push") and guard.flags in (("--force|-f",), ("-f|--force",)):
        # Beside a branch's name, the `+` may be another branch's. The matcher tells which.
        return [] if guard.arguments else [guard.replace(flags=(), arguments=("+*",))]
    if name == ("git", "commit") and guard.flags == ("--no-verify",):
        return [guard.replace(flags=("-n",))]
    if name[:2] == ("docker", "compose") and name[2:]:
        return [guard.replace(programs=("docker-compose",), subcommand=name[2:])]
    if name[0] in ("jest", "vitest", "eslint", "prettier", "tsc", "prisma", "playwright", "mocha"):
        return [guard.replace(programs=("yarn|pnpm",), subcommand=name)]
    if re.fullmatch(r"(?:npm|pnpm|yarn|bun) (?:dev|build|test|start)", " ".join(name)):
        return [guard.replace(subcommand=("run", name[1]))]
    return []
