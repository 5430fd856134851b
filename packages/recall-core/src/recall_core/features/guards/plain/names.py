"""Telling from one word whether it names a path, a piece of code or a library."""

from __future__ import annotations

import re

from recall_core.base.guard import Guard
from recall_core.features.guards.plain.reading import Reading, match_start, strip_start, unquoted
from recall_core.features.guards.plain.words import (
    BUILT_INS,
    EXTENSIONS,
    FILE_NAMES,
    INSTALLERS,
    KEYWORDS,
    PAIRED_WORDS,
)

# Punctuation and capitals that show a word to be code.
_CODE_MARKS = re.compile(r"[.@$:*#|<{]\w|\w[_(\[=]|\w(?:!$|->)|^[a-z]+[A-Z]\w\w|[a-z][A-Z][a-z]")
# Words that have such marks and are still not code: "camelCase", "GitHub", "Node.js".
_NOT_CODE = re.compile(
    r"[a-z_](?:Case|_case|Script)$|^Git|\.(?:com|org|io|net|js)$|^(?:i|mac)[A-Z]|://|^[#$<]?\d|\(s\)|\w\*+$"
)
# Code that stands in a comment.
_DIRECTIVE = re.compile(
    r"(?:# |// ?)\w|@?ts-|eslint-|#?(?:noqa|nosec|nolint|type: ?ignore)|rubocop:|swiftlint:|#?TODO|FIXME"
)
_SQL = re.compile(r"select \*|(?:drop|truncate|alter) (?:table|column)|insert into|delete from", re.I)
_STYLES = ("*.css", "*.scss", "*.sass", "*.less", "*.vue", "*.svelte", "*.html")
_DEFINING = ("def ", "function ", "func ", "fn ", "fun ")
# How a plain word is written as each kind of thing. As a selector or a key it has no one form.
_FORMS = {
    "attributes?|props?": "`{}=`",
    "tags?|elements?": "`<{}`",
    "decorators?": "`@{}`",
    "macros?": "`{}!`",
    "selectors?|keys?|filters?|options?|files?|folders?|tasks?|scripts?|commands?|hooks?": "",
}
_NOT_A_PATH = re.compile(r"(?i:and/or$)|(?:origin|upstream)/(?:main|master|develop|dev)$")
# Without backticks, a slash between capitals or numbers is English: "CI/CD", "24/7".
_PAIR = re.compile(r"[A-Z\d]+(?:/[A-Z\d]+)+")
#: In lower case it may be either: "src/gen", "logging/metrics".
LOWER_PAIR = re.compile(r"[a-z]+(?:/[a-z]+)+")
FOLDER = "folder|directory|dir"
_LIBRARY = re.compile(r"(?:@|node:)?[A-Za-z][\w-]+(?:[./][\w-]+)*", re.A)


def path_in(word: str, following: str = "") -> str | None:
    """Return the path or glob that the word names, if any. `following` is the text after the word."""
    path = unquoted(word)
    if not re.fullmatch(r"[\w.*~/@+\[\]-]+", path) or not re.search(r"\w", path) or _NOT_A_PATH.match(path):
        return None
    if _PAIR.fullmatch(word) or (_is_pair_of_keywords(path) and not match_start(FOLDER, following)):
        return None
    stem, dot, extension = path.rpartition(".")
    if dot and not stem and (extension in EXTENSIONS or following.startswith("files")):
        return ".env" if path == ".env" else f"*{path}"
    is_file = dot and extension in EXTENSIONS and path.lower() not in ("node.js", "next.js", "vue.js")
    is_marked = "/" in path or path[0] == "." or ("*" in path and not re.fullmatch(r"\*[a-z]+[A-Z]\w+", path))
    is_known = path.lower() in FILE_NAMES or stem == "Dockerfile" or path in ("LICENSE", "NAMESPACE")
    return path if is_file or is_marked or is_known else None


def _is_pair_of_keywords(text: str) -> bool:
    words = text.split("/")
    return len(words) > 1 and all(PAIRED_WORDS & {word, word.removesuffix("s")} for word in words)


def code_guard(word: str) -> Guard | None:
    """Return a guard against adding the code that the word names, or None if it is not code."""
    code, is_quoted = unquoted(word), word.startswith("`")
    if _DIRECTIVE.match(code):
        patterns = code.split("/") if _PAIR.fullmatch(code) else [code]  # as in "TODO/FIXME"
        return Guard(kind="content", patterns=tuple(patterns), look_in=("comments",))
    is_file = path_in(word) and (code[1:] in EXTENSIONS or not re.fullmatch(r"\.(?!env)\w+", code))
    is_marked = _CODE_MARKS.search(code) and not _NOT_CODE.search(code)
    # Even in backticks, one or two letters are too likely to be something else's name.
    is_code = re.search(r"...|[^\w.-]{2}", code) if is_quoted else is_marked
    is_elsewhere = re.match(r"(?i)mcp__|(?:co-?authored|signed-off)-by", code)  # a tool or a trailer
    is_branch = code in ("main", "master", "develop")
    if _is_pair_of_keywords(code):  # nobody's code has the slash
        return None
    if "`" in code or is_file or is_elsewhere or is_branch or not (is_code or code in KEYWORDS):
        return None
    pattern = KEYWORDS.get(code) or _pattern(code)
    if re.search(r"[(!][a-z][ )]", pattern):  # a sample such as `check(a == b)` is in nobody's code
        return None
    if (name := pattern.removesuffix("(")) in BUILT_INS:
        return call_guard(name)
    if _SQL.match(code):
        return Guard(kind="content", patterns=(pattern,), look_in=("code", "strings"), ignore_case=True)
    if pattern == "!important":  # in a program, that negates a variable
        return Guard(kind="content", patterns=(pattern,), paths=_STYLES)
    # `==` is also the start of `===` and the end of `!==`.
    longer = () if re.search(r"\w|\*|!", pattern) else (pattern + pattern[-1], f"!{pattern}")
    # To define a function of that name is not to use the thing.
    defined = tuple(f"{each}{pattern}(" for each in _DEFINING if re.fullmatch("[a-z]+", pattern))
    return Guard(kind="content", patterns=(pattern,), unless=longer + defined)


