"""Splitting a rule into clauses, in which each backticked span is one word."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import zip_longest

from recall_core.base.records import Record
from recall_core.features.guards.plain.reading import GLUE, quoted
from recall_core.language.headings import is_topic
from recall_core.rule_files.wording import is_detail, takes_details

# Stands for the brackets of an aside while a sentence is split.
_BRACKET = "\ue001"
_PLAIN_MARKS = str.maketrans({"’": "'", "“": '"', "”": '"', GLUE: " ", _BRACKET: " "})

#: A phrase that says what a rule is good for. It holds just as much when that is not at stake.
AIM = (
    r"to keep (?:the |our )?\w+ (?:\w+(?:ble|ent)|clean|small|fast)|(?:in order )?to (?:avoid|prevent|ensure)"
    r"(?: (?!(?:if|when\w*|while|unless|except|only|in|on|for|during)\b)[^\s,;:`]+){0,8}"
    r"|for (?:(?:\w+ and )?\w+(?:bility|[^r]ency|rity|city|ety|vity|ness)(?: and \w+)?"
    r"|(?:\S+ ){1,3}(?:reasons|sake)|the (?:sake|love) of \w+)"
)
# Words at the start of a clause that change nothing in its meaning.
_LEAD_IN = re.compile(
    r"""(?:(?:from\ now\ on|going\ forward|in\ (?:the\ )?future|(?:please\ )?remember(?:\ this|\ that|\ to)?
    |please|pls|actually|also|and|so|just|again|ok|okay|hey|oh|btw|note|important|rule|reminder|seriously
    |nope|for\ the\ (?:last|\w+th)\ time|as\ a\ rule|make\ sure(?:\ to|\ you)?|i\ (?:said|told\ you)
    |(?:hard|team|house|golden|project|new|firm)\ rule|heads[-\ ]up|gotcha|warning|caution|fyi|nb|policy|ugh
    |convention|lesson(?:\ learned)?|absolutely|definitely|for\ safety|be\ sure\ to|we've
    |(?:the\ |an\ )?(?:agents?|assistant|claude)(?=\ (?:must|should|may|(?:is|are)\ n)\w*)
    |here|everywhere|(?:in|for|on|across)\ (?:this|the|our|all|any|every)(?:\ of)?(?:\ my|\ our)?
        \ (?:repo|repositor(?:y|ie)|project|codebase|monorepo)s?
    |finally|i(?:'d|\ would)\ (?:really\ |much\ )?rather(?=\ (?:you|we)\ )
    |(?:you|we)(?=\ )|no$|[-*•])(?:\ |$))+""",
    re.I | re.X,
)
_ITEM = r"(?!(?:use|run|not|no|never|don't|it|they|we|i|so|but|and|or|just|only|except)\b)[^\s,;]+"
# A comma between the items of a list, as in "npm, yarn or bun". It does not end a clause.
_LIST_COMMA = re.compile(
    rf", (?={_ITEM}(?: {_ITEM})?(?:, {_ITEM}(?: {_ITEM})?){{0,6}},? (?:or|nor) (?!something)"
    rf"|(?:{_ITEM}(?: [^\s,;:]+){{0,4}}, ){{1,6}}or (?!something|else)"
    rf"|{_ITEM},? and \S+(?: a(?:re|ll) |$))"
    r"|,? nor |, or ",
    re.I,
)
# It is tried once for a word, from its start and up to its first sign of code, which keeps the time linear.
_WORD_OF_CODE = r"(?<!\S)(?>[^\s,`]*?(?:\w[._/]\w|\w/|\(\)|\w!))[^\s,`]*"
_NAME = rf"(?:`[^`]+`|git [a-z-]+(?: -[\w-]+)*|{_WORD_OF_CODE}|debugger)"
# A list of names needs no "or": "avoid `dbg!`, `todo!`, `.expect()`".
_LIST_OF_NAMES = re.compile(
    rf"(?<![^\s(]){_NAME}(?:, {_NAME}){{1,20}}(?:,? and {_NAME})?"
    r"(?=$|[;)]| (?:in|under|anywhere|[-—–]) |, [a-z])"
)
# A dot that stands alone or ends `./...` is an argument.
_SENTENCE_END = re.compile(
    r"(?:(?<=[^\s./])\.|(?<=\w/)\.|(?<=[^\s!])!(?= [A-Z]|$)|(?<=\w)!{2,5}|(?<=\?))(?: |$)|\n"
)
# Its one group is a colon that ends a label.
_CLAUSE_END = re.compile(
    r"((?<!\bexcept):(?: |$))|[,;](?: |$)| (?:--?|->|=>) | ?[—–] ?|(?:^| )\((?=[^()]*\)(?:[ ,;:]|$))|\ue001"
    r"| (?=(?:so|but|because|since|otherwise|which|or (?:it|they|else|you)"
    r"|and (?:never|don't|do not|no|not|must|should|always|use|it|they)) )",
    re.I,
)
_QUOTATION = re.compile(r"""`[^`\n]+`|(?<!\S)(?:"[^"`\n]{1,80}"|'[^"'`\n]{1,80}')(?![^\s.,;:!])""")
# Code that people write without backticks, though it has a space in it.
_TWO_WORDS_OF_CODE = re.compile(
    r"(?<!\S)(?:[a-z][\w.-]*: (?:true|false)\b|#pragma \w+(?: disable)?|(?i:select|import) \*(?![\w.*]))"
)
_ASIDE = re.compile(r"(?<!\S)(\([^()]{1,200})\)(?=[ ,;:]|$)")
_EXAMPLE = re.compile(
    r"(?:like|such as|as in|for (?:example|instance)|eg\.?)(?: |$)|(?:examples?|good|bad|wrong|correct)$",
    re.I,
)
_BLOCK = re.compile(r"(?:(?P<colon>:)\s{0,9})?```(?P<language>\w*)\n(?P<code>(?:[^`]|`(?!``))*+)```")
# A comment with one of these shows that the block's commands are not all meant alike.
_CHOICE_IN_BLOCK = re.compile(
    r"\b(?:or|if|only|optional\w*|instead|use|good|bad|wrong|correct|ok|safe|not|never|specific|single)\b|[✅❌]",
    re.I,
)
# An order, and then terms that are each explained: "Use these types: `a`: this; `b`: that".
_ENTRY = r"`[^`\s]+`(?::| [-–—]) [^;\n]{1,200}"
_GLOSSARY = re.compile(rf"(?P<order>[^\n]{{1,300}}?: )(?P<entries>{_ENTRY}(?:; {_ENTRY})++)")
# One spelling for each of these, so that no later pattern needs the others.
_RESPELLINGS = [
    (re.compile(pattern, re.I), wording)
    for pattern, wording in (
        (r"\b(?:do not|dont)\b", "don't"),
        (r"(?:(?<=never)|(?<=don't)), (?:ever|under any circumstances|for any reason),? ", " "),
        (r"\b(?:remember|(?:make|be) sure|be careful|i (?:asked|told) you) n(?:ot|ever) to", "never"),
        (r"e\.g\.,? ", "like "),
        # An aside that only shows the thing would cut its clause in two.
        (r" \((?:[^\w()]{1,9}|`\W`|`?\*?\.\w+`?|like [^()]{1,80})\)(?= [a-z])", ""),
        # A cross before an act forbids it. Before code, it may only mark a sample.
        (r"(?m)(?:^|(?<=: ))[❌🚫⛔]\ufe0f? ?(?!never|don't|no |avoid|\w+:)(?=[a-z])", "never "),
        (r"(?m)(?:^|(?<=: ))[❌🚫⛔⚠🚨✅\ufe0f ]+", ""),
        (r"\[([^\[\]\n]{1,80})\]\([^()\s]{1,300}\)", r"\1"),
        # A heading that is itself the ban.
        (r"\b(never|don't)(?: ever)?(?: do)?( run| use)?: (?=\S)", r"\1\2 "),
        (
            r"\b((?:never|don't) [\w-]+(?: or \w+)?)"
            r"(?: (?:any of )?(?:these|the following)(?: \w+){0,2})?: (?=`)",
            r"\1 ",
        ),
        (r"` ?/ ?`", "` or `"),
        (r"(?<=\block) (?=files?\b)", ""),
        (r", (always|every time)(?=[.!]|$)", r" \1"),
        (r"\b(?:has|have|needs?) to be\b", "must be"),
        (r"\bcode base\b", "codebase"),
        (r"\b(?:as a dry[- ]run|in dry[- ]run mode)\b", "with --dry-run"),
        # What a rule allows comes before the word that allows it.
        (
            r"(?:^|(?<=[.;,] ))(?:the )?(?:\w+ )?(?<!no )exceptions?(?: is| are|:)"
            r" (?:the [\w -]{1,40} \((`[^`]+`)\)|(`[^`]+`|\S*/))(?=\.?$|\. )",
            r"\1\2 is exempt",
        ),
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
    #: It only illustrates what comes before it.
    is_example: bool = False


def clauses_of(text: str) -> list[Clause]:
    """Split a rule into clauses, leaving out their lead-ins and any clause that only gives an aim."""
    clauses: list[Clause] = []
    for number, sentence in enumerate(sentences_of(text)):
        is_question = bool(re.search(r"\S\?$", sentence))
        is_example, sentence = False, _listed(sentence)
        asides = re.sub(r"[(,;:]", " ", f"{' | '.join(_ASIDE.findall(sentence))} ")
        for part, is_label in _parts(sentence):
            if (words := without_lead_in(part.strip())) and not re.fullmatch(AIM, words, re.I):
                is_aside = f" {part} " in asides
                was_aside = bool(clauses) and clauses[-1].is_aside
                is_example = bool(_EXAMPLE.match(words)) or (is_example and (is_aside or not was_aside))
                # A dash after a name at the very start does the work of a colon.
                is_label = is_label or (not clauses and bool(re.match(r"`[^`]+`(?: - | ?[—–])", sentence)))
                clauses.append(
                    Clause(
                        text=words,
                        sentence=number,
                        is_label=is_label,
                        is_question=is_question,
                        is_aside=is_aside,
                        is_example=is_example,
                    )
                )
            elif is_label and clauses[1:] and clauses[-1].is_aside:  # as in "Replies (all of them):"
                clauses[-2] = clauses[-2].replace(is_label=True)
    return clauses


def sentences_of(text: str) -> list[str]:
    return _SENTENCE_END.split(_normalised(text))


def _normalised(text: str) -> str:
    """Return the text with single spaces, no bold marks, and each quotation as one word in backticks."""
    text = _BLOCK.sub(_as_list, _without_explanations(text))
    text = _QUOTATION.sub(lambda span: quoted(span[0][1:-1].split()), text.translate(_PLAIN_MARKS))
    text = re.sub(r"[^\S\n]+", " ", text)
    text = re.sub(r"\*\*(\w[\w ']{0,40})\*\*", r"\1", text)
    text = re.sub(r"\*\*([\w ]{1,40}:)\*\*", lambda bold: bold[1] if is_topic(bold[1]) else bold[0], text)
    for pattern, wording in _RESPELLINGS:
        text = pattern.sub(wording, text)
    return _TWO_WORDS_OF_CODE.sub(lambda code: quoted(code[0].split()), text)


def _without_explanations(text: str) -> str:
    """Reduce a list of explained terms to the terms, since what explains one limits no rule."""
    if not (found := "; `" in text and _GLOSSARY.fullmatch(text)):
        return text
    entries = found["entries"].split("; ")
    if not (takes_details(found["order"]) and all(map(is_detail, entries))):
        return text
    return found["order"] + ", ".join(f"`{entry.split('`')[1]}`" for entry in entries)


def _as_list(block: re.Match[str]) -> str:
    """Join a fenced block of commands to the line that introduces it. Any other block is only a sample."""
    lines = [line.strip().removeprefix("$ ").partition("#") for line in block["code"].splitlines()]
    is_shell = block["language"] in ("", "sh", "bash", "shell", "zsh", "console")
    if not (block["colon"] and is_shell) or any(_CHOICE_IN_BLOCK.search(comment) for _, _, comment in lines):
        return ".\n"
    return ": " + ", ".join(f"`{line.strip()}`" for line, _, _ in lines if line) + "\n"


def _listed(sentence: str) -> str:
    """Join the items of each list with "or", so that its commas end no clause."""
    sentence = _LIST_OF_NAMES.sub(lambda names: re.sub(",? and |, ", " or ", names[0]), sentence)
    return _LIST_COMMA.sub(" or ", sentence)


def _parts(sentence: str) -> Iterator[tuple[str, bool]]:
    """Yield the text of each clause in a sentence, and whether a colon follows it."""
    sentence = _ASIDE.sub(rf"{_BRACKET}\1{_BRACKET}", sentence).replace(f"{_BRACKET}(", _BRACKET)
    pieces = _CLAUSE_END.split(sentence)
    for text, colon in zip_longest(pieces[::2], pieces[1::2]):
        yield text, bool(colon)


def without_lead_in(text: str) -> str:
    """Remove opening words that change nothing, such as "from now on" and "please"."""
    lead_in = _LEAD_IN.match(text)
    return text[lead_in.end() :] if lead_in else text
