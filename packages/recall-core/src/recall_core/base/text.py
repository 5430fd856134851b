"""Making text from outside safe to store and to show."""

import codecs
import re
import sys
import zlib

# Controls, zero-width and direction marks, and tag characters. Joiners stay: Persian and emoji need them.
INVISIBLE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
)


def storable(text: str) -> str:
    """Replace what SQLite and UTF-8 cannot hold: NULs and halves of surrogate pairs."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")


def usable_path(text: str) -> str:
    """Remove the characters that no file name can hold, on which every system call would raise."""
    path, encoding = text.replace("\0", ""), sys.getfilesystemencoding()
    try:
        path.encode(encoding, sys.getfilesystemencodeerrors())
    except UnicodeEncodeError:
        return path.encode(encoding, "replace").decode(encoding)
    return path


def without_invisible(text: str) -> str:
    """Drop characters that could drive a terminal or hide words from a reader."""
    return text if text.isprintable() else re.sub(INVISIBLE, "", text)


def one_line(text: str) -> str:
    """Return the text on one line, with single spaces and no invisible characters."""
    return without_invisible(" ".join(text.split()))


def shorten(text: str, length: int) -> str:
    """Return the text on one line of at most `length` characters, ending in an ellipsis if it was cut."""
    line = one_line(text)
    return line if len(line) <= length else line[: length - 1] + "…"


def counted(count: int, singular: str, plural: str = "") -> str:
    """Return a number with its noun, as in "1 rule" or "2 rules"."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def checksum(text: str) -> str:
    """Return a short name for a text. It is not a secure hash, since hashlib is too slow for a hook."""
    data = text.encode("utf-8", "surrogatepass")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def encoding_of(data: bytes) -> str:
    """Return the codec that reads `data` and writes it back unchanged. A byte order mark becomes U+FEFF."""
    if data.startswith(codecs.BOM_UTF16_LE) or (data[1:2] == b"\0" and data[:1] != b"\0"):
        return "utf-16-le"
    if data.startswith(codecs.BOM_UTF16_BE) or (data[:1] == b"\0" and data[1:2] != b"\0"):
        return "utf-16-be"
    return "utf-8"


def decode_text(data: bytes, errors: str = "strict") -> str:
    """Decode a file's bytes, whether it was saved as UTF-8 or UTF-16. Raises `UnicodeDecodeError`."""
    return data.decode(encoding_of(data), errors).removeprefix("\ufeff")


def vocabulary(words: str) -> frozenset[str]:
    """Return the set of the words in a text."""
    return frozenset(words.split())
