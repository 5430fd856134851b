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
    """Without what no file's name can hold, on which every call to the system would raise."""
    path, encoding = text.replace("\0", ""), sys.getfilesystemencoding()
    try:
        path.encode(encoding, sys.getfilesystemencodeerrors())
    except UnicodeEncodeError:
        return path.encode(encoding, "replace").decode(encoding)
    return path


def visible(text: str) -> str:
    """Drop characters that could drive a terminal or hide words from a reader."""
    return text if text.isprintable() else re.sub(INVISIBLE, "", text)


def one_line(text: str) -> str:
    return visible(" ".join(text.split()))


def shorten(text: str, length: int) -> str:
    line = one_line(text)
    return line if len(line) <= length else line[: length - 1] + "…"


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def checksum(text: str) -> str:
    """A short name for a text. Not a secure hash: hashlib takes too long to import for a hook."""
    data = text.encode("utf-8", "surrogatepass")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def encoding_of(data: bytes) -> str:
    """The codec that reads `data` and writes it back unchanged, with any byte order mark as U+FEFF."""
    if data.startswith(codecs.BOM_UTF16_LE) or (data[1:2] == b"\0" and data[:1] != b"\0"):
        return "utf-16-le"
    if data.startswith(codecs.BOM_UTF16_BE) or (data[:1] == b"\0" and data[1:2] != b"\0"):
        return "utf-16-be"
    return "utf-8"


def decode(data: bytes, errors: str = "strict") -> str:
    """Read a file's bytes however an editor saved them. Raises `UnicodeDecodeError`."""
    return data.decode(encoding_of(data), errors).removeprefix("\ufeff")


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())
