"""Sets aside everything in a prompt that is not the person's own prose.

The result is as long as the prompt, so a position in one is the same position in the other.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate

from recall_core.features.capture.classifier.lexicon import pasted, scope
from recall_core.features.capture.classifier.lexicon.notation import QUOTED, plain

#: Fills what was set aside. No statement reaches across it.
HIDDEN = "\0"

#: A line shows what it is within this many characters.
_OPENING_LENGTH = 160
#: How much prose is read at each end of a prompt, where even the shortest sentence counts for some.
_END_LENGTH = 10_000
_MIN_SENTENCE_LENGTH = 60

_FENCE = re.compile(
    r"(`{3,}+|~{3,}+).*?(?:\1|\Z)|\"\"\".*?(?:\"\"\"|\Z)"
    # A program wrote what stands between two such comments, as Recall does in a host's files.
    r"|<!-- BEGIN [^\n>]{1,60}-->(?=\s*\n).*?(?:<!-- END [^\n>]{1,60}-->|\Z)|<!--.*?(?:-->|\Z)",
    re.DOTALL,
)
_INLINE_CODE = re.compile(r"`[^`\n]{1,500}`")
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]{0,60})(?:\s[^<>]{0,500})?(?<!/)>")
_QUOTATION = re.compile(
    r"""(?<!\d)"[^"]{0,2000}+"|“[^“”]*+”|„[^„“”]*+[“”]|«[^«»]*+»|「[^「」]*+」"""
    r"""|(?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,300}+['’](?!\w)"""
)
_INDENTED = re.compile(r"(?: {4}|\t)\s*+(?![-*•]\s|\d+[.)]\s)")
_INTRODUCTION_END = re.compile(r"[:：](?=\s)|\w(?=\n)")
_HIDDEN_BLOCK = re.compile(rf"{HIDDEN}(?:\s*+{HIDDEN})*+")
_SENTENCE = re.compile(rf"[^\s{HIDDEN}](?:[^\n{HIDDEN}.!?。！？]|[.!?](?=\S))*+[.!?。！？]?")
_PARAGRAPH_START = re.compile(r"\n\r?\n(?![-*•\d\s])")
_MARKED_OFF = re.compile(rf"\s*+[{HIDDEN}{QUOTED}]")


def own_prose(prompt: str) -> str:
    """The prompt with pasted material `HIDDEN` and with quotations and inline code `QUOTED`."""
    return _stages(prompt)[-1][1]


def set_aside(prompt: str) -> Iterator[tuple[int, int, str]]:
    """Where each block that `own_prose` hides starts and ends, and what it was taken for."""
    stages = _stages(prompt)
    for block in _HIDDEN_BLOCK.finditer(stages[-1][1]):
        start = block.end() - len(prompt[block.start() : block.end()].lstrip())
        end = block.start() + len(prompt[block.start() : block.end()].rstrip())
        if start < end:
            yield start, end, next(what for what, text in stages if text[start] == HIDDEN)


def _stages(prompt: str) -> list[tuple[str, str]]:
    """What each step sets aside, and the text after it."""
    text = _FENCE.sub(lambda fence: HIDDEN * len(fence[0]), prompt)
    steps = [("a fenced block", text)]
    text = pasted.OWN_OUTPUT.sub(lambda line: HIDDEN * len(line[0]), text)
    steps.append(("the output of one of Recall's commands", text))
    text = _hide_tag_blocks(_INLINE_CODE.sub(lambda code: QUOTED * len(code[0]), text))
    steps.append(("a tagged block, which a program inserted or you pasted", text))
    if pasted.MACHINE_OPENING.match(text.replace(HIDDEN, " ").lstrip()[:_OPENING_LENGTH]):
        return [("a command, or a message written by or for a program", HIDDEN * len(prompt))]
    text = pasted.OWN_NOTICE.sub(lambda notice: HIDDEN * len(notice[0]), text)
    steps.append(("one of Recall's own notices", text))
    text = _hide_pasted_lines(text)
    steps.append(("pasted output, code or quoted lines", text))
    text = _hide_handed_over(_QUOTATION.sub(lambda quotation: QUOTED * len(quotation[0]), text))
    steps.append(("material handed over to work on", text))
    return [*steps, ("the middle of a very long prompt", _hide_middle(text))]


