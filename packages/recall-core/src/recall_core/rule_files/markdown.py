"""The rules in a Markdown or plain text file."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from recall_core.base.memory import MemoryType
from recall_core.base.records import Record
from recall_core.base.text import visible
from recall_core.rule_files.export_format import FIX_LABEL, HEADINGS, TITLE
from recall_core.rule_files.wording import changes_meaning, in_context, is_aside, is_rule, sentences

#: A shorter line was ended on purpose, and not by wrapping.
WRAPPED_LENGTH = 60
MAX_LABEL_WORDS = 5

_LISTS = ("bullet_list", "ordered_list")
_COLONS = (":", "\uff1a")
_TYPES = {heading.lower(): kind for kind, heading in HEADINGS.items()}
_BLOCKS_WITHOUT_RULES = {"fence": "code", "code_block": "code", "table": "a table", "html_block": "HTML"}
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w-]+\s*[:=])(.*?\n)\1[ \t]*$", re.S | re.M)
_FILE_PATTERNS = re.compile(r"^(?:fileMatchPattern|globs|paths|applyTo):(.*(?:\n\s*- .*)*)", re.M)
_OTHER_BULLET = re.compile(r"^([ \t]*)[•◦▪‣·●\u2013\u2014][ \t]+", re.M)
# Word processors and web pages leave these around bullets and after a heading's `#`.
_ODD_SPACE = re.compile("[\u00a0\u2007\u202f]")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_CONTENTS = re.compile(r"\W*(?:table of contents.*|contents|toc)\W*", re.I)
# These two never backtrack over a long line, which would take quadratic time.
_ONLY_A_LINK = re.compile(
    r"(?>\W*?(?=\[|https?://|@|~~))"
    r"(?>\[.*\]\([^)\]]*+\)|https?://\S+|@\S+|(?<=#)\[\[.*\]\]|~~.*~~)\W*+|\W*+"
)
_BOLD = re.compile(r"(`{1,4}).{1,500}?\1|(?<![\w/*])\*\*(?=[^\s/*])(.{1,500}?)(?<=[^\s/])\*\*(?![\w/])")


class Item(Record):
    line: int
    text: str = ""
    type: MemoryType = "preference"
    fix: str | None = None
    headings: tuple[str, ...] = ()
    #: If it is not a rule, what it is.
    left_out: str | None = None


def rules_in(text: str) -> list[str]:
    """Return the rules in a Markdown text, each with the heading or lead-in that it needs."""
    return [item.text for item in items_in(text) if not item.left_out and is_rule(item.text)]


def items_in(text: str) -> list[Item]:
    # What a reader cannot see must not be approved along with a rule.
    text = visible(_COLOUR.sub("", re.sub(r"(?<!\r)\r++\n|\r", "\n", text)))
    scope = []
    if front := _FRONT_MATTER.match(text):
        given = _FILE_PATTERNS.search(front[2])
        patterns = re.findall(r"(?:\{[^{}\n]*\}|[^\s\"',\[\]])+", given[1]) if given else []
        patterns = [pattern for pattern in patterns if pattern.strip("-*/")]
        if patterns and not re.search(r"^(?:alwaysApply: *true|inclusion: *always)", front[2], re.M):
            scope = [f"In {', '.join(patterns)}"]
        text = "\n" * front[0].count("\n") + text[front.end() :]
    if TITLE not in text:
        text = _OTHER_BULLET.sub(r"\1- ", _ODD_SPACE.sub(" ", text))
    # Without a fence or a heading, an indented list is likelier than a block of code.
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    if not re.search(r"^(?:#|```)", text, re.M):
        parser.disable("code")
    return list(_Reader(text, SyntaxTreeNode(parser.parse(text)), scope).items())


class _Reader:
    def __init__(self, text: str, root: SyntaxTreeNode, scope: list[str]) -> None:
        self._lines, self._root, self._scope = text.split("\n"), root, scope
        self._headings: dict[str, str] = {}
        kinds = [node.type for node in root.children]
        #: In plain text each line is an item, and need not sound like a rule.
        self._is_plain = not set(kinds) & {*_LISTS, "fence"} and kinds.count("heading") <= 1
        #: A lone top heading names the file, and seldom says anything about one item.
        self._has_title = sum(node.type == "heading" and node.tag == "h1" for node in root.children) <= 1

    def items(self) -> Iterator[Item]:
        return self._blocks(self._root.children, [])

    def _blocks(self, nodes: Sequence[SyntaxTreeNode], outer: list[str]) -> Iterator[Item]:
        lead_in: list[str] = []
        # A node's own `next_sibling` searches the whole list.
        for before, node, following in zip([None, *nodes], nodes, [*nodes[1:], None], strict=False):
            if node.type == "heading":
                above = {tag: words for tag, words in self._headings.items() if tag < node.tag}
                self._headings, lead_in = above | {node.tag: _clean(node.children[0].content)}, []
            elif node.type in _LISTS:
                for child in node.children:
                    yield from self._list_item(child, outer + lead_in)
                lead_in = []
            elif node.type == "paragraph":
                yield from self._paragraph(node, before is None, following, outer, lead_in)
            elif node.type == "blockquote":
                yield from self._blocks(node.children, outer + lead_in)
            elif node.type in _BLOCKS_WITHOUT_RULES:
                lead_in = []
                yield Item(line=_line(node), left_out=_BLOCKS_WITHOUT_RULES[node.type])

    def _paragraph(
        self,
        node: SyntaxTreeNode,
        is_first: bool,
        following: SyntaxTreeNode | None,
        outer: list[str],
        lead_in: list[str],
    ) -> Iterator[Item]:
        """Yield a paragraph's items. Words that introduce the next block are left in `lead_in`."""
        lines = _unwrapped(node.children[0].content, _line(node))
        for position, (number, raw) in enumerate(lines, 1):
            words, is_last = _clean(raw), position == len(lines)
            *said, last = sentences(words)
            is_label = len(words.split()) <= MAX_LABEL_WORDS and not words.endswith(".")
            is_above_list = is_last and following is not None and following.type in _LISTS
            is_title = is_first and len(lines) == 1 and following and not is_rule(words)
            if last.endswith(_COLONS) or (
                is_label and is_above_list and (changes_meaning(words) or not is_title)
            ):
                lead_in[:] = [last]
                if rules := " ".join(filter(is_rule, said)):
                    yield self._item(number, rules, outer)
                elif is_last and not is_above_list and not self._is_plain:
                    yield Item(line=number, left_out="it introduces something that is no list")
                continue
            if is_title and is_label and words.isascii() and not self._headings:
                yield Item(line=number, left_out="a title")
            elif self._is_plain and not is_aside(words) and not (said and self._headings):
                yield self._item(number, words, outer + lead_in)
            elif rules := _from_first_rule(words):
                yield self._item(number, rules, outer + lead_in)
            else:
                yield Item(line=number, left_out="prose that gives no rule")
            if is_last and not (self._is_plain and len(lines) == 1):
                lead_in.clear()

    def _list_item(self, node: SyntaxTreeNode, lead_ins: list[str]) -> Iterator[Item]:
        headings = list(self._headings.values())
        if any(heading.startswith(TITLE) for heading in headings):
            yield self._as_exported(node, _TYPES.get(headings[-1].lower(), "preference"))
            return
        if any(map(_CONTENTS.fullmatch, headings[-1:] + lead_ins)):
            yield Item(line=_line(node), left_out="a table of contents")
            return
        own = [child.children[0].content for child in node.children if child.type == "paragraph"]
        words = _clean(re.sub(r"^\[[ xX]\]\s+", "", " ".join(own)))
        nested = [item for child in node.children if child.type in _LISTS for item in child.children]
        is_whole = is_rule(words) and len(words.split()) > 2 and not words.endswith(_COLONS)
        if not nested and words.endswith(_COLONS):
            if rest := " ".join(sentences(words)[:-1]):
                yield self._item(_line(node), rest, lead_ins)
            else:
                yield Item(line=_line(node), left_out="code")
        elif is_whole or not nested:
            yield self._item(_line(node), words, lead_ins)
        for child in nested:
            yield from self._list_item(
                child, lead_ins if _ONLY_A_LINK.fullmatch(words) else [*lead_ins, words]
            )

    def _item(self, line: int, words: str, lead_ins: list[str]) -> Item:
        if _ONLY_A_LINK.fullmatch(words):
            return Item(line=line, left_out="only a link, or no words")
        headings = [
            each
            for tag, each in self._headings.items()
            if tag != "h1" or not self._has_title or changes_meaning(each)
        ]
        text = ": ".join([*self._scope, in_context(words, headings, lead_ins)])
        return Item(line=line, text=text, headings=tuple(self._headings.values()))

    def _as_exported(self, node: SyntaxTreeNode, kind: MemoryType) -> Item:
        start, end = node.map or (0, 0)
        first, *rest = self._lines[start:end]
        lines = [first.split(None, 1)[-1], *(line.removeprefix("  ") for line in rest)]
        text, _, fix = "\n".join(lines).strip().partition(f"\n{FIX_LABEL}")
        return Item(line=start + 1, text=text, type=kind, fix=fix or None)


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 0


