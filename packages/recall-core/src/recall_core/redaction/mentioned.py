"""Opaque arguments of a command that deals in secrets, wherever a text mentions one.

"Always run dotnet user-secrets set Db X first" has no flag or name that says what X is. A rule needs its
words, so this takes far less than `masking` does: no plain word, and nothing that is labelled as a name.
"""

from collections.abc import Iterator
from itertools import takewhile

from recall_core.base.text import vocabulary
from recall_core.redaction.names import PASSWORD_WORDS, kind_of_name, words_of
from recall_core.redaction.naming import Naming
from recall_core.redaction.opaque import HARMLESS_CUES
from recall_core.redaction.pairs import is_account
from recall_core.redaction.randomness import is_hex
from recall_core.redaction.scanner import Span, compiled, mentions, trimmed
from recall_core.redaction.shapes import Shape, is_jumble, shape_of
from recall_core.redaction.stand_ins import is_literal
from recall_core.redaction.values import is_jargon

_SURE_CUES = vocabulary("""
    authenticate authtoken credential credentials login secret secrets securestring signin token unlock
""")
# These are also the names of services and folders, so a hash or a numbered word after one is kept.
_WEAK_CUES = vocabulary("account adduser admin auth createuser user useradd vault")
_HINTS = (*_SURE_CUES, *_WEAK_CUES, *PASSWORD_WORDS, "://")
_INTRODUCTIONS = vocabulary("run runs running rerun execute call invoke type $")
_WRITING_VERBS = vocabulary("add create put set")
_READING_VERBS = vocabulary("build delete describe get grep list logs pytest read rg rm show test tests")
# A sentence has these between its commands.
_PROSE = vocabulary("""
    a about after again against always an and are as at because before but by each every first for from if in
    instead into is it never not of on once only or our so than that the then this to unless until via when
    whenever which while with without
""")
_NAME_LABELS = HARMLESS_CUES | vocabulary("""
    app cluster context env filter group host n name namespace profile region repo role server
    service subscription target u username
""")
_VALUE_LABELS = vocabulary("body data p plaintext string text value w")
_TOKEN = r"""
    (?: [^\s"'`;|&]++ | &(?=\w) | (?<!\w) (?:"[^"\s]{0,200}+" | '[^'\s]{0,200}+') | ["'] )++ | [`;|&]
"""
_PATH_OR_ADDRESS = r"[~.]{0,2} / .* | [a-z0-9_@.:-]++ / [\w@.:/-]*+ | [\w@/.-]+ \.[a-z]{2,5} (?::[0-9]+)?"
_DIGITS_AND_SYMBOLS = "0123456789!@#$%^*"
_LONGEST_COMMAND = 40
_SHORTEST_SECRET = 6


def find(text: str, lowered: str) -> Iterator[Span]:
    if not (mentions(text, _DIGITS_AND_SYMBOLS) and mentions(lowered, _HINTS)):
        return
    start = 0
    for line in text.replace("\\\n", "  ").split("\n"):
        if mentions(line, _DIGITS_AND_SYMBOLS) and mentions(line.lower(), _HINTS):
            for spans, is_introduced in _stretches(line):
                yield from ((start + a, start + b) for a, b in _in_command(line, spans, is_introduced))
        start += len(line) + 1


def _stretches(line: str) -> Iterator[tuple[list[Span], bool]]:
    """Yield each run of words that has no prose in it, and whether what is before it announces a command."""
    spans: list[Span] = []
    is_introduced = is_code = False
    for token in compiled(_TOKEN).finditer(line):
        word = token[0]
        is_argument = is_code or (bool(spans) and line.startswith(" -", token.end()))
        introduces = not is_argument and word.lower().rstrip(":") in _INTRODUCTIONS and not is_introduced
        is_break = word in "`;|&" or introduces or (not is_argument and word.lower().rstrip(".,") in _PROSE)
        if word == "|" and spans and line.startswith(("echo ", "printf "), spans[0][0]):
            is_break = False  # what it prints is the next command's input
        if not is_break:
            spans.append(token.span())
        if is_break or word.endswith((".", ",")) or len(spans) == _LONGEST_COMMAND:
            yield spans, is_introduced
            is_code ^= word == "`"
            spans, is_introduced = [], introduces or is_code or word in "|&"
    yield spans, is_introduced


