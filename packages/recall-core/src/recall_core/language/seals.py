"""A text sealed with itself as the key, so that only a machine which has the text can tell what it is.

Whoever guesses the text can confirm the guess. A seal also gives away about how long the text is.
"""

from __future__ import annotations

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable
from itertools import accumulate, compress, count, islice
from operator import sub, xor
from urllib.parse import unquote

# A salt, the length of the key, the weighted sum of its bytes, and the encrypted text.
_SEAL = re.compile(r"([0-9a-f]{32})-([1-9][0-9]{0,8})-([0-9]{1,12})-((?:[0-9a-f]{2})+)")
_JSON_ESCAPES = re.compile(r"(?:\\+u[0-9a-fA-F]{4})+")
#: Sealed in front of the text, and so shows that a key is the right one.
_PROOF = bytes(16)


def sealed(text: str) -> str:
    """Return a new seal of the text. One with no letter or digit can never be opened."""
    salt, key = os.urandom(16), _letters(text) or os.urandom(16)
    total = sum(key.translate(_weights(salt)))
    return f"{salt.hex()}-{len(key)}-{total}-{_crypt(_PROOF + text.encode(), salt, key).hex()}"


def opened(seals: Iterable[str], places: Iterable[str]) -> list[str]:
    """Return the texts of the seals that one of the places holds, whatever its case, marks and escapes."""
    waiting = [found for seal in seals if (found := _SEAL.fullmatch(seal))]
    if not waiting:
        return []
    texts = []
    for place in places:
        for letters in {_letters(place), _letters(_unescaped(place))}:
            for seal in list(waiting):
                if (text := _opened_by(seal, letters)) is not None:
                    texts.append(text)
                    waiting.remove(seal)
        if not waiting:
            break
    return texts


def _opened_by(seal: re.Match[str], letters: bytes) -> str | None:
    """Try each stretch of the letters as the key. Its sum rules out nearly all of them without a hash."""
    salt, length, total, secret = bytes.fromhex(seal[1]), int(seal[2]), int(seal[3]), bytes.fromhex(seal[4])
    sums = list(accumulate(letters.translate(_weights(salt)), initial=0))
    # Iterators keep this loop out of Python: it runs once for each letter of every place.
    stretch_sums = map(sub, islice(sums, length, None), sums)
    for start in compress(count(), map(total.__eq__, stretch_sums)):
        plain = _crypt(secret, salt, letters[start : start + length])
        if plain.startswith(_PROOF):
            return plain.removeprefix(_PROOF).decode(errors="replace")
    return None


def _weights(salt: bytes) -> bytes:
    return hashlib.shake_256(salt).digest(256)


def _crypt(data: bytes, salt: bytes, key: bytes) -> bytes:
    return bytes(map(xor, data, hashlib.shake_256(salt + key).digest(len(data))))


def _letters(text: str) -> bytes:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", text).casefold()).encode()


def _unescaped(text: str) -> str:
    def characters(escapes: re.Match[str]) -> str:
        return bytes.fromhex(re.sub(r"\\+u", "", escapes[0])).decode("utf-16-be", errors="replace")

    return unquote(re.sub(r"\\[nrt]", " ", _JSON_ESCAPES.sub(characters, text)))
