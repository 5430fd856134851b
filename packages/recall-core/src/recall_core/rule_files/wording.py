"""Whether words in a rule file give a rule, and which of the words above an item belong to it."""

import re
from collections.abc import Sequence

from recall_core.language.headings import has_banning_words, is_limiting, is_topic, names_files, without_files
from recall_core.language.negation import is_negative
from recall_core.language.words import FILLER, STOP_WORDS, spelled_out

_VERBS = (
    "always|never|do|don'?t|avoid|prefer|use|keep|run|write|add|make|ensure|follow|put|place|name|check|ask"
    "|include|update|document|commit|format|test|handle|return|validate|import|store|treat|leave|remove|read"
    "|create|define|stick|favou?r|only|no|please|remember|be|let|call|wrap|log|sign|squash|rebase|indent|pin"
    "|answer|reply|respond|explain|limit|set|prefix|install|deploy|push|edit|delete|mock|throw|raise|split"
)
# "Always builds" tells what something does.
_HABIT = r"(?:never|always) [a-z]+[^\Wsu]s\b"
_INSTRUCTION = re.compile(
    rf"(?:^\W*|[,:;] )(?!{_HABIT})(?:{_VERBS})(?![\w:-])(?! (?:is|are|was|has)\b)"
    rf"|\b(?!{_HABIT})(?:must|should|shall|never|always|do not|don't|required|forbidden|not allowed"
    r"|we (?:use|prefer)|(?:must|should)n't|may not|banned|prohibited|disallowed|off[- ]limits|not permitted"
    r"|mandatory)\b|[❌🚫⛔]",
    re.IGNORECASE,
)
# Weaker signs of an instruction: a choice, a need, a proper place or an occasion.
_HINT = re.compile(
    r"\b(?:never|always|instead|rather than|prefer\w*|avoid\w*|discouraged|deprecated|read-only|frozen"
    r"|immutable|cannot|can't|(?:needs?|ha(?:s|ve)|(?:is|are)(?: not| expected)?) to|requires?|prior to"
    r"|(?:go|goes|belongs?) (?:in|into|under)|by hand|manually|not \w+ until|only (?:use|run|if|when)"
    r"|(?:before|after) (?:\w+ing|you|each|every|any))\b|(?:, |\()not\b|` not `|^before\b",
    re.I,
)
# An order whose verb is in no list: a word with no ending, and then an object, or a sentence with no "is".
_ORDER = re.compile(
    r"(?:^|[:,] )(?P<verb>[A-Za-z][a-z]+)(?<![^s]s)(?<!ed)(?<!ing)(?<!ly) "
    r"(?:(?:the|an?|all|any|each|every|your) "
    r"|(?!(?:\S+ ){0,3}(?:is|are|has|have|can) )(?:[^\s:]+ ){2,30}\S+\.$)"
)
# Under these, a bare statement such as "2-space indentation" is meant as a rule.
_OF_RULES = re.compile(
    r"(?i)\b(?:rules?|conventions?|style|naming|standards?|polic\w+|checklist|guidelines)\b"
)
# Words that start a remark on the rule before them.
_REMARK = re.compile(
    r"\W*(?:(?:the )?(?:only |one |sole )?exceptions?(?:\W*$|:| (?:is|are)\b)|(?:except|unless|however|but)\b"
    r"|(?:use |do this )?instead\b(?! of)|e\.g\.|for (?:example|instance)"
    r"|(?:examples?|why|reason|rationale|good|bad|wrong|correct)\W*(?::|$))",
    re.I,
)
_BANNING_COLUMN = re.compile(
    r"(?i)\W*(?:instead of|don't|do not|never|avoid|forbidden|banned|not)"
    r"(?: (?:use|run|do|this|commands?))*\W*"
)
_CHOOSING_COLUMN = re.compile(r"(?i)\W*(?:(?:always|use|run|do|prefer|this|instead)\b\W*)+")
_ALLOWING = re.compile(r"(?i)\b(?:instead|alternatives?|safe\w*|fine|ok|okay|allowed|permitted|exempt)\b")
_ABOUT_THE_FILE = re.compile(r"\W*(?:(?:this|the following) (?:file|document|guide|page)|welcome)\b", re.I)
# Headings that rule out what stands under them, though they hold no negation.
_WARNING = re.compile(r"(?i)\b(?:don'?ts|anti-?patterns?|mistakes|pitfalls|bad|wrong|deprecated)\b|[❌🚫⛔]")
# What a file or a project calls itself. In "Never in this project", the noun only says where a ban holds.
_NAME = re.compile(
    r"(?i)\W*(?:the )?(?:(?!(?:in|to|on|for|from|with|this|these|the|our|my) )\S+ )*(?:\w+\.)?"
    r"(?:rules|guide(?:lines)?|instructions|conventions|handbook|md|app|project|repo(?:sitory)?)"
    r"(?:\W*$|[:,]| [-–—(]| (?:for|you) )"
)
_NUMBER_SIGN = re.compile(r"(?i)№|\bno\. ?(?=\d)")
_DOS_AND_DONTS = re.compile(r"\b(?:do'?s?|always|good)\s*(?:and|&|/|vs\.?)\s*(?:don'?ts?|never|bad)\b", re.I)
# A rule needs these headings too, though they do not limit where it holds.
_DEMANDING = re.compile(r"(?i)\b(?:always|ask|releas\w+|publishing|deploy\w*)\b")
_EMPTY_LABEL = re.compile(
    r"(?:\W|\b(?:please|follow|these|the|following|here|are|some|my|our|project|general|important|key|core"
    r"|coding|team|rules?|guidelines?|conventions?|instructions?|notes?|preferences?|principles|dos?"
    r"|claude|agents|md)\b)*",
    re.I,
)
# Each thing listed after one of these is a step or a choice of its own.
_OF_STEPS = re.compile(
    r"(?i)\b(?:run|execute|read|update|pass|ask|before|after|approval|permission|only|rather|instead)\b"
    r"|\b(?:always|must|should|use|prefer|do)\W*$"
)
_TERM = re.compile(r"(`[^`\s]+`)(?:(?::| [-–—]) (.+))?")
_OPENING = re.compile(r"\W*((?:you )?(?:(?:must|should) )?(?:never|always|do not|don't|not|avoid))\W*", re.I)


