"""What a file's path says about it."""

import posixpath
import re
from functools import lru_cache

SETTINGS = "settings"
_BY_ENDING = {
    **dict.fromkeys((".py", ".pyi", ".pyw"), "python"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    ".tsx": "tsx",
    ".go": "go",
    ".rs": "rust",
    ".java": "java",
}
_SETTINGS_FILE = re.compile(r"[tj]sconfig.*\.json|package\.json|go\.mod")
_TEST = re.compile(
    r"(^|/)(tests?|__tests__|specs?|e2e)/|(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$"
    r"|[._-](test|spec)\.\w+$|(Tests?|IT)\.java$"
)
_HOLDS_TESTS = re.compile(r"(^|/)(test_[^/]*|tests?)\.py$|_tests?\.(py|go)$|/Test[^/]*$|(Tests?|IT)\.java$")


def language_of(path: str) -> str | None:
    """`SETTINGS` for a file that only says where imports lead."""
    name = path.rpartition("/")[2]
    return _BY_ENDING.get(name[name.rfind(".") :]) or (SETTINGS if _SETTINGS_FILE.fullmatch(name) else None)


@lru_cache(maxsize=50_000)
def family_of(path: str) -> str:
    """Files of one family can call each other."""
    language = language_of(path) or ""
    return "javascript" if language in ("typescript", "tsx") else language


@lru_cache(maxsize=50_000)
def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_runnable_test(path: str) -> bool:
    """Not a helper or fixture. In JavaScript and Rust, a test's name need not say what it is."""
    return is_test(path) and (family_of(path) in ("javascript", "rust") or bool(_HOLDS_TESTS.search(path)))


def module_name(path: str) -> str:
    """The last word of an import of this file."""
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    return posixpath.basename(folder) if stem in ("__init__", "index", "mod") else stem