def _in_command(line: str, spans: list[Span], is_introduced: bool) -> Iterator[Span]:
    """Yield the opaque arguments, if the words are a command and have a cue."""
    words = [line[start:end] for start, end in spans]
    # A plain word is never opaque, and most stretches of a sentence have nothing else.
    if all(map(str.isalpha, words[1:])) or not (is_introduced or _has_syntax(words)):
        return
    parts = {part for word in words for part in _parts_of(word)}
    is_sure = any(part in _SURE_CUES or part.endswith(PASSWORD_WORDS) for part in parts)
    only_reads = not _READING_VERBS.isdisjoint(parts) and _WRITING_VERBS.isdisjoint(parts)
    has_cue = is_sure or not (only_reads or _WEAK_CUES.isdisjoint(parts))
    takes_secret = is_sure and not only_reads
    naming = Naming()
    for index in range(1, len(words)):
        naming.read(words[index - 1])
        is_login = _is_after_a_user(words, index)
        if naming.allowed > Shape.PLAIN or not (has_cue or is_login):
            continue
        label, span = _labelled(line, spans[index], words[index - 1])
        is_expected = is_login or (takes_secret and _is_the_value(label, words[index + 1 :]))
        if label not in _NAME_LABELS and _is_opaque(line[slice(*span)], is_expected=is_expected):
            yield span


def _is_the_value(label: str, rest: list[str]) -> bool:
    """True for what follows an option such as `--value`, or else for the last operand that is no word."""
    if label:
        return label in _VALUE_LABELS or kind_of_name(label) is not None
    if any(word.startswith(("--from-", "--value")) for word in rest):  # so this is the secret's name
        return False
    operands = takewhile(lambda word: not word.startswith(("-", "|")), rest)
    return all(word.rstrip(".,!").isalpha() for word in operands)


def _has_syntax(words: list[str]) -> bool:
    """True if there is an option, a script or a subcommand such as `set` among the words."""
    has_option = any(word.startswith("-") and word.lstrip("-")[:1].isalpha() for word in words)
    has_script = any(word.startswith("./") for word in words)
    return has_option or has_script or not _WRITING_VERBS.isdisjoint(words[2:])


def _parts_of(word: str) -> list[str]:
    """Return the words of a subcommand or a script's name. An option or a folder says less of the command."""
    if word.startswith("-") or "://" in word or " " in word:
        return []
    name = word.rpartition("/")[2] if word.startswith((".", "/")) else word.partition("/")[0]
    return compiled("[a-z]+").findall(name.lower())


def _is_after_a_user(words: list[str], index: int) -> bool:
    """True for the word after a server's address and a user's name, or after an account's name."""
    earlier, previous = ["", "", *words[:index]][-2:]
    if "://" in earlier and "=" not in earlier:
        return previous.isalnum() and not words[index].startswith("-")
    return index > 2 and is_account(previous) and not earlier.startswith("-")


def _labelled(line: str, span: Span, previous: str) -> tuple[str, Span]:
    """Return the last word of the option that an argument is given for, and its span less any `name=`."""
    start, end = trimmed(line, *span)
    label = previous if previous.startswith("-") and "=" not in previous else ""
    if name := compiled(r"(?:[\w.-]++ = (?!=|$))++").match(line, start, end):
        is_label = name[0].startswith("-") or name[0].rstrip("=").lower() in _NAME_LABELS
        label = name[0] if is_label else label
        start, end = trimmed(line, name.end(), end)
    return ["", *words_of(label)][-1], (start, end)


def _is_opaque(value: str, *, is_expected: bool) -> bool:
    """True if it is spelled as only a password or a key is. Where one is expected, a hash or `hunter2` is."""
    if len(value) < _SHORTEST_SECRET or value.startswith("-") or " " in value or not value.isascii():
        return False
    if not is_literal(value) or is_jargon(value) or compiled(_PATH_OR_ADDRESS).fullmatch(value):
        return False
    if value.isalpha() or (not is_expected and is_hex(value)):
        return False
    if not set(value).isdisjoint(":()[]{}<>,\"'"):  # code, or a tagged image
        return is_expected and is_jumble(value)
    if is_expected:
        return shape_of(value) > Shape.PLAIN
    return shape_of(value) >= Shape.FILE and not compiled(r"[A-Za-z][a-z]+ [-_]? [0-9]{1,2}").fullmatch(value)
