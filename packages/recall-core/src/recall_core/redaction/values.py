"""Judge whether a value, given as some kind of credential, looks like one."""

from functools import lru_cache

from recall_core.base.text import vocabulary
from recall_core.redaction.names import Kind
from recall_core.redaction.randomness import looks_random
from recall_core.redaction.scanner import compiled, mentions
from recall_core.redaction.stand_ins import is_code, is_literal, is_ordinary_word

# Terms that mix letters and digits as passwords do, and that come up when people talk about them.
_TERM_STEMS = vocabulary("""
    argon pbkdf sha md aes rsa ed hs rs es base utf oauth tls ssl ipv rfc iso wpa fido pkcs chacha int uint
    float python node x ec auth k s log bip uuid uuidv sqlite aarch
""")
_JARGON = r"""(?ix)
    (?: (?:STEMS) [-\#]?[0-9]{1,5} [a-z]{0,2}
      | 1password | [a-z]+(?:-[a-z]+)*-sha-?[0-9]+ ) (?:[-/][a-z0-9]+)*
    | v?[0-9]+ (?:[.:/-][0-9]+)+ (?:[-+.][\w.]+)?                          # versions, dates, ports
    | v[0-9]+ (?:(?:alpha|beta)[0-9]*)?
    | [0-9][0-9,]{0,5} \+? (?:-[a-z-]+|[a-z]{1,3}|chars?|bytes?|bits?|days?|hours?|mins?|%)?  # quantities
    | (?-i:[A-Z]{2,8}) -[0-9]{1,5} | \#[0-9]+                              # tickets
    | [\w.+-]+ @ [\w-]+ (?:\.[a-z]{2,})+ | [a-z0-9-]+ (?:\.[a-z][a-z0-9-]+)+ (?::[0-9]+)?  # addresses
""".replace("STEMS", "|".join(sorted(_TERM_STEMS)))
_PASSWORD_SYMBOLS = "!@#$%^&*+?~"
_LONGEST_PASSWORD = 128


# Several detectors ask about the same value, and logs repeat themselves.
@lru_cache(maxsize=256)
def looks_like(kind: Kind, value: str) -> bool:
    """True if the value's own spelling marks it as this kind of credential. No plain word passes."""
    if kind == "pin":
        return value.isdigit() and 4 <= len(value) <= 12
    if kind == "key":
        return looks_random(value, 20) and is_literal(value)
    if len(value) < (8 if kind == "token" else 5) or " " in value:
        return False
    if looks_random(value, 20):
        return is_literal(value)
    return _looks_chosen(value) and is_literal(value) and not (kind == "token" and _is_slug(value))


@lru_cache(maxsize=256)
def could_be_password(value: str) -> bool:
    """True unless the value is an ordinary word or a stand-in.

    This is the test for a position that always holds a password, such as after `sshpass -p`.
    """
    return not is_ordinary_word(value) and is_literal(value)


def is_jargon(value: str) -> bool:
    """True for a technical term, version, quantity, ticket or address, such as `sha256` or `v1.2`."""
    return bool(compiled(_JARGON).fullmatch(value[:_LONGEST_PASSWORD]))


def is_term(value: str) -> bool:
    """True for a technical term that ends in a number, such as `python3`. Cheaper than `is_jargon`."""
    stem = value.rstrip("0123456789")
    return stem.lower() in _TERM_STEMS and len(value) - len(stem) <= 5


def _looks_chosen(value: str) -> bool:
    """True if the value looks like a password that a person made up: letters with digits or symbols."""
    if len(value) > _LONGEST_PASSWORD or not any(map(str.isalpha, value)):
        return False
    has_extras = any(map(str.isdigit, value)) or mentions(value.strip("!?*"), _PASSWORD_SYMBOLS)
    return (has_extras or looks_random(value, 10)) and not is_jargon(value) and not is_code(value)


def _is_slug(value: str) -> bool:
    """True if the value is a name such as `prod-signing-v2`."""
    return bool(compiled(r"[a-z]+ (?:[-_:/.] (?:[a-z]+[0-9]?|[0-9]{1,4}))+").fullmatch(value))
