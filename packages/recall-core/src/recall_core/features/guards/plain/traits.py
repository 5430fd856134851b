"""What a text can be told to have or to lack: quoted words, emoji, attribution, a shape, a length."""

from __future__ import annotations

import re
from collections.abc import Callable

from recall_core.base.records import Record
from recall_core.base.regexes import ANY_TYPE, SHAPES
from recall_core.features.guards.plain.reading import match_start, unquoted
from recall_core.features.guards.plain.surfaces import EVERYWHERE, MESSAGES

CONVENTIONAL = "<conventional-commit>"
#: The names of the cases, each of which is a shape.
CASE = r"`?(?:lower(?:case)?[- ])?(?P<case>kebab|snake|camel|pascal)[-_ ]?cased?`?"
TRAILER = r"(?:co[- ]?authored|signed[- ]off|reviewed|generated|assisted)[- ]by"

#: A quick test: the words for every trait have one of these in them.
CUE = re.compile(
    r"[`/\[\d]|wip|moji|dash|author|attrib|sign|credit|brand|footer|watermark|mention|referenc|conventional"
    r"|semantic|ticket|issue|jira|period|full stop|dot|line|case|capital"
)

_AGENT = r"(?:claude|anthropic|copilot|codex|openai|chatgpt|cursor|gemini|kiro)"
_AI = rf"(?:ai|llm|agent|assistant|bot|yourself|{_AGENT}(?: code)?)"
_AI_AUTHOR = rf"co-authored-by:.*\b(?:{_AGENT}|ai|bot)\b"
_AI_FOOTER = rf"\b(?:generated|written|created|made|assisted)[ -](?:with|by):? (?:an? )?\[?(?:{_AGENT}|ai)\b"
_CREDITED = ("commit", "pr_body")
_TICKET = r"(?:\b[A-Za-z][A-Za-z0-9]+-\d+|#\d+)"
_SCOPE = r"(?:\([^()\n]*\))?!?:"
_COUNT = r"(?P<count>[1-9]\d\d?)[- ]?(?:char(?:acter)?s?|columns?|cols)(?: long)?"
_PLACEHOLDER = r"<[^<>]+>|\{[^{}]+\}"


class Trait(Record):
    """Something that a rule forbids in a text, or requires of it."""

    #: A text has it if any one of these matches.
    regexes: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    #: It is about a title or a name, so that of a commit it is about the subject.
    is_shape: bool = False
    #: A rule may ask for it. Otherwise it can only be forbidden.
    may_be_required: bool = False
    #: The words name its absence, as "under 72 characters" does.
    is_limit: bool = False
    #: The parts that it makes sense for.
    fits: tuple[str, ...] = MESSAGES
    #: The parts that are meant if the rule names none.
    implies: tuple[str, ...] = ()
    #: The rule's own words for it, if it quotes them.
    quotation: str = ""


def case_shape(name: str) -> str:
    """Return the shape for "kebab", "snake", "camel" or "pascal"."""
    return next(shape for shape in SHAPES if shape.lower().startswith(f"<{name.lower()}"))


def _longer_than(found: re.Match[str], *, is_limit: bool) -> Trait:
    return Trait(regexes=(rf"\A.{{{int(found['count']) + 1}}}",), is_shape=True, is_limit=is_limit)


def _mention(found: re.Match[str]) -> Trait:
    """Return the trait of naming an agent. Its name in a path, as in CLAUDE.md, does not count."""
    names = "|".join(re.findall(_AGENT, found[0].lower())) or _AGENT
    return Trait(regexes=(rf"(?:^|[^\w./-])(?:{names})(?:[^\w./-]|\.\s|\.?$)", _AI_AUTHOR, _AI_FOOTER))


