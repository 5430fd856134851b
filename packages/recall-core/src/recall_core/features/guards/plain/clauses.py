"""Splitting a rule into clauses, in which each backticked span is one word."""

from __future__ import annotations

import re
from functools import cache

from recall_core.base.records import Record

_GLUE = "\ue000"

_LEAD_IN = re.compile(
    r"""(?:(?:from\ now\ on|going\ forward|in\ (?:the\ )?future|(?:please\ )?remember(?:\ this|\ that|\ to)?
    |please|pls|actually|also|and|so|just|again|ok|okay|hey|oh|btw|note|important|rule|reminder|seriously
    |nope|for\ the\ (?:last|\w+th)\ time|as\ a\ rule|make\ sure(?:\ to|\ you)?|i\ (?:said|told\ you)
    |(?:hard|team|house|golden|project|new|firm)\ rule|heads[-\ ]up|gotcha|warning|caution|fyi|nb|policy|ugh
    |convention|lesson(?:\ learned)?|absolutely|definitely|for\ safety|be\ sure\ to|we've
    |(?:the\ |an\ )?(?:agents?|assistant|claude)(?=\ (?:must|should|may|(?:is|are)\ n)\w*)
    |here|everywhere|(?:in|for|on|across)\ (?:this|the|our|all|any|every)(?:\ of)?(?:\ my|\ our)?
        \ (?:repo|repositor(?:y|ie)|project|codebase|monorepo)s?
    |(?:you|we)(?=\ )|no$|[-*•])(?:\ |$))+""",
    re.I | re.X,
)
_ITEM = r"(?!(?:use|run|not|no|never|don't|it|they|we|i|so|but|and|or|just|only|except)\b)[^\s,;]+"
_LIST_COMMA = re.compile(
    rf", (?={_ITEM}(?: {_ITEM})?(?:, {_ITEM}(?: {_ITEM})?){{0,6}},? (?:or|nor) (?!something)"
    rf"|{_ITEM},? and \S+(?: a(?:re|ll) |$))"
    r"|,? nor |, or ",
    re.I,
)
# A dot that stands alone or ends `./...` is an argument.
_SENTENCE_END = re.compile(
    r"(?:(?<=[^\s./])\.|(?<=\w/)\.|(?<=[^\s!])!(?= [A-Z]|$)|(?<=\w)!{2,5}|(?<=\?))(?: |$)|\n"
)
_CLAUSE_END = re.compile(
    r"((?<!\bexcept):(?: |$))|[,;](?: |$)| (?:--?|->|=>) | ?[—–] ?|(?:^| )\((?=[^()]*\)(?:[ ,;:]|$))|\ue001"
    r"| (?=(?:so|but|because|since|otherwise|which|or (?:it|they|else|you)"
    r"|and (?:never|don't|do not|no|not|must|should|always|use|it|they)) )",
    re.I,
)
_QUOTATION = re.compile(r"`[^`\n]+`|(?<!\S)[\"'][^\"'`\n]{1,80}[\"'](?![^\s.,;])")
_TWO_WORDS_OF_CODE = re.compile(
    r"(?<!\S)(?:[a-z][\w.-]*: (?:true|false)\b|#pragma \w+(?: disable)?|(?i:select|import) \*(?![\w.*]))"
)
_ASIDE = re.compile(r"(?<!\S)(\([^()]{1,200})\)(?=[ ,;:]|$)")
# One spelling for each of these, so that no later pattern needs the others.
_PLAINER = [
    (re.compile(pattern, re.I), wording)
    for pattern, wording in (
        (r"\b(?:do not|dont)\b", "don't"),
        (r"(?:(?<=never)|(?<=don't)), (?:ever|under any circumstances|for any reason),? ", " "),
        (r"\b(?:remember|(?:make|be) sure|be careful|i (?:asked|told) you) n(?:ot|ever) to", "never"),
        (r"e\.g\. ", "like "),
        (r"(?<=\block) (?=files?\b)", ""),
        (r", (always|every time)(?=[.!]|$)", r" \1"),
        (r"\b(?:has|have|needs?) to be\b", "must be"),
    )
]


class Clause(Record):
    text: str
    #: Which sentence it is in.
    sentence: int
    #: A colon follows it.
    is_label: bool = False
    is_question: bool = False
    #: It is in brackets.
    is_aside: bool = False


def clauses_of(text: str) -> list[Clause]:
    text = text.translate({0x2019: "'", 0x201C: '"', 0x201D: '"', 0xE000: " ", 0xE001: " "})
    text = _QUOTATION.sub(lambda span: quoted(span[0][1:-1].split()), text)
    text = re.sub(r"\*\*(\w[\w ']{0,40})\*\*", r"\1", re.sub(r"[^\S\n]+", " ", text))
    for pattern, wording in _PLAINER:
        text = pattern.sub(wording, text)
    text = _TWO_WORDS_OF_CODE.sub(lambda code: quoted(code[0].split()), text)
    clauses = []
    for number, sentence in enumerate(_SENTENCE_END.split(text)):
        marked = _ASIDE.sub("\ue001\\1\ue001", _LIST_COMMA.sub(" or ", sentence)).replace("\ue001(", "\ue001")
        parts = _CLAUSE_END.split(marked)
        for part, colon in zip(parts[::2], [*parts[1::2], None], strict=True):
            words = part.strip()
            if words := words[lead.end() if (lead := _LEAD_IN.match(words)) else 0 :]:
                marks = {"is_label": bool(colon), "is_question": bool(re.search(r"\S\?$", sentence))}
                clauses.append(Clause(text=words, sentence=number, is_aside=f"({part})" in sentence, **marks))
    return clauses


def quoted(words: list[str]) -> str:
    return f"`{_GLUE.join(words)}`"


def unquoted(word: str) -> str:
    return word.strip("`").replace(_GLUE, " ").strip()


def starting(pattern: str, text: str) -> tuple[re.Match[str], str] | None:
    """If the text starts with these whole words: the match, and what follows it."""
    found = _words(pattern, "").match(text)
    return (found, text[found.end() :]) if found else None


def without(pattern: str, text: str) -> str:
    """The text after any run of these words at its start."""
    found = _words(pattern, "+").match(text)
    return text[found.end() :] if found else text


@cache
def _words(pattern: str, repetition: str) -> re.Pattern[str]:
    return re.compile(f"(?:(?:{pattern})(?: |$)){repetition}", re.I)
