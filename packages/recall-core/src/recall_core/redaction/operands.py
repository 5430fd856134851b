"""Reading a shell line for the places in which even a plain word may be a password.

Once a command has spoken of logins or secrets, it keeps only options, paths, addresses and common words.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from recall_core.base.text import vocabulary
from recall_core.redaction.names import PASSWORD_WORDS, kind_of_name
from recall_core.redaction.naming import Naming
from recall_core.redaction.pairs import is_account
from recall_core.redaction.scanner import PLACEHOLDER, Span, compiled
from recall_core.redaction.shapes import Shape
from recall_core.redaction.stand_ins import is_ordinary_word

# A rough split that keeps each word's place. The shell's parser is too slow to load for every call.
_TOKEN = r"""(?sm)
      <<< | <<-?\ ?["']? (?P<end>\w++) ["']? [^\n]*+ \n (?P<input>.*?) (?:^[\ \t]*+(?P=end)$|\Z)
    | [0-9]?>&[0-9] | \\\n | [\n;|&()`]
    | (?: [^\s;|&()`<>"'\\]++ | \\. | "(?:[^"\\]|\\.)*+" | '[^']*+' )++
"""
_SEPARATORS = frozenset("\n;|&()`")
_LAUNCHERS = vocabulary("sudo env time exec run npx uvx xargs which then do")
_SUBJECTS = vocabulary("""
    login signin auth authenticate secret secrets securestring credential credentials token unlock user
    adduser useradd createuser account
""")
_COMMON_WORDS = vocabulary("""
    access add all app apply bash build cat check config configure copy create decrypt delete deploy describe
    dev development disable docs down edit enable encrypt exec export generate generic get github grant help
    import info init install json latest lib list localhost logout logs lookup ls main master migrate print
    prod production pull push put refresh remove renew restart revoke rm rotate run sh show src staging start
    status stop switch sync test tests tls update upload verify version versions view web whoami yaml
""")
_PASSWORD_OPTIONS = ("-p", "-P", "-w")
_CODE_OPTIONS = ("--otp", "--totp", "--pin")
_USER_OPTIONS = ("-u", "-U", "--user", "--username")
_PATH_OR_ADDRESS = r"[a-z0-9_@.-]++ / [\w./-]*+ | [\w@-]++ (?:\.[\w@-]+)* \.[a-z]{2,5}"
_SHORTEST_PASSWORD = 4

Token = re.Match[str]


def program_starts(line: str) -> set[int]:
    """Return where the name of each program in the line starts."""
    starts = set()
    for command in _commands(line):
        previous = ""
        for token in (each for each in command if "=" not in each[0]):
            if not previous or previous in _LAUNCHERS:
                starts.add(token.start())
            previous = token[0]
    return starts


def passwords(line: str) -> Iterator[Span]:
    """Yield each word whose place says that it may be a password."""
    printed: list[Token] = []
    for command in _commands(line):
        yield from _in_arguments(command)
        if any(_speaks_of_secrets(token[0]) for token in command):
            yield from _in_input(command, printed)
        printed = command[1:] if command[0][0] in ("echo", "printf") else []


def is_common(word: str) -> bool:
    """True for an everyday word of commands or of English, or a subcommand such as `get-login-token`."""
    parts = word.lower().split("-")
    if not all(map(str.isalpha, parts)) or len(parts) > 3:
        return False
    return any(part in _COMMON_WORDS or part in _SUBJECTS or is_ordinary_word(part) for part in parts)


def _commands(line: str) -> Iterator[list[Token]]:
    command: list[Token] = []
    for token in compiled(_TOKEN).finditer(line + "\n"):
        if token[0] in _SEPARATORS:
            if command:
                yield command
            command = []
        elif token[0] != "\\\n":
            command.append(token)
    if command:
        yield command


def _in_arguments(command: list[Token]) -> Iterator[Span]:
    before: list[str] = []
    is_about_secrets, naming = False, Naming()
    for token in command:
        start, end = _inside_quotes(token)
        word = token.string[start:end]
        if token["end"]:
            continue
        lists_names = naming.allowed > Shape.PLAIN
        if " -" in word or (" " in word and before[:1] == ["ssh"]):  # a command for another shell
            yield from ((start + first, start + last) for first, last in _in_quoted_command(word))
        elif is_about_secrets or (not lists_names and _is_password_next(before, word)):
            yield from _if_bare(token)
        if not (lists_names or word.startswith("-") or "=" in word):
            is_about_secrets = is_about_secrets or _speaks_of_secrets(word)
        naming.read(word)
        before = [*before[:1], *before[1:][-8:], word]  # the program and the last few words


def _in_quoted_command(line: str) -> Iterator[Span]:
    for command in _commands(line):
        if all(token[0] != line for token in command):  # or it would be read for ever
            yield from _in_arguments(command)


def _is_password_next(before: list[str], word: str) -> bool:
    """True if the words so far end as they do just before a password."""
    earlier, previous = ["", "", *before][-2:]
    if "=" in previous or " " in word:
        return False
    if previous in _PASSWORD_OPTIONS:
        return any(each in _USER_OPTIONS for each in before)
    if previous in _CODE_OPTIONS:
        return True
    if previous.startswith("-"):
        return not previous.startswith("--no-") and kind_of_name(previous) in ("password", "token")
    if "://" in earlier and "=" not in earlier:  # a server, and then a user
        return previous.isalnum()
    return is_account(previous) and not earlier.startswith("-") and "ssh" not in before


def _in_input(command: list[Token], printed: list[Token]) -> Iterator[Span]:
    """Yield the bare words that a command reads from `echo`, a here-string or a here-document."""
    for token in printed:
        yield from _if_bare(token)
    for previous, token in pairwise(command):
        if token["end"]:
            words = compiled(r"\S+").finditer(token.string, *token.span("input"))
            yield from (word.span() for word in words if word[0].isalnum() and _is_bare(word[0]))
        elif previous[0] == "<<<":
            yield from _if_bare(token)


@lru_cache(maxsize=4096)  # Commands repeat their words.
def _speaks_of_secrets(word: str) -> bool:
    if not word.replace("-", "").replace("_", "").replace(":", "").isalnum():
        return False
    parts = word.lower().replace("_", "-").replace(":", "-").split("-")
    return any(part in _SUBJECTS or part.endswith(PASSWORD_WORDS) for part in parts)


def _if_bare(token: Token) -> Iterator[Span]:
    """Yield the word's span, or its value's if it is `name=value`, unless it is evidently no password."""
    start, end = _inside_quotes(token)
    if name := compiled(r"[\w.-]++ = (?!=|$)").match(token.string, start, end):
        start, end = _inside_quotes(token, name.end()) if start == token.start() else (name.end(), end)
    if _is_bare(token.string[start:end]):
        yield start, end


def _is_bare(word: str) -> bool:
    """True unless the word is short, an option, a reference, a path, an address or a common word."""
    if len(word) < _SHORTEST_PASSWORD or word.startswith((*"-$/.~@%{", "2>", PLACEHOLDER)) or "://" in word:
        return False
    parts = word.replace(":", "_").replace("-", "_").split("_")
    # The name of a secret, such as `Smtp:Password` or `STRIPE_KEY`.
    is_name = len(parts) > 1 and all(map(str.isalpha, parts)) and (word.isupper() or _speaks_of_secrets(word))
    is_subject = word.lower() in PASSWORD_WORDS
    return not (is_name or is_subject or is_common(word) or compiled(_PATH_OR_ADDRESS).fullmatch(word))


def _inside_quotes(token: Token, start: int | None = None) -> Span:
    """Return the token's span from `start`, without quotes around it, so that a masked line still parses."""
    start, end = start or token.start(), token.end()
    text = token.string
    is_quoted = end - start > 1 and text[start] in "\"'" and text[end - 1] == text[start]
    return start + is_quoted, end - is_quoted
