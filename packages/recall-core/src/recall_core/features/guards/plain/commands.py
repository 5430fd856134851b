"""Reading a command out of a rule's words."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from recall_core.base.guard import Guard
from recall_core.features.guards.plain.clauses import unquoted
from recall_core.features.guards.plain.words import DOUBTFUL_PROGRAMS, ENGLISH, PROGRAMS, SUBCOMMANDS
from recall_core.shell.catalogue import aliases_of
from recall_core.shell.command import program_name

# The other spellings of a word, for the programs before it.
_ALIASES = """
    git rm docker: --force -f; git: --all -A; git: --signoff -s; git: --interactive -i;
    rm chmod chown: -r -R --recursive; docker docker-compose: -v --volumes; docker: -a --all;
    npm pnpm yarn bun: -g --global; npm: install i add; pnpm bun: install i; pip: -U --upgrade;
    kubectl helm: -n --namespace; heroku: -a --app; cargo: -p --package; helm: uninstall delete;
    terraform tofu: -auto-approve --auto-approve; gh: --draft -d; curl: -k --insecure;
    gradle gradlew: -x --exclude-task; scancel: -u --user; sbatch srun: -p --partition;
    conda mamba: -c --channel; kubectl: -A --all-namespaces; dbt: --target -t; dotnet: -g --global;
    jest: -u --updateSnapshot; vitest: -u --update; kubectl: namespace namespaces ns;
