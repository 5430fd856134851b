"""Regular expressions in guards. They are RE2's, which take linear time whatever the pattern."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

from recall_core.base.errors import RecallError


class Shape(NamedTuple):
    """A regular expression that guards can use by its name."""

    regex: str
    description: str


# A name's shape allows folders before it, as a branch has, and endings after it, as a file has.
_NAME = r"\A(?:.*/)?[._]*{}_*(?:\.[A-Za-z0-9]+)*\z"
#: A Conventional Commits prefix, for a project that has types of its own.
ANY_TYPE = r"\A[\w-]+(?:\([^()\n]+\))?!?: \S"
SHAPES = {
    "<emoji>": Shape(
        r"[\x{1F000}-\x{1FAFF}\x{2600}-\x{2712}\x{2714}\x{2716}\x{2719}-\x{2767}\x{2795}-\x{2797}"
        r"\x{23E9}-\x{23FA}\x{2B50}\x{2B55}\x{FE0F}]",
        "an emoji",
    ),
    "<conventional-commit>": Shape(
        r"\A(?:feat|fix|build|chore|ci|docs|style|refactor|perf|test|revert)(?:\([^()\n]+\))?!?: \S",
        "a Conventional Commits prefix",
    ),
    "<kebab-case>": Shape(_NAME.format("[a-z0-9]+(?:-[a-z0-9]+)*"), "kebab-case"),
    "<snake_case>": Shape(_NAME.format("[a-z0-9]+(?:_+[a-z0-9]+)*"), "snake_case"),
    "<camelCase>": Shape(_NAME.format("[a-z][A-Za-z0-9]*"), "camelCase"),
    "<PascalCase>": Shape(_NAME.format("[A-Z][A-Za-z0-9]*"), "PascalCase"),
}


@lru_cache(maxsize=256)
def compiled(pattern: str, ignore_case: bool = False) -> Any:
    """Compile a pattern or a shape's name, with `^` and `$` at each line. Raises `RecallError`."""
    import re2  # type: ignore[import-untyped]  # it takes 5 ms, and few guards need it

    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = pattern in SHAPES or not ignore_case
    try:
        return re2.compile("(?m)" + (SHAPES[pattern].regex if pattern in SHAPES else pattern), options)
    except (re2.error, UnicodeError) as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error, re2.error) else "it is not text"
        raise RecallError(
            f"{pattern} is not an RE2 expression ({cause}). RE2 has no lookaround or backreferences."
        ) from None
