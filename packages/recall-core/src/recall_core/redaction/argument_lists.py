"""Commands that are written as lists, as in Python's `Command '['mysql', '-pX']' returned ...`."""

from collections.abc import Callable, Iterable, Iterator

from recall_core.redaction.scanner import Span, compiled

_ITEM = r"""(?: '[^'\n]{0,200}+' | "[^"\n]{0,200}+" )"""
_LIST = rf"(?<=[\[(\s]) {_ITEM} (?: ,\s*+ {_ITEM} )++"


def find_with(find_in_line: Callable[[str], Iterable[Span]], text: str) -> Iterator[Span]:
    """Read each list of quoted strings as a command line, and yield the finds as spans of `text`."""
    if "'," not in text and '",' not in text:
        return
    for found in compiled(_LIST).finditer(text):
        items = list(compiled(_ITEM).finditer(text, *found.span()))
        line = " ".join(item[0][1:-1] for item in items)
        # The closing quote stands for the space after an item.
        places = [place for item in items for place in range(item.start() + 1, item.end())]
        yield from ((places[start], places[end - 1] + 1) for start, end in find_in_line(line) if start < end)
