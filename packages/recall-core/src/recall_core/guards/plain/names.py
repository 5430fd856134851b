"""Telling from one word whether it names a path, a piece of code or a library."""

from __future__ import annotations

import re

from recall_core.guard_language import Guard
from recall_core.guards.plain.clauses import unquoted
from recall_core.guards.plain.words import BUILT_INS, EXTENSIONS, FILE_NAMES, INSTALLERS, KEYWORDS

_CODE = re.compile(
    r"[.@$]?[A-Za-z_]\w*(?:(?:\.|::|->|/)[A-Za-z_]\w*)*(?:!|\(\S*\)|!\(\))?|@[\w-]+|<\w+>|\|\w+|#\[\S+\]",
    re.A,
)
_DIRECTIVE = re.compile(
    r"(?:#|//) ?\w|@?ts-|eslint-|noqa|nolint|type: ?ignore|rubocop:|swiftlint:|TODO|FIXME"
)
_LIBRARY = re.compile(r"(?:@[\w-]+/)?[A-Za-z][\w-]+", re.A)


def path_in(word: str, following: str = "") -> str | None:
    path = unquoted(word)
    if not re.fullmatch(r"[\w.*~/@+\[\]-]+", path) or not re.search(r"\w", path) or path.lower() == "and/or":
        return None
    stem, dot, extension = path.rpartition(".")
    if dot and not stem and (extension in EXTENSIONS or following.startswith("files")):
        return ".env" if path == ".env" else f"*{path}"
    is_file = dot and extension in EXTENSIONS and path.lower() not in ("node.js", "next.js", "vue.js")
    return path if is_file or "/" in path or path[0] in ".*" or path.lower() in FILE_NAMES else None


def code_guard(word: str) -> Guard | None:
    code, is_quoted = unquoted(word), word.startswith("`")
    if _DIRECTIVE.match(code):
        return Guard(kind="content", patterns=(code,), look_in=("comments",))
    has_marks = _CODE.fullmatch(code) and re.search(r"[._@$(<\[:|]|!$|^[a-z]+[A-Z]\w\w|[a-z][A-Z][a-z]", code)
    is_shaped = has_marks and not re.search(
        r"[a-z_](?:Case|_case|Script)$|^Git|\.(?:com|org|io|net|js)$|^(?:i|mac)[A-Z]", code
    )
    is_file = path_in(word) and not re.fullmatch(r"\.(?!env)\w+", code)
    # `*` in a pattern is any text, and a short word is too likely to be something else's name.
    if is_file or "*" in code or not (is_shaped or code in KEYWORDS or (is_quoted and len(code) > 2)):
        return None
    pattern = KEYWORDS.get(code) or re.sub(r"(?<=[\w!]\()(?:\.\.\.)?\)$|(?<=[A-Z])\)$|(?<=\w)>$", "", code)
    pattern = pattern.replace("(...)]", "(")
    name = pattern.removesuffix("(")
    if name in BUILT_INS:
        others = tuple(f"{before}{name}(" for before in (".", "->", "def ", "function ", "func "))
        return Guard(kind="content", patterns=(f"{name}(",), unless=others)
    return Guard(kind="content", patterns=(pattern,))


def library_guards(word: str) -> list[Guard]:
    name = unquoted(word).lower()
    if not _LIBRARY.fullmatch(name):
        return []
    module = name.replace("-", "_")
    imports = (
        *(f"{before}'{name}{after}" for before in ("from ", "require(", "import ") for after in "'/"),
        *(f"^{before}{module}" for before in ("import ", "from ", "import org.", "import com.")),
        *(f"^use {module}::", f"^using {unquoted(word)}", f"^import {unquoted(word)}", f"'package:{module}/"),
        *(["ioutil."] if name == "ioutil" else []),
    )
    named = "|".join([*(name + version for version in ("", "@*", "==*", ">*", "[*")), f"{unquoted(word)}.*"])
    adding = Guard(
        kind="command",
        programs=(INSTALLERS,),
        subcommand=("add|install|i|get|require|pub",),
        arguments=(named,),
        unless=("remove",),
    )
    return [Guard(kind="content", patterns=imports), adding]
