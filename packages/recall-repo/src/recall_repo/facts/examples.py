"""Telling an example in a document, such as `mix test test/my_test.exs`, from a command to run as it is."""

import re
from collections.abc import Callable, Sequence

_PLACEHOLDER = re.compile(
    r"(?i)\[.*\]|.*…|(?:\S*[/=])?(?:my|your|some)[_-]\w.*|[a-z][\w/=-]*[_-]name|(?:\S*[/=_-])?foo(?:[\W_].*)?"
    r"|(?-i:(?:[A-Z]+_)*(?:FILE|PATH|DIR|NAME|MODULE|PACKAGE|CRATE|PATTERN))"
)
_PATH = re.compile(r"[\w.@/-]*(?:/[\w.@-]*|\w\.[a-z]\w{0,6})")
_PICKS_BY_NAME = re.compile(
    r"-[tgkeR]|--?(?:run|filter|f?grep|tests?|example|name|only|spec|Dtest|testNamePattern|testPathPatterns?)"
)
_TEST_FILE = re.compile(r"(?:(?:^|/)test_\w+|[_.](?:test|spec)|\wTests?)\.(?!\w*proj$)\w+(?::\d+)?$")
#: What follows one of these is written, so it need not be there.
_OUTPUT = re.compile(r"(?i)-o$|-.*(?:out|report|log|junit|profile|dir|build)")
_SUBCOMMANDS = ("run", "watch", "discover")


def is_example(purpose: str, arguments: Sequence[str], exists: Callable[[str], bool]) -> bool:
    """True if the arguments hold a placeholder, name a file that is not there, or pick out some tests."""
    for before, word in zip(("", *arguments), arguments, strict=False):
        is_value = before.startswith("-") and before != "--" and "=" not in before
        is_path = bool(_PATH.fullmatch(word)) and not word.startswith(("-", "@"))
        is_written = purpose in ("build", "docs") or (is_value and _OUTPUT.match(before))
        if (_PLACEHOLDER.fullmatch(word) or (is_path and not is_written)) and not exists(word):
            return True
        if purpose == "test" and _picks_tests(word, is_value, exists):
            return True
    return False


def _picks_tests(word: str, is_value: bool, exists: Callable[[str], bool]) -> bool:
    if word.startswith("-"):
        return bool(_PICKS_BY_NAME.fullmatch(word.partition("=")[0]))
    is_whole = is_value or word in _SUBCOMMANDS or "=" in word or exists(word)
    return bool(_TEST_FILE.search(word)) or not is_whole
