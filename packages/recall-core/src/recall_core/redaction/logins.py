"""Secrets in sentences that never say "password": "log in as admin / X", "unlock it with X"."""

from collections.abc import Iterator

from recall_core.redaction.pairs import LOGIN_HINTS
from recall_core.redaction.scanner import Rule, Span, apply_rules, compiled, mentions
from recall_core.redaction.values import looks_like

_SECRET = r"""(?P<secret>[^\s"'`]++)"""
_USER_THEN_PASSWORD = rf"""(?i)
    \b (?: (?:log|sign) (?:g?ing|g?ed)? [\ -]? (?:in|on)(?:to)? | authenticate | cred(?:ential)?s | account )
    (?:\ [\w'-]{{1,30}}+){{0,5}}? (?:\ (?:as|with|using|is|are)|:) \ (?:user\ )?
    ["'`]? [\w.@+-]{{1,60}}+ ["'`]? (?: \ ?/\ ? | : | ,?\ (?:with|and|using)\ ) ["'`]? {_SECRET}
"""
_CODE_NAMES = ("recovery code", "backup code", "access code", "unlock code", "door code", "2fa code", "otp")
_ACCESS_CUES = (
    *LOGIN_HINTS,
    *("pass", "unlock", "crypt", "protect", "sudo", "prompt", "asks", "admin", "root", "user", "ssh", "vpn"),
    *("wifi", "wi-fi", "securestring", "keychain", "keystore", " / "),
)
_CUE_REACH = 80
# What a complexity policy produces: letters, digits and a symbol, as in "Summer24!" or "S3cr@t".
_POLICY_SYMBOLS = "!@#$%*"
_POLICY_PASSWORD = r"""
    (?<![^\s"'`(]) (?=[\w!@\#$%^&*]{8,40}+ (?:$|[\s"'`)]|[.,;](?!\S)))
    (?: [A-Za-z]{4,}+ [0-9]++ [!@\#$%*]++ | [A-Z][a-z]++ [!$%*] [0-9]++
      | (?=\S*?[a-z]) [A-Z][A-Za-z]*+ [0-9!@\#$%^&*]++ [A-Za-z] (?=\S*?[0-9!@\#$%*]) [\w!@\#$%^&*]++ )
    (?![\w!@\#$%^&*])
"""


def _is_password(value: str) -> bool:
    return looks_like("password", value)


def _is_one_time_code(value: str) -> bool:
    return looks_like("pin", value.replace("-", "")) or _is_password(value)


_RULES: tuple[Rule, ...] = (
    (LOGIN_HINTS, _USER_THEN_PASSWORD, _is_password),
    (
        ("unlock", "decrypt"),
        rf"(?i) \b(?:unlock|decrypt)s? (?:\ [\w.-]{{1,30}}+){{0,4}}? \ (?:with|using) \ [\"'`]?{_SECRET}",
        _is_one_time_code,
    ),
    (
        _CODE_NAMES,
        rf"(?i) (?:{'|'.join(_CODE_NAMES).replace(' ', '[ ]')}) (?:\ \w++){{0,3}}? (?:\ is|:) \ {_SECRET}",
        _is_one_time_code,
    ),
)


def find(text: str, lowered: str) -> Iterator[Span]:
    # Every secret found here has a digit or a symbol, which most sentences about logging in lack.
    if not mentions(text, "0123456789" + _POLICY_SYMBOLS):
        return
    yield from apply_rules(_RULES, text, lowered)
    if mentions(text, _POLICY_SYMBOLS) and mentions(lowered, _ACCESS_CUES):
        for match in compiled(_POLICY_PASSWORD).finditer(text):
            before = text[max(0, match.start() - _CUE_REACH) : match.start()].lower()
            has_symbol = mentions(match[0], _POLICY_SYMBOLS)
            if has_symbol and mentions(before, _ACCESS_CUES) and _is_password(match[0]):
                yield match.span()
