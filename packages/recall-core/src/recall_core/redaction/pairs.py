"""A user's name and a password, side by side: "qa@example.com / X", "admin:X", "user qa and password X"."""

import re
from collections.abc import Iterator

from recall_core.base.text import vocabulary
from recall_core.redaction.scanner import Span, compiled, mentions, trimmed
from recall_core.redaction.stand_ins import is_description
from recall_core.redaction.values import could_be_password, is_jargon, looks_like

LOGIN_HINTS = (
    *("log in", "login", "log on", "logon", "logging in", "logged in", "sign in", "signing in", "signed in"),
    *("sign-in", "authenticate", "creds", "credentials", "account", "u/p", "user/pass"),
)
_LABELS = (*LOGIN_HINTS, "user", "pass")
_ACCOUNTS = vocabulary("admin administrator root superuser guest demo qa tester testuser")
# After "login", these are parts of a program and not names of users.
_PARTS = vocabulary("button code dialog endpoint flow form handler link modal page route screen test view")
_MARKS = ("/", "|", ":")
_CUE_REACH = 40

# Two words and what joins them. A lookahead, since the second word may be the first of the next pair.
_PAIR = r"""
    (?<![^\s"'`(*=]) (?= (?P<user>[\w.+\\@-]{2,60}+) ["'`*]{0,2}
    (?P<joint> \ ?[/|]\ ? | :\ ? | ,\ | \ (?:[-–—]|with|and|using)\  | \ \( | \ *+\n\ *+ | \  )
    (?P<secret> "[^"\n]{1,64}+" | '[^'\n]{1,64}+' | `[^`\n]{1,64}+` | [^\s"'`]{1,128}+ ) )
"""
_LABELLED_PAIR = r"""(?i)
    \b (?:user(?:name)?|login|e-?mail|as) :?\ \S{1,60}+ \ (?:(?:and|with|/)\ )? (?:the\ )?
    (?:password|pass|pwd?) :?\ (?P<secret>[^\s"'`]++)
"""
_CLAUSE_END = r"""(?i) ["'`*)]*+
    (?: [.,;]?\ *+(?:\n|$) | [.,;]\  | \ (?:[(-]|(?:for|on|in|to|at|as|when|and|if)\ ) )
"""
# A capital, and a long number or a symbol as well.
_STRONG = r"(?=.{8}) (?=.*[A-Z]) (?=.*[a-z]) .*? (?: [0-9]{3} | [0-9].*[!@\#$%*] | [!@\#$%*].*[0-9] )"
_GENERATED = r"(?=.*[A-Z]) (?=.*[a-z]) (?=.*[0-9]) (?![$<{]|.*@[\w-]+\.[a-z]{2}) [^\s/]{10,}"


def find(text: str, lowered: str) -> Iterator[Span]:
    has_pair = mentions(text, ("/", "|", ":", ",")) and mentions(lowered, (*_LABELS, *_ACCOUNTS))
    if has_pair or "@" in text or " / " in text:
        for pair in compiled(_PAIR).finditer(text):
            may_be_login = pair["joint"].strip() in _MARKS or is_account(pair["user"])
            if not may_be_login or pair["secret"].startswith(("/", "~")):
                continue
            if _is_login(pair, span := trimmed(text, *pair.span("secret"))):
                yield span
    if mentions(lowered, (" pass", " pw")) and mentions(lowered, ("user", "login", "mail", " as ")):
        spans = (trimmed(text, *pair.span("secret")) for pair in compiled(_LABELLED_PAIR).finditer(text))
        yield from (span for span in spans if _is_unusual_word(text, span))


def is_account(word: str) -> bool:
    """True for an email address, or a name that mostly belongs to an account, such as `admin`."""
    name, _, host = word.lower().partition("@")
    if host:
        return bool(name) and name != "git" and "." in host and host.rpartition(".")[2].isalpha()
    return name.rstrip("0123456789") in _ACCOUNTS


def _is_login(pair: re.Match[str], span: Span) -> bool:
    """True if the pair is a login. A second word that is less like a password needs more cues."""
    text, user, joint = pair.string, pair["user"], pair["joint"]
    value = text[slice(*span)]
    before = text[max(0, pair.start() - _CUE_REACH) : pair.start()].lower().rpartition(". ")[2]
    after = text[span[1] : span[1] + _CUE_REACH].lower().partition(". ")[0]
    last_word = ["", *before.replace(":", " ").strip("\"'`*( ").split()][-1]
    is_labelled = mentions(last_word, _LABELS)
    has_cue = is_labelled or mentions(f"{before} {after}", LOGIN_HINTS)
    is_marked = joint.strip() in _MARKS
    # A generated password can look like code, which `looks_like` lets pass.
    if looks_like("password", value) or ("@" in user and has_cue and compiled(_GENERATED).fullmatch(value)):
        if "/" in value and value.islower():  # a path
            return False
        is_strong = bool(compiled(_STRONG).match(value))
        if is_account(user):
            return has_cue or is_marked or ("@" in user and (is_strong or joint in (" with ", ", ")))
        is_introduced = is_labelled or (has_cue and last_word in ("is", "are", "as", "use"))
        return (is_introduced and joint != ": ") or (is_strong and joint == " / " and user.islower())
    if not (has_cue and is_marked and joint != ": " and _is_unusual_word(text, span)):
        return False
    is_named = last_word in ("login", "creds", "credentials", "as") and user.lower() not in _PARTS
    return "@" in user or (joint == " / " and (is_named or is_account(user)))


def _is_unusual_word(text: str, span: Span) -> bool:
    """True for an unusual word that ends its clause. Only its place can show that it is a password."""
    value = text[slice(*span)]
    if len(value) < 4 or not value.replace("-", "").isalnum() or is_description(value):
        return False
    is_unusual = value.isdigit() or (could_be_password(value) and not is_jargon(value))
    return is_unusual and bool(compiled(_CLAUSE_END).match(text, span[1]))
