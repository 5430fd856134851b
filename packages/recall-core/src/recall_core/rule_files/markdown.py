"""The rules in a Markdown or plain text file."""

import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from recall_core.base.memory import MemoryType
from recall_core.base.records import Record
from recall_core.base.text import without_invisible
from recall_core.language.headings import bans_its_items
from recall_core.rule_files.export_format import FIX_LABEL, HEADINGS, TITLE
from recall_core.rule_files.front_matter import split_front_matter
from recall_core.rule_files.wording import (
    allows,
    changes_meaning,
    in_context,
    is_against,
    is_aside,
    is_detail,
    is_english,
    is_needed_title,
    is_remark,
    is_rule,
    may_instruct,
    row_in_words,
    sentences,
    setting_of,
    takes_details,
    with_details,
)

#: A shorter line was ended on purpose, and not by wrapping.
WRAPPED_LENGTH = 60
MAX_LABEL_WORDS = 5
#: A longer block of code is a sample, and no part of a rule.
MAX_BLOCK_LENGTH = 400
MAX_JOINED_LENGTH = 2000

_LISTS = ("bullet_list", "ordered_list")
_INTRODUCED = (*_LISTS, "table", "fence")
_COLONS = (":", "\uff1a")
_TYPES = {heading.lower(): kind for kind, heading in HEADINGS.items()}
_BLOCKS_WITHOUT_RULES = {"fence": "code", "code_block": "code", "html_block": "HTML"}
_OTHER_BULLET = re.compile(r"^([ \t]*)[•◦▪‣·●\u2013\u2014][ \t]+", re.M)
# Word processors and web pages leave these around bullets and after a heading's `#`.
_ODD_SPACE = re.compile("[\u00a0\u2007\u202f]")
# A pronoun, or a ban with no object.
_REFERS_BACK = re.compile(
    r"(?i)\b(?:it|them|they|these|those|this|there)\b"
    r"|\b(?:edit|modify|touch)s?(?: \w+ly| by hand)?(?:[.,;!]|$)"
)
# Prompts wrap rules in tags such as `<important>`, which would make them a block of HTML.
_LONE_TAG = re.compile(r"^ {0,3}</?(?!\w*example|pre\b|code\b)[\w-]+(?: [^<>\n]*)?> *$", re.I | re.M)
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
    #: It is more than plain description, though it may be too doubtful to propose.
    may_instruct: bool = False
    #: If it is not a rule, what it is.
    left_out: str | None = None


def rules_in(text: str) -> list[str]:
    """Return the rules in a Markdown text, each with the heading or lead-in that it needs."""
    return [item.text for item in items_in(text) if not item.left_out and is_rule(item.text)]


def items_in(text: str) -> list[Item]:
    # What a reader cannot see must not be approved along with a rule.
    text = without_invisible(_COLOUR.sub("", re.sub(r"(?<!\r)\r++\n|\r", "\n", text)))
    text, label = split_front_matter(text)
    if TITLE not in text:
        text = _OTHER_BULLET.sub(r"\1- ", _ODD_SPACE.sub(" ", _outside_code(_LONE_TAG, text)))
    # Without a fence or a heading, an indented list is likelier than a block of code.
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    if not re.search(r"^(?:#|```)", text, re.M):
        parser.disable("code")
    return _Reader(text, SyntaxTreeNode(parser.parse(text)), label).items