"""
_WITHOUT_SUBCOMMANDS = ("rm", "chmod", "chown", "cat", "kill", "pkill", "gradle", "gradlew", "mvn", "make")
_LAUNCHER = re.compile(
    r"^(?:npx|bunx|php|python3?(?: -m)?|(?:uv|poetry) run|(?:bundle|pnpm) exec) (?=[a-z]\S+ \S)"
)
_FLAG = re.compile(r"--?[A-Za-z][\w-]*(?:=\S+)?(?:/--?[\w-]+)?")
_ARGUMENT = re.compile(r"[\w@.*~/-]*[\d_:/.=*-][\w@.*~/:=-]*|[a-z]+[A-Z]\w+|HEAD\S*|origin")
_SCRIPT = re.compile(r"(?:\./|bin/|scripts/)[\w./-]*\w|[\w./-]+\.sh")


def is_flag(word: str) -> bool:
    return bool(_FLAG.fullmatch(unquoted(word)))


def is_program(word: str) -> bool:
    """Beyond doubt."""
    return program_name(unquoted(word).partition(" ")[0]).lower() in PROGRAMS


def command_at(text: str, *, is_run: bool, is_likely: bool = False) -> tuple[list[str], str] | None:
    """The words of the command that the text starts with, and the rest. `is_run`: the rule said "run"."""
    first, *later = text.split() or [""]
    words = unquoted(first).split() or [""]
    name = program_name(words[0]).lower()
    is_quoted = first.startswith("`")
    is_known = name in PROGRAMS or name in DOUBTFUL_PROGRAMS
    if name == "clippy":
        return command_at(f"cargo {name}{text[len(first) :]}", is_run=is_run)
    if is_known and "/" not in words[0]:
        words[0] = name
    if words == ["sudo"] and later and (inner := command_at(" ".join(later), is_run=False)):
        return [*words, *inner[0]], inner[1]
    takes_any_word = is_run and is_known and not is_quoted
    while later and _continues(later[0], is_free=takes_any_word and 1 in (len(words), len(later))):
        if is_quoted and re.fullmatch(r"[a-z]+-[a-z]+s|package", later[0]):  # prose after the closing tick
            break
        words.append(unquoted(later.pop(0)))
    has_flag = any(map(is_flag, words[1:]))
    if name in DOUBTFUL_PROGRAMS:
        has_subcommand = len(words) > 1 and (is_quoted or words[1] in SUBCOMMANDS)
        is_shown = is_run or is_likely or has_flag or has_subcommand
    else:
        is_named = is_quoted or not ENGLISH.fullmatch(name)
        has_subcommand = bool(SUBCOMMANDS.intersection(words[1:2])) and name not in SUBCOMMANDS
        is_shaped = has_flag or ((is_quoted or is_run or is_likely) and has_subcommand)
        is_shaped = is_shaped or (is_run and (is_quoted or len(words) > 2 or "-" in name))
        is_shaped = is_shaped and is_named and bool(re.fullmatch(r"[a-z][\w-]+", words[0]))
        is_shown = is_known or is_shaped or bool(_SCRIPT.fullmatch(words[0]))
    return (words, " ".join(later)) if is_shown else None


def _continues(word: str, *, is_free: bool) -> bool:
    if is_flag(word) or word in SUBCOMMANDS or (_ARGUMENT.fullmatch(word) and word != "read-only"):
        return True
    return is_free and bool(re.fullmatch(r"[a-z]{4,}[^s\W]", word)) and not ENGLISH.fullmatch(word)


def required_spellings(guard: Guard, flag: str) -> str:
    """With the form that it may well have. To guess is safe here, as it only lets more through."""
    known = spellings(guard.programs[0], flag)
    if "|" in known or flag.startswith("--no-") or any(flag[1:3] in each for each in guard.flags):
        return known
    return f"{flag}|{flag[1:3]}" if flag[1] == "-" else f"{flag}|-{flag}*" if len(flag) == 2 else flag


def spellings(program: str, word: str) -> str:
    """The word, then the others that mean the same to this program."""
    names = word.split("/") if is_flag(word) and "=" not in word else [word]
    for row in _ALIASES.split(";"):
        programs, _, words = row.partition(":")
        if program.partition("|")[0] in programs.split() and word in words.split():
            names += words.split()
    return "|".join(dict.fromkeys(names))


def command_guards(words: Sequence[str]) -> list[Guard]:
    # A placeholder stands for any argument. Other shell syntax says more than one guard can.
    line = re.sub(r" (?:<[\w-]+>|\.\.\.|…)(?= |$)", "", _LAUNCHER.sub("", " ".join(words)))
    if re.search(r"[|&;<>$(){}\"'`*]", line):
        return []
    typed, *rest = line.split()
    program = program_name(typed)
    if program in ("sudo", "npx") and rest:
        return [Guard(kind="command", programs=(program,), arguments=tuple(rest))]
    plain = takewhile(re.compile(r"[a-z][\w:-]*").fullmatch, rest)
    count = 0 if program in _WITHOUT_SUBCOMMANDS else len(list(plain))
    flags = [flag for word in rest[count:] if is_flag(word) for flag in _unclustered(program, word)]
    guard = Guard(
        kind="command",
        programs=("|".join([program, *aliases_of(program)]) if rest or program == "pip" else program,),
        subcommand=tuple(spellings(program, word) for word in rest[:count]),
        flags=tuple(spellings(program, flag) for flag in flags),
        arguments=tuple(word for word in rest[count:] if not is_flag(word) and word != "--"),
    )
    if (program, *rest) == ("git", "merge"):
        guard = guard.replace(unless=("--abort", "--ff-only"))
    return [guard, *_equivalents(guard)]


def _unclustered(program: str, flag: str) -> list[str]:
    is_cluster = program in ("rm", "git") and re.fullmatch(r"-[a-zA-Z]{2,4}", flag)
    return [f"-{letter}" for letter in flag[1:]] if is_cluster else [flag]


def _equivalents(guard: Guard) -> list[Guard]:
    """Other commands that do the same."""
    name = (*guard.programs, *guard.subcommand)
    if name == ("git", "push") and guard.flags in (("--force|-f",), ("-f|--force",)):
        return [guard.replace(flags=(), arguments=(*guard.arguments, "+*"))]
    if name == ("git", "commit") and guard.flags == ("--no-verify",):
        return [guard.replace(flags=("-n",))]
    if name[:2] == ("docker", "compose") and name[2:]:
        return [guard.replace(programs=("docker-compose",), subcommand=name[2:])]
    if name[0] in ("jest", "vitest", "eslint", "prettier", "tsc", "prisma", "playwright", "mocha"):
        return [guard.replace(programs=("yarn|pnpm",), subcommand=name)]
    if re.fullmatch(r"(?:npm|pnpm|yarn|bun) (?:dev|build|test|start)", " ".join(name)):
        return [guard.replace(subcommand=("run", name[1]))]
    return []
