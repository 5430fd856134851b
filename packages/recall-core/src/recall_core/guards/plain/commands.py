"""Reading a command out of a rule's words."""

from __future__ import annotations

import re
from collections.abc import Sequence

from recall_core.guard_language import Guard
from recall_core.guards.plain.clauses import unquoted
from recall_core.guards.plain.words import DOUBTFUL_PROGRAMS, PROGRAMS, SUBCOMMANDS
from recall_core.shell.command import program_name

# The other spellings of a word, for the programs before it.
_ALIASES = """
    git rm docker: --force -f
    git: --all -A
    git: --signoff -s
    git: --interactive -i
    rm chmod chown: -r -R --recursive
    docker docker-compose: -v --volumes
    docker: -a --all
    npm pnpm yarn bun: -g --global
    npm: install i add
    pnpm bun: install i
    pip: -U --upgrade
    kubectl helm: -n --namespace
    heroku: -a --app
    cargo: -p --package
    helm: uninstall delete
    terraform tofu: -auto-approve --auto-approve
    gh: --draft -d
"""
_SAME_PROGRAM = {
    "pip": "pip|pip3",
    "gradle": "gradle|gradlew",
    "gradlew": "gradlew|gradle",
    "mvn": "mvn|mvnw",
}
_LAUNCHER = re.compile(
    r"(?:npx|bunx|php|python3?(?: -m)?|(?:uv|poetry) run|(?:bundle|pnpm) exec) (?=[a-z]\S+ \S)"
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
    while later and _continues(later[0], is_free=is_run and is_known and len(words) == 1 and not is_quoted):
        words.append(unquoted(later.pop(0)))
    has_flag = any(map(is_flag, words[1:]))
    if name in DOUBTFUL_PROGRAMS:
        is_shown = (
            is_run or is_likely or has_flag or (len(words) > 1 and (is_quoted or words[1] in SUBCOMMANDS))
        )
    else:
        is_shaped = is_quoted and (is_run or has_flag or bool(SUBCOMMANDS.intersection(words[1:2])))
        is_shaped = is_shaped or (is_run and (has_flag or len(words) > 2))
        is_shown = is_known or bool(
            _SCRIPT.fullmatch(words[0]) or (is_shaped and re.fullmatch(r"[a-z][\w-]+", words[0]))
        )
    return (words, " ".join(later)) if is_shown else None


def deed_of_program(deed: str) -> tuple[list[Guard], str] | None:
    """A subcommand used as a verb, as in "prune Docker volumes", and the rest."""
    found = re.fullmatch(r"(\w+) (?:the |any |an? |our )?(\S+) (\w+?)s?(?: (.+))?", deed)
    verb, owner, thing = (word.lower() for word in found.groups("")[:3]) if found else ("", "", "")
    program = {"kubernetes": "kubectl", "k8s": "kubectl", "azure": "az"}.get(owner, owner)
    if not found or verb not in SUBCOMMANDS - {"run", "add", "edit", "commit"} or program not in PROGRAMS:
        return None
    # A program's usual object is not named in its commands.
    named = () if thing in ("queue", "release", "package", "resource", "change") else (f"{thing}|{thing}s",)
    verbs = "delete|rm|remove|uninstall" if verb in ("delete", "remove") else verb
    return [Guard(kind="command", programs=(program,), arguments=(verbs, *named))], found[4] or ""


def _continues(word: str, *, is_free: bool) -> bool:
    if is_flag(word) or word in SUBCOMMANDS or (_ARGUMENT.fullmatch(word) and word != "read-only"):
        return True
    english = r"\w+ly|\w+self|\w{1,4}|\w+(?:s|ed|ing)|again|any\w+|every\w+|under|inside|outside|except|until"
    english += r"|without|through|against|before|after|while|where|today|first|twice|alone|command|whenever"
    return is_free and word.isalpha() and word.islower() and not re.fullmatch(english, word)


def spellings(program: str, word: str) -> str:
    """The word, then the others that mean the same to this program."""
    names = word.split("/") if is_flag(word) and "=" not in word else [word]
    for row in _ALIASES.strip().splitlines():
        programs, _, words = row.partition(":")
        if program.partition("|")[0] in programs.split() and word in words.split():
            names += words.split()
    return "|".join(dict.fromkeys(names))


def command_guards(words: Sequence[str]) -> list[Guard]:
    line = " ".join(words)
    # A placeholder stands for any argument. Other shell syntax says more than one guard can.
    line = re.sub(
        r" (?:<[\w-]+>|\.\.\.|…)(?= |$)", "", line[found.end() if (found := _LAUNCHER.match(line)) else 0 :]
    )
    if re.search(r"[|&;<>$(){}\"'`*]", line):
        return []
    typed, *rest = line.split()
    program = program_name(typed)
    if program in ("sudo", "npx") and rest:
        return [Guard(kind="command", programs=(program,), arguments=tuple(rest))]
    takes_files = program in (
        "rm",
        "chmod",
        "chown",
        "cat",
        "kill",
        "pkill",
        "gradle",
        "gradlew",
        "mvn",
        "make",
    )
    count = (
        0
        if takes_files
        else next((at for at, word in enumerate(rest) if not re.fullmatch(r"[a-z][\w:-]*", word)), len(rest))
    )
    flags = [flag for word in rest[count:] if is_flag(word) for flag in _unclustered(program, word)]
    guard = Guard(
        kind="command",
        programs=(_SAME_PROGRAM.get(program, program) if rest or program == "pip" else program,),
        subcommand=tuple(spellings(program, word) for word in rest[:count]),
        flags=tuple(spellings(program, flag) for flag in flags),
        arguments=tuple(word for word in rest[count:] if not is_flag(word) and word != "--"),
    )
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
    if name[0] in ("npm", "pnpm", "yarn", "bun") and name[1:] in (
        ("dev",),
        ("build",),
        ("test",),
        ("start",),
    ):
        return [guard.replace(subcommand=("run", name[1]))]
    return []