class _Reader:
    def __init__(self, text: str, root: SyntaxTreeNode, label: str) -> None:
        self._lines, self._label, self._is_english = text.split("\n"), label, is_english(text)
        self._headings: dict[str, str] = {}
        kinds = [node.type for node in root.children]
        #: In plain text each line is an item, and need not sound like a rule.
        self._is_plain = not set(kinds) & {*_LISTS, "fence", "table"} and kinds.count("heading") <= 1
        #: A lone top heading names the file, and seldom says anything about one item.
        self._has_title = sum(node.type == "heading" and node.tag == "h1" for node in root.children) <= 1
        self.items: list[Item] = []
        #: The place in `items` of the rule that a remark would be about.
        self._last_rule: int | None = None
        self._blocks(root.children, [])

    def _blocks(self, nodes: Sequence[SyntaxTreeNode], outer: list[str]) -> None:
        lead_in: list[str] = []
        # A node's own `next_sibling` searches the whole list.
        for before, node, following in zip([None, *nodes], nodes, [*nodes[1:], None], strict=False):
            if node.type == "paragraph":
                self._paragraph(node, before is None, following, outer, lead_in)
                continue
            if node.type == "blockquote":
                self._blocks(node.children, outer + lead_in)
                continue
            if node.type == "heading":
                above = {tag: words for tag, words in self._headings.items() if tag < node.tag}
                self._headings, self._last_rule = above | {node.tag: _clean(node.children[0].content)}, None
            elif node.type in _LISTS:
                self._list(node.children, _line(before or node), outer, lead_in)
            elif node.type == "table":
                self._table(node, outer + lead_in)
            elif node.type == "fence" and before and (before.type == "heading" or lead_in):
                self._code(node, _line(before), outer, lead_in)
            elif node.type in _BLOCKS_WITHOUT_RULES:
                self._leave_out(_line(node), _BLOCKS_WITHOUT_RULES[node.type])
            lead_in = []

    def _paragraph(
        self,
        node: SyntaxTreeNode,
        is_first: bool,
        following: SyntaxTreeNode | None,
        outer: list[str],
        lead_in: list[str],
    ) -> None:
        """Add a paragraph's items. Words that introduce the next block are left in `lead_in`."""
        lines = _unwrapped(node.children[0].content, _line(node))
        for position, (number, raw) in enumerate(lines, 1):
            words, is_last = _clean(raw), position == len(lines)
            *said, last = sentences(words)
            is_label = len(words.split()) <= MAX_LABEL_WORDS and not words.endswith((".", "。"))
            is_above_block = is_last and following is not None and following.type in _INTRODUCED
            is_title = is_first and len(lines) == 1 and following and not is_rule(words)
            # Under "Forbidden", a list that follows "These are safe." must not read as more bans.
            ends_bans = allows(last) and any(map(is_against, self._context()))
            if last.endswith(_COLONS) or (
                is_above_block and (ends_bans or (is_label and (changes_meaning(words) or not is_title)))
            ):
                lead_in[:] = [last]
                if rules := _from_first_rule(" ".join(said)):
                    self._add(number, rules, outer, is_prose=True)
                elif is_last and not is_above_block and not self._is_plain:
                    if is_rule(last):
                        self._add(number, last, outer, is_prose=True)
                    else:
                        self._leave_out(number, "it introduces something that is no list")
                continue
            if is_title and is_label and words.isascii() and not self._headings:
                self._leave_out(number, "a title")
            elif self._is_plain and not is_aside(words) and not (said and self._headings):
                self._add(number, words, outer + lead_in)
            elif rules := words if is_remark(words) or not self._is_english else _from_first_rule(words):
                self._add(number, rules, outer + lead_in, is_prose=True)
            elif may_instruct(words, ()) and not is_aside(words):
                self._add(number, words, outer + lead_in, is_prose=True, left_out="prose that gives no rule")
            else:
                self._leave_out(number, "prose that gives no rule")
            if is_last and not (self._is_plain and len(lines) == 1):
                lead_in.clear()

    def _list(self, items: Sequence[SyntaxTreeNode], line: int, outer: list[str], lead_in: list[str]) -> None:
        """Add a rule for each item, but only one for an order and the items that spell it out."""
        context = [*self._context(), *outer]
        if lead_in and self._is_english and takes_details(lead_in[-1]) and not any(map(is_against, context)):
            details = {at: _own_words(each) for at, each in enumerate(items) if _is_detail(each)}
            whole = with_details(lead_in[-1], list(details.values()))
            if len(details) > 1 and len(whole) <= MAX_JOINED_LENGTH:
                self._add(line, whole, outer + lead_in[:-1])
                items = [each for at, each in enumerate(items) if at not in details]
        for item in items:
            self._list_item(item, outer + lead_in)

    def _list_item(self, node: SyntaxTreeNode, lead_ins: list[str]) -> None:
        headings = list(self._headings.values())
        if any(heading.startswith(TITLE) for heading in headings):
            self.items.append(self._as_exported(node, _TYPES.get(headings[-1].lower(), "preference")))
            return
        if any(map(_CONTENTS.fullmatch, headings[-1:] + lead_ins)):
            self._leave_out(_line(node), "a table of contents")
            return
        words, nested = _own_words(node), _sub_items(node)
        *said, last = sentences(words)
        block = next((_fenced(child) for child in node.children if child.type == "fence"), "")
        if not nested:
            if words.endswith(_COLONS) and not (is_rule(words) or (block and lead_ins)):
                self._leave_out(_line(node), "code")
            else:
                self._add(_line(node), words + block if words.endswith(_COLONS) else words, lead_ins)
        elif is_rule(words) and len(words.split()) > 2 and not words.endswith(_COLONS):
            self._rule_with_sub_items(node, words, lead_ins)
        else:
            if rules := _from_first_rule(" ".join(said)):
                self._add(_line(node), rules, lead_ins)
            labels = [*setting_of(rules), last] if rules else [words]
            self._list(nested, _line(node), lead_ins, [] if _ONLY_A_LINK.fullmatch(words) else labels)

    def _rule_with_sub_items(self, node: SyntaxTreeNode, words: str, lead_ins: list[str]) -> None:
        """Add a rule with the sub-items that explain it, and then those that are rules of their own."""
        others = []
        for child in _sub_items(node):
            own = _own_words(child)
            if (_sub_items(child) and not is_remark(own)) or _stands_alone(own):
                others.append(child)
            else:
                words = _continued(words, " ".join([own, *map(_own_words, _sub_items(child))]))
        self._add(_line(node), words, lead_ins)
        for child in others:
            self._list_item(child, lead_ins + setting_of(words))

    def _table(self, node: SyntaxTreeNode, lead_ins: list[str]) -> None:
        header, *rows = (row for part in node.children for row in part.children)
        titles, count = _cells(header), len(self.items)
        for row in rows:
            words = row_in_words(titles, _cells(row))
            if is_rule(words) or any(map(is_against, [*lead_ins, *self._context()[-1:]])):
                self._add(_line(row), words, lead_ins)
            elif may_instruct(words, ()):
                self._add(_line(row), words, lead_ins, left_out="a table")
        if len(self.items) == count:
            self._leave_out(_line(node), "a table")

    def _code(self, node: SyntaxTreeNode, line: int, outer: list[str], lead_in: list[str]) -> None:
        """Add a block of code as one rule with its lead-in, or else with the heading right above it."""
        (words,) = lead_in or list(self._headings.values())[-1:]
        block = _fenced(node)
        if lead_in and (is_rule(words) or (block and changes_meaning(words))):
            self._add(line, f"{words.rstrip(':')}:{block}", outer, is_prose=True)
        elif not lead_in and block and changes_meaning(words):
            self._add(line, block, outer)
        else:
            self._leave_out(_line(node), "code")

    def _add(
        self,
        line: int,
        words: str,
        lead_ins: list[str],
        *,
        is_prose: bool = False,
        left_out: str | None = None,
    ) -> None:
        """Add an item with its context. A remark, such as an exception, joins the rule before it instead."""
        if _ONLY_A_LINK.fullmatch(words):
            self._leave_out(line, "only a link, or no words")
            return
        remark = [*filter(is_remark, lead_ins[-1:]), words]
        if self._last_rule is not None and is_remark(remark[0]):
            rule = self.items[self._last_rule]
            if len(text := _continued(rule.text, " ".join(remark))) <= MAX_JOINED_LENGTH:
                self.items[self._last_rule] = rule.replace(text=text)
                return
        # A heading bans the items of its list. A paragraph beside that list says what it means itself.
        headings = [each for each in self._context() if not (is_prose and bans_its_items(each))]
        text = ": ".join(filter(None, [self._label, in_context(words, headings, lead_ins)]))
        is_doubtful = self._is_english and not may_instruct(text, list(self._headings.values()))
        self._last_rule = None if is_doubtful or left_out else len(self.items)
        self.items.append(
            Item(
                line=line,
                text=text.replace(": \n", ":\n"),
                headings=tuple(self._headings.values()),
                may_instruct=not is_doubtful,
                left_out=left_out,
            )
        )

    def _context(self) -> list[str]:
        """Return the headings above the current place, without a title that is only a name."""
        return [
            each
            for tag, each in self._headings.items()
            if tag != "h1" or not self._has_title or is_needed_title(each)
        ]

    def _leave_out(self, line: int, what: str) -> None:
        self.items.append(Item(line=line, left_out=what))

    def _as_exported(self, node: SyntaxTreeNode, kind: MemoryType) -> Item:
        start, end = node.map or (0, 0)
        first, *rest = self._lines[start:end]
        lines = [first.split(None, 1)[-1], *(line.removeprefix("  ") for line in rest)]
        text, _, fix = "\n".join(lines).strip().partition(f"\n{FIX_LABEL}")
        return Item(line=start + 1, text=text, type=kind, fix=fix or None, may_instruct=True)


