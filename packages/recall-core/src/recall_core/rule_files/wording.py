"""Whether words in a rule file give a rule, and which of the words above an item belong to it."""

import re
from collections.abc import Sequence

from recall_core.language.negation import is_negative
from recall_core.language.words import spelled_out

_VERBS = (
    "always|never|do|don'?t|avoid|prefer|use|keep|run|write|add|make|ensure|follow|put|place|name|check|ask"
    "|include|update|document|commit|format|test|handle|return|validate|import|store|treat|leave|remove|read"
    "|create|define|stick|favou?r|only|no|please|remember|be|let|call|wrap|log|sign|squash|rebase|indent|pin"
    "|answer|reply|respond|explain|limit|set|prefix|install|deploy|push|edit|delete|mock|throw|raise|split"
)
_INSTRUCTION = re.compile(
    rf"(?:^\W*|[,:;] )(?:{_VERBS})(?![\w:-])(?! (?:is|are|was|has)\b)"
    r"|\b(?:must|should|shall|never|always|do not|don't|required|forbidden|not allowed|we (?:use|prefer))\b",
    re.IGNORECASE,
)
_ABOUT_THE_FILE = re.compile(r"\W*(?:(?:this|the following) (?:file|document|guide|page)|welcome)\b", re.I)
# Headings that rule out what stands under them, though they hold no negation.
_WARNING = re.compile(r"(?i)\b(?:don'?ts|anti-?patterns?|mistakes|pitfalls|bad|wrong|deprecated)\b|[❌🚫⛔]")
_DOS_AND_DONTS = re.compile(r"\b(?:do'?s?|always|good)\s*(?:and|&|/|vs\.?)\s*(?:don'?ts?|never|bad)\b", re.I)
_LIMITING = re.compile(
    r"\b(?:always|when\w*|before|after|if|unless|only|while|during|ask|in|for (?!claude|agents?|ai\b)\w+"
    r"|front.?end|back.?end|python|typescript|javascript|rust|go|java|ruby|sql|css|react|shell|bash|windows"
    r"|macos|linux|ios|android|production|staging|legacy)\b|`|\w/(?:\s|$)",
    re.I,
)
_EMPTY_LABEL = re.compile(
    r"(?:\W|\b(?:please|follow|these|the|following|here|are|some|my|our|project|general|important|key|core"
    r"|coding|team|rules?|guidelines?|conventions?|instructions?|notes?|preferences?|principles|dos?"
    r"|claude|agents|md)\b)*",
    re.I,
)
_OPENING = re.compile(r"\W*((?:you )?(?:(?:must|should) )?(?:never|always|do not|don't|not|avoid))\W*", re.I)


def is_rule(words: str) -> bool:
    return bool(_INSTRUCTION.search(words.replace("\u2019", "'"))) and not is_aside(words)


def is_aside(words: str) -> bool:
    """True for a question, or for words about the file itself."""
    return words.endswith("?") or bool(_ABOUT_THE_FILE.match(words))


def changes_meaning(title: str) -> bool:
    """True if a title makes its items bans or gives them a condition, so that they need it."""
    return _is_against(title) or bool(re.match(r"(?i)\W*(?:when|before|after|if)\b", title))


def sentences(words: str) -> list[str]:
    return re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)\s+(?=[A-Z])", words)


def in_context(item: str, headings: Sequence[str], lead_ins: Sequence[str]) -> str:
    """Put the item's lead-ins before it, and those headings without which it would mean less."""
    stands_alone = is_rule(item)
    needed = [
        heading
        for position, heading in enumerate(headings, 1)
        if _is_against(heading)
        or _LIMITING.search(heading)
        or (position == len(headings) and not stands_alone and not lead_ins)
    ]
    for label in reversed([*needed, *lead_ins]):
        item = _joined(label.replace("\u2019", "'").rstrip(":.\uff1a "), item)
    return item


def _is_against(heading: str) -> bool:
    return is_negative(heading) or bool(_WARNING.search(heading.replace("\u2019", "'")))


def _starts_with_ban(item: str) -> bool:
    opening = spelled_out(item).lower().split()[:2]
    return is_negative(" ".join(opening if opening[:1] == ["do"] else opening[:1]))


def _joined(label: str, item: str) -> str:
    if _EMPTY_LABEL.fullmatch(label) and not _is_against(label):
        return item
    # Saying it twice would read as a double negative.
    is_bare_ban = _is_against(label) and not _LIMITING.search(label)
    if _DOS_AND_DONTS.search(label) or (is_bare_ban and _starts_with_ban(item)):
        return item
    if opening := _OPENING.fullmatch(re.sub(r"(?i)don'?ts", "Don't", label)):
        if item.lower().startswith(opening[1].lower()):
            return item
        if re.match(rf"(?i)(?:{_VERBS}|force)\b", item):
            return f"{opening[1]} {item[0].lower()}{item[1:]}"
    return f"{label}: {item}"
