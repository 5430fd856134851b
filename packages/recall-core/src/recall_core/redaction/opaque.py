"""Random-looking tokens of no known vendor, told apart from hashes, ids and public keys by their context."""

import re
from collections.abc import Iterator

from recall_core.base.text import vocabulary
from recall_core.redaction.names import words_of
from recall_core.redaction.randomness import GIT_SHA_LENGTH, is_hex, looks_random, word_share
from recall_core.redaction.scanner import Span, compiled
from recall_core.redaction.stand_ins import is_placeholder

_SHORTEST = 20
_SHORTEST_WITHOUT_CONTEXT = 24
_CONTEXT_LENGTH = 60
_CONTEXT_WORDS = 6

# Public blocks and URLs are matched only to step over them. Other detectors know their secret parts.
_CANDIDATE = r"""(?a)
      -----BEGIN\ [A-Z\ ]{0,20} (?:PUBLIC|CERTIFICATE|SIGNATURE) [A-Z\ ]{0,20}+ ----- [^-]*+
    | (?:://|;base64,) [^\s"'`<>]*+
    | (?<![\w+/-]) (?P<token>[\w+/-]{20,}+ (?:={1,2}(?![\w=]))?)
"""
_PUBLIC_PREFIXES = (
    *("sha1-", "sha256-", "sha384-", "sha512-", "AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj", "MIIBIjAN", "MFkwEw"),
    *("iVBOR", "R0lGOD", "/9j/", "JVBER", "Qm", "age1", "pk_", "pk-", "phc_", "chatcmpl-", "nonce-", "6L"),
)
_SECRET_LABELS = vocabulary("ak api apikey auth key live pat priv sec secret sk tok token")
_ID_LABELS = vocabulary("""
    acct asst batch call ch cs cus dpl evt file id in job msg org pi plan pm price prj prod proj req resp run
    seti si srvtoolu sub team thread toolu trace txn user usr
""")
_SECRET_CUES = vocabulary("""
    apikey auth authenticate authenticates authenticating authorize bearer credential credentials creds
    password secret token unlock
""")
HARMLESS_CUES = vocabulary("""
    address artifact asset base branch bucket build bundle cache channel checksum chunk cid client commit
    container continuation correlation cursor customer dashboard deployment digest directory doc document
    encoded etag event file fingerprint fixture folder form hash id idempotency identifier ids image integrity
    invoice job md migration nonce object order page pagination playlist pod project pub pubkey public
    publishable recipient record release request revert revision row sha sheet signature slug snapshot
    spreadsheet sum tag tenant thumbprint trace transaction uid user uuid version video wallet workspace
""")


def find(text: str, lowered: str) -> Iterator[Span]:
    if max(map(len, text.split()), default=0) >= _SHORTEST:
        for match in compiled(_CANDIDATE).finditer(text):
            if match["token"] and _is_secret(match):
                yield match.span()


def _is_secret(match: re.Match[str]) -> bool:
    """True if the candidate looks random, and neither its prefix nor its context shows it to be public."""
    token, text = match["token"], match.string
    if token.startswith(_PUBLIC_PREFIXES) or _is_path(token):
        return False
    labels, body = _split_labels(token)
    if not looks_random(body, 16) or is_placeholder(token):
        return False
    if len(body) >= _SHORTEST and not _SECRET_LABELS.isdisjoint(labels) and "cache" not in labels:
        return True
    before = text[max(0, match.start() - _CONTEXT_LENGTH) : match.start()]
    if (labels and labels[0] in _ID_LABELS) or before.endswith(("h1:", "@")):
        return False
    if compiled(r"\.[a-z]{1,5}\b").match(text, match.end()):  # a file name
        return False
    return _is_secret_in_context(body, words_of(before.encode("ascii", "replace").decode())[-_CONTEXT_WORDS:])


def _is_secret_in_context(body: str, context: list[str]) -> bool:
    """Decide from the words before a random-looking token whether it is a secret."""
    # A harmless cue must be close: "deploy the image with X" says nothing about X.
    if not HARMLESS_CUES.isdisjoint(_describing_words(context)):
        return False
    has_secret_cue = not _SECRET_CUES.isdisjoint(context)
    if is_hex(body) or body.islower() or body.isupper():
        # Digests, UUIDs and most ids are in one case, so these need a sentence that uses them as a secret.
        is_used = has_secret_cue and context[-1] in ("with", "using", "use")
        return is_used and len(body) >= _SHORTEST and not (is_hex(body) and len(body) == GIT_SHA_LENGTH)
    return has_secret_cue or (len(body) >= _SHORTEST_WITHOUT_CONTEXT and word_share(body) < 0.5)


def _describing_words(context: list[str]) -> list[str]:
    """Return the words that say what the token is: those just before it, or the subject of "... is"."""
    if context and context[-1] in ("is", "be", "was", "match", "matches", "equal", "equals"):
        return context
    if context and context[-1] in ("with", "using", "use", "pass", "send"):
        return []
    return context[-2:]


def _split_labels(token: str) -> tuple[list[str], str]:
    """Split `acme_live_<random>` into its leading words and the rest."""
    prefix = compiled(r"(?:(?:[a-z]{2,12}|[A-Z]{2,12}|v[0-9])[_-]){0,4}").match(token)
    length = prefix.end() if prefix else 0
    return words_of(token[:length]), token[length:]


def _is_path(token: str) -> bool:
    """True if a whole word stands between the token's slashes, which hardly ever happens in base64."""
    return "/" in token and any(
        len(part) >= 3 and part.isalpha() and part.islower() and word_share(part) == 1
        for part in token.split("/", 20)
    )