def _hide_tag_blocks(text: str) -> str:
    tags = list(_TAG.finditer(text))
    # The last closing tag, so that a block cannot end itself early by containing one.
    block_ends = {tag[2]: tag.end() for tag in tags if tag[1]}
    pieces: list[str] = []
    done = 0
    for tag in tags:
        if tag[1] or tag.start() < done:
            continue
        opens_line = tag.start() == done or text[tag.start() - 1] == "\n"
        machine_name = "-" in tag[2] or "_" in tag[2]
        end = block_ends.get(tag[2], 0)
        if end < tag.end():
            if not (opens_line and (machine_name or text.startswith("\n", tag.end()))):
                continue  # Only mentioned, as in "never use <br> for spacing".
            end = len(text)
        filler = HIDDEN if opens_line or machine_name else QUOTED
        pieces += [text[done : tag.start()], filler * (end - tag.start())]
        done = end
    return "".join(pieces) + text[done:]


def _hide_pasted_lines(text: str) -> str:
    lines = text.rstrip().split("\n")
    in_output = False
    for number, line in enumerate(lines):
        opening = line.lstrip()[:_OPENING_LENGTH]
        if pasted.OUTPUT_LINE.match(opening):
            in_output = True
        elif not opening or (number == len(lines) - 1 and _speaks_of_the_project(opening)):
            in_output = False
        # Alone, these are a memo or a stray space; among other lines, a comment or a title, and code.
        is_code = len(lines) > 1 and (opening.startswith("# ") or _INDENTED.match(line))
        if in_output or is_code or pasted.FOREIGN_LINE.match(opening):
            lines[number] = HIDDEN * len(line)
    return "\n".join(lines).ljust(len(text))


def _speaks_of_the_project(line: str) -> bool:
    """True if the line looks like the person's own point, which people often type right under a paste."""
    words = plain(line)
    return bool(scope.STANDING.search(words) or scope.PROJECT_WIDE.search(words))


def _hide_handed_over(text: str) -> str:
    """Hide all that follows an introduction such as "summarise this:", since nothing shows where it ends."""
    if dictation := pasted.DICTATION.search(text):
        text = text[: dictation.end()].ljust(len(text), HIDDEN)
    start = 0
    for mark in _INTRODUCTION_END.finditer(text):
        before = text[max(start, mark.start() - _OPENING_LENGTH) : mark.end()]
        introduction = plain(re.split(r"[.!?]\s|\n", before)[-1])
        start = mark.end()
        # A single line break may be mere wrapping, so it takes a plainer introduction.
        is_wrapped = mark[0].isalnum() and not text.startswith("\n\n", start)
        if (
            (pasted.PRESENTATION if is_wrapped else pasted.HANDOVER).search(introduction)
            and not scope.STANDING.search(introduction)
            and not _MARKED_OFF.match(text, start)
        ):
            return text[:start].ljust(len(text), HIDDEN)
    return text


def _hide_middle(text: str) -> str:
    """Hide the middle of a very long prompt, to bound the time. People type around a paste, not in it."""
    sentences = list(_SENTENCE.finditer(text))
    lengths = [max(len(sentence[0]), _MIN_SENTENCE_LENGTH) for sentence in sentences]
    first = bisect(list(accumulate(lengths)), _END_LENGTH)
    last = len(sentences) - max(1, bisect(list(accumulate(reversed(lengths))), _END_LENGTH))
    if first >= last:
        return text
    start = sentences[first].start()
    # Resuming inside a list would part its items from a heading such as "Never:".
    if paragraph := _PARAGRAPH_START.search(text, sentences[last].start()):
        end = paragraph.end()
    else:
        end = sentences[-1].start() if sentences[-1][0][0].isalpha() else len(text)
    return text[:start].ljust(end, HIDDEN) + text[end:]