def is_rule(words: str) -> bool:
    return bool(_INSTRUCTION.search(words.replace("\u2019", "'"))) and not is_aside(words)


def may_instruct(words: str, headings: Sequence[str]) -> bool:
    """False for plain description. Unlike `is_rule`, this takes a doubtful case for an instruction."""
    words = words.replace("\u2019", "'")
    parts = re.split(r"(?<=[.!])\s|\s[-–—]\s|[(—]", words)
    is_listed = any(map(_OF_RULES.search, headings[-1:])) or any(map(is_against, headings))
    orders = (found["verb"].lower() for found in map(_ORDER.search, parts) if found)
    return is_listed or any(map(is_rule, parts)) or not FILLER.issuperset(orders) or bool(_HINT.search(words))


def is_english(text: str) -> bool:
    """True unless the text, apart from its code, is long enough to show that it is in another language."""
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", " ", text).lower()
    words = re.findall(r"[^\W\d_]{2,}", prose)
    is_other_script = sum(not word.isascii() for word in words) > len(words) / 4
    has_english_words = sum(word in STOP_WORDS for word in words) > len(words) / 14
    return not is_other_script and (len(words) < 40 or has_english_words)


def is_remark(words: str) -> bool:
    """True for an exception, an example or a reason, which is part of the rule before it."""
    return bool(_REMARK.match(words))


def takes_details(lead_in: str) -> bool:
    """True for an order whose list may only spell it out, as that of "Use these labels:" does."""
    is_label = _EMPTY_LABEL.fullmatch(lead_in)
    return is_rule(lead_in) and not (is_label or is_against(lead_in) or _OF_STEPS.search(lead_in))


def is_detail(item: str) -> bool:
    """True for an item that names or explains something, and gives no order of its own."""
    if term := _TERM.fullmatch(item):
        item = term[2] or ""
    elif item.startswith("`"):  # a command, or a statement about some code
        return False
    is_ban = _starts_with_ban(item) or re.search(r"(?i)\bno\b", item)
    return not (is_ban or item.endswith(":") or may_instruct(item, ()))


def with_details(lead_in: str, details: Sequence[str]) -> str:
    joint = "; " if any(" " in each for each in details) else ", "
    return f"{lead_in.rstrip(':. ')}: {joint.join(each.rstrip('.,;') for each in details)}"


def allows(words: str) -> bool:
    return bool(_ALLOWING.search(words))


