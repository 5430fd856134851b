"""The cues in a command, or in the name of a tool."""

from collections.abc import Iterator
from itertools import dropwhile, islice

from recall_core.base.text import vocabulary
from recall_core.features.relevance.match.keys import MAX_TOKEN, Cue, pairs, path_keys, word_keys
from recall_core.features.relevance.match.topics import seen, topics_of
from recall_core.language.words import words_of
from recall_core.shell.catalogue import INSTALL_SUBCOMMANDS
from recall_core.shell.command import Command

MAX_ARGUMENTS = 20

_UNVERSIONED = {"pip3": "pip", "python3": "python"}
_LOOKING = vocabulary("get list search read fetch find view todo plan output ask memory memories")


def of_tool(name: str) -> Iterator[Cue]:
    """Yield the cues in a tool's name, reading `mcp__github__create_issue` as a program and subcommand."""
    server, _, tool = name[:MAX_TOKEN].removeprefix("mcp__").rpartition("__")
    words = words_of(tool)
    if (server or len(words) > 1) and _LOOKING.isdisjoint(words):
        yield from ((key, "program") for key in word_keys(words_of(server)))
        keys = word_keys(words) + pairs(words_of(server) + words)
        yield from seen(keys, "subcommand", "run")
        yield from ((topic, "run topic") for topic in topics_of(keys, "said"))


def of_command(command: Command, launchers: set[tuple[str, ...]]) -> Iterator[Cue]:
    program = words_of(command.program[:MAX_TOKEN])
    program = [_UNVERSIONED.get(word, word) for word in program]
    # `uv run pytest` has more to do with pytest than with uv.
    only_launches = any(words[:2] == command.words[:2] for words in launchers)
    yield from seen(word_keys(program) + pairs(program), "launcher" if only_launches else "program", "run")
    operands = [each for each in islice(command.positions(), MAX_ARGUMENTS) if _is_word(each[0])]
    names = [word for word, _ in operands]
    if command.program != "git" and not INSTALL_SUBCOMMANDS.isdisjoint(names[:3]):
        packages = dropwhile(lambda word: word not in INSTALL_SUBCOMMANDS, command.operands[:MAX_ARGUMENTS])
        yield from ((key, "package") for word in islice(packages, 1, None) for key in _package_keys(word))
    # An unknown option may or may not take the word after it, so both readings are tried.
    for reading in ([word for word, is_value in operands if not is_value], names):
        words = words_of(" ".join(reading[:3]))
        yield from seen(pairs(program[-1:] + words), "subcommand", "run")
        yield from seen(word_keys(words), "subcommand", "run")
    for before, word in zip(command.words, command.arguments[:MAX_ARGUMENTS], strict=False):
        if word.startswith("-") and word.strip("-"):
            flag = word[:MAX_TOKEN].partition("=")[0]
            yield from ((key, "flag") for key in (flag, *word_keys(words_of(flag))))
            signs = pairs(words_of(f"{before[:MAX_TOKEN]} {flag}"))
            yield from ((topic, "run topic") for topic in topics_of(signs, "run"))


def _package_keys(package: str) -> list[str]:
    return [] if "/" in package and package[0] != "@" else word_keys(words_of(package[:MAX_TOKEN]))


def _is_word(argument: str) -> bool:
    return len(argument) < MAX_TOKEN and "/" not in argument and " " not in argument


def of_arguments(command: Command) -> Iterator[Cue]:
    script = (command.value_of("-c", "-e", "--command") or "")[: 4 * MAX_TOKEN]
    for argument in (*script.split(), *command.variables[:MAX_ARGUMENTS], *command.arguments[:MAX_ARGUMENTS]):
        # An argument with a space in it was quoted, and is most likely a message.
        if " " not in argument and len(argument) < MAX_TOKEN:
            words = words_of(argument)
            paths = path_keys(argument) if "/" in argument or "." in argument else []
            yield from ((key, "argument") for key in (*word_keys(words), *pairs(words), *paths))
