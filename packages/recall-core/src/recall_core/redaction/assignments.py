"""A secret-sounding name given a literal value, in env files, JSON, YAML, TOML, headers and code."""

import re
from collections.abc import Iterator

from recall_core.redaction.names import HINTS, LONGEST_NAME, Kind, kind_of_name
from recall_core.redaction.scanner import VALUE, Span, compiled, mentions, trimmed
from recall_core.redaction.stand_ins import is_code, is_description, is_ordinary_word
from recall_core.redaction.values import could_be_password, is_jargon, looks_like

_NAME = r"(?<![\w.-]) (?P<name>[\w.-]++)"
_ASSIGNMENT = rf"""{_NAME}
    (?: [\\"'\]]{{0,3}}+ [\ \t]*+
        (?: :\ ?[&\w\[\].|]{{1,30}}+ (?:\ \|\ \w++)? \ (?==) )?  # a type annotation
        (?P<operator> := | => | \?= | ={{1,3}}+ | :(?![:/]) ) [\ \t]*+
        (?: [|>]-?\r?\n [\ \t]++ )?                              # a YAML block scalar
      | ["'],\ ?(?=["'])                                         # setenv("NAME", "value")
      | \((?=["'])                                               # setPassword("value")
      | ["']? \s++ value [:=] \ ?                                # key="NAME" value="value"
    )
    (?:[brf](?=["']))?
"""
_LONGEST_PASSPHRASE = 8


def find(text: str, lowered: str) -> Iterator[Span]:
    if not (mentions(text, ("=", ":", '",', "',", '("', "('")) and mentions(lowered, HINTS)):
        return
    position = 0
    while assignment := compiled(_ASSIGNMENT).search(text, position):
        kind = kind_of_name(assignment["name"])
        position = assignment.end() if kind else assignment.end("name")
        if kind and (value := compiled(VALUE).match(text, position)):
            start, end = trimmed(text, *value.span())
            following = text[end : end + 20]
            if _holds_secret(kind, assignment, text[start:end], following, quoted=start > position):
                yield start, end
            # A short quoted value may be a name in turn, as in key="Password" value="...". Anything else
            # is read only once, or a chain of assignments would take quadratic time.
            if start == position or end - start > LONGEST_NAME:
                position = value.end()


def is_secret_field(name: str, value: str) -> bool:
    """True if a string stored under this name is a credential."""
    kind = kind_of_name(name) if mentions(name[-LONGEST_NAME:].lower(), HINTS) else None
    return kind is not None and _is_secret_string(kind, name, value)


def _is_secret_string(kind: Kind, name: str, value: str) -> bool:
    """True if a string literal that is given to this name is a credential."""
    if looks_like(kind, value):
        return True
    if not _takes_any_text(kind, name) or not could_be_password(value):
        return False
    # Labels and messages sit under the same names: {"password": "Enter your password"}.
    words = value.split()
    if len(words) > 1:
        return len(words) <= _LONGEST_PASSPHRASE and not any(map(_is_message_word, words))
    return kind == "password" or not is_description(value)


def _is_message_word(word: str) -> bool:
    return is_description(word) or (len(word) <= 4 and is_ordinary_word(word)) or word.lower() == "required"


def _takes_any_text(kind: Kind, name: str) -> bool:
    """True if even plain words are a secret under this name, unlike a lexer's `token` or a test's `pass`."""
    lowered = name.lower()
    if kind == "password":
        return lowered not in ("pass", "clave")
    return kind == "token" and ("secret" in lowered or lowered.replace("_", "").endswith("apikey"))


def _holds_secret(kind: Kind, assignment: re.Match[str], value: str, following: str, *, quoted: bool) -> bool:
    """True if the assigned value is a credential. `following` is the text just after the value."""
    name, operator = assignment["name"], assignment["operator"]
    if name == "PASS" and operator == ":":  # a test runner's verdict
        return False
    if assignment[0].endswith(":") and assignment.string.endswith(":", 0, assignment.start()):  # in an ARN
        return False
    if operator is None:  # may be just two neighbours in a list
        return looks_like(kind, value)
    if quoted:
        return _is_secret_string(kind, name, value)
    if looks_like(kind, value):
        return True
    if not _is_secret_string(kind, name, value) or is_code(value):
        return False
    if operator == "=" and assignment[0].endswith(name + "="):
        # In the shell any word is a literal; in a call, `password=given` passes a variable.
        return name.isupper() or not (is_description(value) or following.startswith((",", ")")))
    ends_line = not following.partition("\n")[0].partition(" #")[0].strip()
    is_variable = is_description(value) or (operator != ":" and "_" in value)
    return kind == "password" and ends_line and not is_variable and (value.isdigit() or not is_jargon(value))