_ANY_TEXT = (*EVERYWHERE, *MESSAGES)
_TRAITS: dict[str, Trait | Callable[[re.Match[str]], Trait]] = {
    r"(?:emoji|gitmoji)s?": Trait(regexes=("<emoji>",), fits=_ANY_TEXT, implies=EVERYWHERE),
    r"em[- ]?dash(?:es)?": Trait(regexes=("—",), fits=_ANY_TEXT, implies=EVERYWHERE),
    r"en[- ]?dash(?:es)?": Trait(regexes=("–",), fits=_ANY_TEXT, implies=EVERYWHERE),
    rf"{_AI} as (?:an? |the )?co-?author|{_AI} co-?author(?:s|ship)?": Trait(
        regexes=(_AI_AUTHOR,), implies=_CREDITED
    ),
    rf"{_AI}(?:(?:/| or ){_AI})*[- ](?:attribution|signature|credit|branding|footer|watermark)s?"
    r"|attribution(?= (?:line|footer|trailer)| (?:in|to) (?:git )?commit)": Trait(
        regexes=(_AI_AUTHOR, _AI_FOOTER), implies=_CREDITED
    ),
    rf"(?:mention(?:s of|ing)?|references? to|reference|credit) {_AI}(?:(?:/| or ){_AI})*": _mention,
    r"`?co[- ]?author(?:s|ship|ed[- ]by:?)?`?": Trait(patterns=("Co-Authored-By",), implies=_CREDITED),
    r"`?signed[- ]off[- ]by:?`?": Trait(
        patterns=("Signed-off-by",), may_be_required=True, implies=("commit",)
    ),
    r"`?(?:conventional|semantic)[- \ue000]commits?`?(?: messages?)?(?: prefix(?:es)?)?": Trait(
        regexes=(CONVENTIONAL,),
        is_shape=True,
        may_be_required=True,
        fits=("subject", "pr_title"),
        implies=("subject",),
    ),
    r"(?:(?:jira|linear|github) )?(?:(?:ticket|issue) (?:number|id|key|ref|reference)s?|ticket)"
    r"|jira (?:issue|key|id)": Trait(regexes=(_TICKET,), may_be_required=True),
    r"(?:trailing|final|ending) (?:period|full stop|dot)s?|(?:period|full stop|dot)s? at the end": Trait(
        regexes=(r"\.\z",), is_shape=True
    ),
    r"(?:one|single)[- ]liners?|(?:one|single)[- ]line": Trait(
        regexes=(r"\n\s*\S",), is_limit=True, fits=("commit",)
    ),
    r"multi-?line": Trait(regexes=(r"\n\s*\S",), fits=("commit",)),
    rf"(?:under|below|within|at most|max(?:imum)?(?: length)?(?: of| is)?|up to|(?:less|fewer|shorter) than"
    rf"|limit(?:ed)? to|to|<=?|≤) ?{_COUNT}(?: or (?:less|fewer)| max)?": lambda found: _longer_than(
        found, is_limit=True
    ),
    rf"{_COUNT} (?:or (?:less|fewer)|max(?:imum)?|at most|limit)": lambda found: _longer_than(
        found, is_limit=True
    ),
    rf"(?:over|exceeds?|(?:longer|more) than|past|beyond) {_COUNT}": lambda found: _longer_than(
        found, is_limit=False
    ),
    CASE: lambda found: Trait(regexes=(case_shape(found["case"]),), may_be_required=True, fits=("branch",)),
}
# These mean something only after "start with" or "end with".
_AT_AN_END = {
    ("end", r"period|full stop|dot"): Trait(regexes=(r"\.",), is_shape=True),
    ("start", r"(?:capital|upper-?case)(?: letter)?"): Trait(
        regexes=(rf"(?:\w+{_SCOPE} )?(?-i:[a-z]+) ",), is_shape=True, is_limit=True
    ),
    ("start", r"lower-?case(?: letter)?"): Trait(
        regexes=(rf"(?:\w+{_SCOPE} )?(?-i:[A-Z][a-z]+) ",), is_shape=True, is_limit=True
    ),
}


