"""Reading the rules in a file such as AGENTS.md, each with the context that it needs to stand alone."""

from __future__ import annotations

from recall_core.base.records import Record
from recall_core.rule_files.front_matter import ON_REQUEST
from recall_core.rule_files.location import folder_of, within

__all__ = ["WrittenRule", "rules_in_file", "words_of_rule"]


class WrittenRule(Record):
    #: A statement that stands alone, with the lead-in or heading that it needs.
    text: str
    line: int
    #: Those above it, outermost first.
    headings: tuple[str, ...] = ()
    #: Where it holds, as `Memory.folder` says it, or None for the whole project.
    folder: str | None = None


def words_of_rule(text: str) -> str:
    """Return a rule's text without the spacing and last punctuation, which do not make it another rule."""
    return " ".join(text.split()).rstrip(".!;,")


def rules_in_file(path_from_root: str, text: str) -> list[WrittenRule]:
    """Return what could be an instruction in a rule file, in the file's order.

    A file that its host loads only on request has none, since its rules do not hold in ordinary work.
    """
    from recall_core.rule_files.markdown import items_in  # the Markdown parser is slow to import

    folder = folder_of(path_from_root)
    return [
        WrittenRule(text=item.text, line=item.line, headings=item.headings, folder=within(folder, item.text))
        for item in items_in(text)
        if item.may_instruct and not item.text.startswith(f"{ON_REQUEST}: ")
    ]