def _clean(words: str) -> str:
    """Put the words on one line, without HTML comments or bold marks."""
    closed, mark, rest = words.rpartition("-->")
    line = " ".join((re.sub(r"(?<!`)<!--.*?-->", "", closed + mark, flags=re.S) + rest).split())
    return _BOLD.sub(lambda found: found[2] or found[0], line)


def _from_first_rule(words: str) -> str:
    """Return the words from the first rule on, since what follows a rule may be its exception.

    The sentence before is kept too if the rule refers back to it, as with "it".
    """
    parts = sentences(words)
    first = next((place for place, part in enumerate(parts) if is_rule(part)), None)
    if first is None:
        return ""
    refers_back = re.search(r"(?i)\b(?:it|them|they|these|those|this|there)\b", parts[first])
    start = first - 1 if refers_back and first else first
    return " ".join(parts[start:])


def _unwrapped(paragraph: str, first_line: int) -> list[tuple[int, str]]:
    """Join a paragraph's wrapped lines, and return each result with its first line's number."""
    lines: list[tuple[int, list[str]]] = []
    previous = ""
    for number, line in enumerate(map(str.strip, paragraph.split("\n")), first_line):
        is_open = len(previous) >= WRAPPED_LENGTH and not previous.endswith((".", "!", "?", "。", *_COLONS))
        runs_on = re.search(r"(?:,|\b(?:the|a|an|and|or|to|of|in|with|for|use|not|never))$", previous)
        if lines and ((is_open and not line[:1].isupper()) or (runs_on and (is_open or line[:1].islower()))):
            lines[-1][1].append(line)
        else:
            lines.append((number, [line]))
        previous = line
    return [(number, " ".join(parts)) for number, parts in lines]