def trait_at(text: str, position: str) -> tuple[Trait, str] | None:
    """Read the trait that the text starts with. `position` is "start", "end" or empty."""
    for pattern, trait in _TRAITS.items():
        if found := match_start(pattern, text):
            return trait if isinstance(trait, Trait) else trait(found.match), found.rest
    for (end, pattern), trait in _AT_AN_END.items():
        if end == position and (found := match_start(pattern, text)):
            return trait, found.rest
    # Without quotation marks, only a prefix such as `fix/` is surely the text itself.
    if found := match_start(r"`[^`]*\w[^`]*`|[\w-]+/\S*|\[[\w-]+\]|(?-i:WIP)", text):
        words = unquoted(found.match[0].strip())
        is_credit = re.search(rf"{TRAILER}|generated with", words, re.I)
        implies = _CREDITED if is_credit else ()
        return Trait(quotation=words, may_be_required=True, fits=_ANY_TEXT, implies=implies), found.rest
    return None


def placed(trait: Trait, part: str, position: str, *, is_required: bool) -> Trait:
    """Return the trait with the expressions that find it in one part, at a position if the rule gives one.

    The position may also be "heading".
    """
    if trait.quotation:
        return _quoted(trait, part, position, is_required=is_required)
    if trait.regexes == (_TICKET,) and part == "branch":  # its ticket may follow a type, and be a bare number
        return trait.replace(regexes=(r"\d" if is_required else r"[A-Za-z]{2,}-\d{2,}",))
    if not position or len(trait.regexes) != 1 or trait.regexes[0] in (CONVENTIONAL, r"\.\z"):
        return trait
    regex = SHAPES[trait.regexes[0]].regex if trait.regexes[0] in SHAPES else trait.regexes[0]
    if regex == _TICKET:
        regex = rf"[\[(]?{regex}[\])]?"
    return trait.replace(regexes=(_at(position, regex),))


def _quoted(trait: Trait, part: str, position: str, *, is_required: bool) -> Trait:
    """Return the trait with the patterns or the expression that find its quoted words."""
    words = re.sub(r" ?(?:\.\.\.|…)$|(?<=\w)[.,!]$(?<!fixup!)(?<!squash!)", "", trait.quotation)
    if part == "branch" and "/" in words:
        # What follows the slash is a sample, as in `fix/short-name`.
        prefix = words.partition("/")[0]
        is_sample = re.fullmatch(r"type|category|prefix|(?:your-?|user-?)?name|user|initials", prefix)
        regex = _at("start", f"{'.+' if is_sample else _template(prefix)}/")
    elif re.fullmatch(r"[a-z]+:", words) and part in MESSAGES:
        regex = _at("start", words[:-1] + _SCOPE)
    elif re.fullmatch(r"<?type>?[\[(]+.*scope.*: .*", words):
        regex = ANY_TYPE
    elif position or is_required or re.search(_PLACEHOLDER, words):
        regex = _at(position, _template(words) + (r"\b" if words[-1].isalpha() else ""))
    else:
        # An agent that is told to avoid "production ready" also writes "production-ready".
        spaced = words.replace("*", r"\*")
        spaced = re.sub(r"(?i)(?<=generated with) ", " *", spaced)  # the name after it is a link
        hyphenated = [spaced.replace(" ", "-")] if re.fullmatch(r"\w+ \w+", words) else []
        return trait.replace(patterns=(spaced, *hyphenated))
    return trait.replace(regexes=(regex,))


def _template(words: str) -> str:
    """Return an expression for quoted words, in which `<name>` and a ticket such as ABC-123 are samples."""
    pieces = re.split(rf"({_PLACEHOLDER}|\*|\b[A-Z]{{2,}}-(?:\d+|[XN#]+)|(?<=#)(?:\d+|[XN]+)\b)", words)
    return "".join(
        re.sub(r"[\\.+?()\[\]{}|^$]", r"\\\g<0>", piece)
        if at % 2 == 0
        else (_TICKET if piece[0].isupper() and "-" in piece else ".+")
        for at, piece in enumerate(pieces)
    )


def _at(position: str, regex: str) -> str:
    forms = {"start": r"\A{}", "end": r"{}\W*\z", "heading": r"^[#* ]*{}[* ]*(?::|$)", "": "{}"}
    return forms[position].format(regex)