def setting_of(rule: str) -> list[str]:
    """Return what a rule's sub-items need of it: its label, and the words that say when or where it holds."""
    label, colon, rest = sentences(rule)[0].rpartition(": ")
    found = re.search(r"(?i)(?:^| )((?:when\w*|if|while|before|after|in|inside|under|for) [^,;(—]+)", rest)
    return [*([label] if colon else []), *([found[1][0].upper() + found[1][1:]] if found else [])]


def is_aside(words: str) -> bool:
    """True for a question, or for words about the file itself."""
    return words.endswith("?") or bool(_ABOUT_THE_FILE.match(words))


def changes_meaning(title: str) -> bool:
    """True if a title makes its items bans or gives them a condition, so that they need it."""
    return is_against(title) or bool(re.match(r"(?i)\W*(?:when|before|after|if)\b", title))


def is_needed_title(title: str) -> bool:
    """False for a title that only names the file or the project."""
    if is_against(title) and _is_name(title):
        return False
    return changes_meaning(title) or (names_files(title) and is_topic(without_files(title)))


def _is_name(title: str) -> bool:
    """True if a negation is only part of the name, as in "Not Another Todo App" or "Rules (do not edit)"."""
    others = re.sub(r"(?i)\b(?:bad|wrong)\b", "", title)
    warns = has_banning_words(title) or _WARNING.search(others) or is_topic(others)
    return bool(_NAME.match(title)) and not warns


def sentences(words: str) -> list[str]:
    return re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)\s+(?=[A-Z])", words)


def in_context(item: str, headings: Sequence[str], lead_ins: Sequence[str]) -> str:
    """Put the item's lead-ins before it, and those headings without which it would mean less."""
    stands_alone = is_rule(item)
    needed = [
        heading
        for position, heading in enumerate(headings, 1)
        if is_against(heading)
        or is_limiting(heading)
        or names_files(heading)
        or _DEMANDING.search(heading)
        or (position == len(headings) and not stands_alone and not lead_ins)
    ]
    for label in reversed([*needed, *lead_ins]):
        item = _joined(label.replace("\u2019", "'").rstrip(":.\uff1a "), item)
    return item


def row_in_words(titles: Sequence[str], cells: Sequence[str]) -> str:
    """Return a table's row as a statement about its first cell, with the titles that give an order."""
    filled = [
        (title, cell.rstrip(".")) for title, cell in zip(titles, cells, strict=False) if cell.strip("-– ")
    ]
    plain, parts = [cell for _, cell in filled], [_under_title(title, cell) for title, cell in filled]
    if len(parts) < 2 or parts[0] != plain[0]:
        return ". ".join(parts)
    # Beside a column of orders, the first cell says when they hold.
    subject = parts[0] if parts == plain else f"For {parts[0]}"
    return f"{subject}: {'. '.join(parts[1:])}"


def _under_title(title: str, cell: str) -> str:
    if _BANNING_COLUMN.fullmatch(title.replace("\u2019", "'")) and not _starts_with_ban(cell):
        return _joined("Never", cell)
    return f"Use {cell}" if _CHOOSING_COLUMN.fullmatch(title) and cell.startswith("`") else cell


def is_against(heading: str) -> bool:
    """True if the heading may rule out what stands under it."""
    heading = _NUMBER_SIGN.sub("", heading)
    return is_negative(heading) or bool(_WARNING.search(heading.replace("\u2019", "'")))


def _starts_with_ban(item: str) -> bool:
    opening = spelled_out(item).lower().split()[:2]
    return is_negative(" ".join(opening if opening[:1] == ["do"] else opening[:1]))


def _joined(label: str, item: str) -> str:
    if _EMPTY_LABEL.fullmatch(label) and not is_against(label):
        return item
    # Saying it twice would read as a double negative.
    is_bare_ban = is_against(label) and not (is_limiting(label) or names_files(label))
    if _DOS_AND_DONTS.search(label) or (is_bare_ban and _starts_with_ban(item)):
        return item
    if opening := _OPENING.fullmatch(re.sub(r"(?i)don'?ts", "Don't", label)):
        if item.lower().startswith(opening[1].lower()):
            return item
        if re.match(rf"(?i)(?:{_VERBS}|force)\b", item):
            return f"{opening[1]} {item[0].lower()}{item[1:]}"
    return f"{label}: {item}"
