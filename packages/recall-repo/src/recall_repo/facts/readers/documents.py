"""What people wrote: instructions for agents, guides for contributors, and decision records."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from recall_core import rules_in
from recall_repo.facts.findings import Authority, Finding
from recall_repo.facts.purposes import from_commands
from recall_repo.facts.tree import Source

_FIRM = re.compile(r"(?i)\b(?:never|always|must|only|do not|don't|forbidden)\b")
# A command that is named beside these may be one to keep away from.
_WARNING = re.compile(r"(?i)\b(?:never|not|avoid|instead|forbidden|deprecated|wrong|bad)\b|n['’]t|[❌🚫⛔]")
_FOR_CONTRIBUTORS = re.compile(r"(?i)develop|contribut|\btest|\bbuild|\blint|hacking|from source|\bscripts")
_STATUS = re.compile(r"(?im)^[\W_]{0,8}status[\W_]{1,12}(\w+)")
_NOT_A_RECORD = re.compile(r"(?i)readme|index|template")


def instructions(source: Source) -> Iterator[Finding]:
    text = source.text()
    yield from from_commands(_commands(text), Authority.INSTRUCTIONS, source.exists)
    for rule in sorted(rules_in(text), key=lambda rule: not _FIRM.search(rule)):
        yield Finding("convention", rule)


def guide(source: Source) -> Iterator[Finding]:
    """Most of a README is for the product's users, whose commands are not a contributor's."""
    is_readme = source.name == "README.md"
    commands = _commands(source.text(), under=_FOR_CONTRIBUTORS if is_readme else None)
    yield from from_commands(commands, Authority.CI if is_readme else Authority.GUIDE, source.exists)


def decision(source: Source) -> Iterator[Finding]:
    if _NOT_A_RECORD.search(source.name):
        return
    text = source.text()
    status = _STATUS.search(text)
    is_replaced = re.search(r"(?im)^[\W_]{0,8}superseded by", text)
    if is_replaced or (
        status and status[1].lower() not in ("accepted", "approved", "adopted", "implemented")
    ):
        return
    if heading := re.search(r"(?m)^(?:# |title:)(.+)", text):
        title = re.sub(r"(?i)^(?:adr[ -]?\d+\W*|\d+[.:) -]+)", "", heading[1].strip(" \"'#"))
        yield Finding("decision", title.rstrip("."))


def _commands(text: str, under: re.Pattern[str] | None = None) -> Iterator[str]:
    """Lines of code blocks and code spans, optionally only `under` a heading that matches."""
    headings: dict[str, str] = {}
    opened = lead_in = ""
    for token in MarkdownIt("commonmark").disable("inline").parse(text):
        if token.type == "heading_open":
            opened = token.tag
        elif opened:
            headings = {tag: words for tag, words in headings.items() if tag < opened} | {
                opened: token.content
            }
            opened = lead_in = ""
        elif token.content:
            sections = " ".join(words for tag, words in headings.items() if tag != "h1")
            if token.type == "inline" and token.content.endswith(":"):
                lead_in = token.content.rpartition(". ")[2]
            if (under and not under.search(sections)) or _WARNING.search(f"{sections} {lead_in}"):
                continue
            if token.type == "inline":
                yield from _spans(token.content)
            elif token.type in ("fence", "code_block"):
                lines = token.content.replace("\\\n", " ").splitlines()
                yield from (line for line in lines if not _WARNING.search(line))


def _spans(paragraph: str) -> Iterator[str]:
    for sentence in re.split(r"(?<=[.!]) |\n", paragraph):
        for span in re.findall(r"`([^`]+)`", _WARNING.split(sentence)[0]):
            # A lone word may be no more than a tool's name.
            if " " in span or re.search(rf"(?i)(?:\brun|\bwith|:\W*) `{re.escape(span)}`", sentence):
                yield span
