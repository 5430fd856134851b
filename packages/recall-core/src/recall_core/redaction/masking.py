"""Masking a recorded tool call: a word is kept only if its shape, in its place, shows that it is harmless.

`redact` looks for credentials and keeps the rest, since a memory needs all of its words. A recorded call
serves only backtests and fixes, so here the doubt goes the other way.
"""

from collections.abc import Iterator, Set
from functools import lru_cache

from recall_core.redaction import argument_lists, operands
from recall_core.redaction.naming import Naming
from recall_core.redaction.scanner import PLACEHOLDER, Span, compiled, replace_spans
from recall_core.redaction.shapes import Shape, is_jumble, shape_of
from recall_core.redaction.text import redact

# The syntax of shells and of code lies between words, so masking leaves it whole. Escapes are stepped over.
_WORD = r"""\x1b\[[0-9;?]*[A-Za-z] | \\[nrt] | (?P<word> [^\s"'`()\[\]{}<>,;|&=\\:?\x1b]++ ) | [\n;|&]"""
_QUOTED_WORD = r"""(?<!\w) (["']) (?P<word> [^\s"']{8,64}+ ) \1"""
_URL = r"""
    (?: (?<!file) :// [^\s/"']*+
      | (?<![\w./-]) (?: localhost | [\w.-]++ (?<=\.com|\.net|\.org|\.dev) ) (?::[0-9]++)? )
    (?P<rest> / [^\s"'`<>|;)]*+ )
"""
# The shape that a segment of a URL may have, by the segment before it. After any other it must be plain.
_IN_A_URL_AFTER = {"commit": Shape.REVISION, "commits": Shape.REVISION}
_SHORTEST_ECHO = 4


# A hook asks about one command several times.
@lru_cache(maxsize=2)
def mask_command(command: str) -> str:
    """Return a shell line with `[redacted]` for each credential and each opaque argument."""
    command = redact(command)
    return replace_spans(command, _spans_in_command(command))


def mask_text(text: str, *, keeps_names: bool = False) -> str:
    """Mask a file's text or a sentence. With `keeps_names`, words such as `jinja2` and `3f2a9bc` are kept."""
    text = redact(text)
    return replace_spans(text, _spans_in_text(text, Shape.REVISION if keeps_names else Shape.PLAIN))


def mask_output(output: str, command: str) -> str:
    """Mask what a command printed. A word that it repeats from the command is treated as it was there."""
    kept = _words(mask_command(command))
    hidden = {word for word in _words(command) - kept if len(word) >= _SHORTEST_ECHO}
    output = redact(output)
    spans = [span for span in _spans_in_text(output, Shape.PLAIN) if output[slice(*span)] not in kept]
    if hidden:
        echoes = (word for word in compiled(_WORD).finditer(output) if word[0].rstrip(".") in hidden)
        spans += [word.span() for word in echoes if not operands.is_common(word[0])]
    return replace_spans(output, spans)


def _words(text: str) -> set[str]:
    return set(compiled(_WORD).findall(text))


def _spans_in_command(command: str) -> list[Span]:
    opaque = _opaque_words(command, Shape.PLAIN, operands.program_starts(command))
    return [*opaque, *operands.passwords(command), *_jumbles(command)]


def _spans_in_text(text: str, allowed: Shape) -> list[Span]:
    listed = argument_lists.find_with(operands.passwords, text)
    return [*listed, *_opaque_words(text, allowed, frozenset()), *_jumbles(text)]


def _opaque_words(text: str, usually_allowed: Shape, programs: Set[int]) -> Iterator[Span]:
    """Yield each word, or segment of a path, whose shape is not allowed in its place."""
    naming = Naming(is_command=bool(programs))
    in_urls = _places_in_urls(text)
    for match in compiled(_WORD).finditer(text):
        word, (start, end) = match["word"], match.span()
        if not word:
            if match[0] in "\n;|&":  # a new command starts
                naming = Naming(is_command=bool(programs))
            continue
        if "/" not in word and shape_of(word) == Shape.PLAIN:  # Most words are, and any place allows that.
            naming.read(word, opens_quote=text.endswith(("'", '"'), 0, start))
            continue
        is_named = start in programs or word.startswith(("--", "+", "$")) or text.startswith(("=", "("), end)
        is_value = text.endswith("=", 0, start)
        by_place = Shape.NAME if is_named else Shape.PLAIN if is_value else naming.allowed
        here = max(usually_allowed, by_place, _allowed_by_form(word))
        naming.read(word, opens_quote=text.endswith(("'", '"'), 0, start))
        previous = ""
        for segment in word.split("/"):
            allowed = here if start not in in_urls else _IN_A_URL_AFTER.get(previous, Shape.PLAIN)
            if shape_of(segment) > allowed and not _is_short_options(segment):
                yield _without_option(segment.rstrip("."), start)
            start += len(segment) + 1
            previous = segment


def _places_in_urls(text: str) -> set[int]:
    """Return the offsets that lie after a URL's host. Many services put their key there."""
    urls = compiled(_URL).finditer(text) if "/" in text else ()
    return {place for url in urls for place in range(*url.span("rest"))}


def _allowed_by_form(word: str) -> Shape:
    """Return the shape that the segments of a path, or a URL's host, may have."""
    if word.startswith("//"):
        return Shape.NAME
    stem, _, ending = word.rpartition(".")
    is_file = bool(stem) and ending.isalpha() and ending.islower() and len(ending) <= 5
    if is_file or word.startswith(("/", "./", "../", "~/")):
        return Shape.FILE
    return Shape.NAME if "/" in word else Shape.PLAIN


def _is_short_options(word: str) -> bool:
    """True for a cluster such as `-fsSLo`."""
    return word.startswith("-") and word[1:].isalpha() and len(word) <= 7


def _without_option(word: str, start: int) -> Span:
    """Return the word's span, less the option in `-pVALUE`."""
    has_option = word.startswith("-") and word[1:2].isalpha()
    return start + 2 if has_option else start, start + len(word)


def _jumbles(text: str) -> Iterator[Span]:
    """Yield each generated password in quotes, whose symbols split it into words too short to judge."""
    if "'" not in text and '"' not in text:
        return
    for match in compiled(_QUOTED_WORD).finditer(text):
        if is_jumble(match["word"].replace(PLACEHOLDER, "")):
            yield match.span("word")