def _outside_code(pattern: re.Pattern[str], text: str) -> str:
    """Remove what matches the pattern, but not from fenced blocks."""
    pieces = re.split(r"(?m)^(?=[ \t]*```)", text)
    return "".join(piece if at % 2 else pattern.sub("", piece) for at, piece in enumerate(pieces))


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 0


def _own_words(item: SyntaxTreeNode) -> str:
    own = [child.children[0].content for child in item.children if child.type == "paragraph"]
    return _clean(re.sub(r"^\[[ xX]\]\s+", "", " ".join(own)))


def _sub_items(item: SyntaxTreeNode) -> list[SyntaxTreeNode]:
    return [each for child in item.children if child.type in _LISTS for each in child.children]


def _is_detail(item: SyntaxTreeNode) -> bool:
    words = _own_words(item)
    return not (_sub_items(item) or _ONLY_A_LINK.fullmatch(words)) and is_detail(words)


def _cells(row: SyntaxTreeNode) -> list[str]:
    return [_clean(cell.children[0].content) for cell in row.children]


def _fenced(node: SyntaxTreeNode) -> str:
    """Return a block of code as the end of a rule's text, or an empty string if it is long."""
    code, language = node.content.strip(), "".join(re.findall(r"^\w+", node.info))
    return f"\n```{language}\n{code}\n```" if 0 < len(code) <= MAX_BLOCK_LENGTH else ""


def _stands_alone(words: str) -> bool:
    """True for a rule that neither refers to another nor makes an exception to it."""
    return is_rule(words) and not (
        is_remark(words) or allows(words) or _REFERS_BACK.search(sentences(words)[0])
    )


def _continued(text: str, more: str) -> str:
    joint = "\n" if text.endswith("```") else " " if text.endswith((".", "!", "?", *_COLONS)) else ". "
    return text + joint + more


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
    refers_back = _REFERS_BACK.search(parts[first])
    start = first - 1 if refers_back and first else first
    if refers_back and parts[0].startswith("`"):  # the paragraph is about what it opens with
        start = 0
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