def as_written(word: str, following: str) -> str:
    """Return the code that "`style` attributes" stands for, or an empty string if no code shows the thing."""
    code = unquoted(word)
    if re.fullmatch(r"`\w+\.\*`", word):  # any member, as in `console.*`
        return "" if match_start("imports?", following) else f"`{code[:-1]}…(`"
    if re.fullmatch(r"`[\w.]+[?!]?/\d`", word):  # Elixir names a function with its arity
        return f"`{code[:-2]}(`"
    if re.fullmatch(r"`[a-z]+`", word) and code not in KEYWORDS:
        noun = strip_start(r"(?:or|and) `\w+`(?:-based)?", following)
        for kind, form in _FORMS.items():
            if match_start(kind, noun):
                return form.format(code)
    return word


def call_guard(name: str) -> Guard:
    """Return a guard against calling a function, which spares methods and definitions of that name."""
    others = tuple(f"{before}{name}(" for before in (".", "->", *_DEFINING))
    return Guard(kind="content", patterns=(f"{name}(",), unless=others)


def sparing_definitions(guard: Guard) -> Guard:
    """Let a function be defined, if the guard is against calling it."""
    if guard.unless or not re.fullmatch(r"\w+\(", call := guard.patterns[0]):
        return guard
    return guard.replace(unless=tuple(before + call for before in _DEFINING))


def code_phrase_at(act: str) -> Reading | None:
    """Read an act whose verb is part of the code, as in "set `a` to b" and "catch Throwable"."""
    if found := match_start(r"set (`[\w.-]+`|\w+[_.-][\w.-]+) to `?([\w-]+)`?", act):
        forms = ["{}: {}", '{}: "{}"', '"{}": {}', '"{}": "{}"', "{} = {}", '{} = "{}"']
    elif found := match_start(r"(?:catch|rescue) (?:an? )?`?((?-i:[A-Z]\w*[^s\W]))`?", act):
        forms = ["rescue {}", "except {}", "catch ({}"]
    elif found := match_start(r"(?:raise|throw) (?:an? )?`?((?-i:[A-Z]\w*(?:Error|Exception)))`?", act):
        forms = ["raise {}", "throw {}", "throw new {}"]
    elif found := match_start(r"import (`\w+`) from `?([\w@/.-]+)`?", act):
        forms = [f"import {{{{*{{0}}{end} from '{{1}}'" for end in ("}}", ",*}}")] + ["from {1} import *{0}"]
    else:
        return None
    patterns = tuple(form.format(*map(unquoted, found.match.groups())) for form in forms)
    return Reading([Guard(kind="content", patterns=patterns)], found.rest)


def _pattern(code: str) -> str:
    """Turn code, as a rule quotes it, into a guard's pattern."""
    # Leave brackets open, so that `print()`, `f(...)` and `<Foo>` match whatever is put in them.
    pattern = re.sub(r"(?<=[\w!]\()(?:\.\.\.)?\)\]?$|(?<=[A-Z])\)$|(?<=\w)>$", "", code)
    # A made-up argument stands for any.
    pattern = re.sub(r"(?<=\w\()(?:[^()]*\bfoo\b.*|[a-z]\)$)", "", pattern)
    pattern = pattern.replace("*", r"\*")  # a star that the rule wrote is only a star
    pattern = re.sub(r"^from (?:\w|foo|module) ", "from ... ", pattern)
    pattern = re.sub(r"^(\{@\w+)\}$", r"\1", pattern)
    # An ellipsis, or the gap in `{!! !!}`, stands for anything.
    return re.sub(r"^([{<\[][^\w\s]+) (?=[^\w\s]+$)|(?<=\S) ?(?:\.\.\.|…) ?(?=\W| import)", r"\1*", pattern)


def library_guards(word: str) -> list[Guard]:
    """Return guards against importing and installing a library, or none if the word cannot name one."""
    name = re.sub(r"^(@[\w-]+)/\*$", r"\1", unquoted(word).lower())  # every package of a scope
    if not _LIBRARY.fullmatch(name) or name.rpartition(".")[2] in EXTENSIONS or _is_pair_of_keywords(name):
        return []
    module = name.replace("-", "_")
    imports = [
        *(f"{before}'{name}{after}" for before in ("from ", "require(", "import ") for after in "'/"),
        *(f"^{before}{module}" for before in ("import ", "from ", "import org.", "import com.")),
        *(f"^use {module}::", f"^using {unquoted(word)}", f"^import {unquoted(word)}", f"'package:{module}/"),
    ]
    # Go lists its imports in a block, where no keyword is on the line.
    if name == "ioutil":
        imports.append("ioutil.")
    elif "." in name and "/" in name:
        imports.append(f"^'{name}'")
    versions = (name + version for version in ("", "@*", "==*", ">*", "[*", f"*/{name}"))
    named = "|".join([*versions, f"{unquoted(word)}.*"])
    adding = Guard(
        kind="command",
        programs=(INSTALLERS,),
        subcommand=("add|install|i|get|require|pub",),
        arguments=(named,),
        unless=("remove",),
    )
    return [Guard(kind="content", patterns=tuple(imports)), adding]
