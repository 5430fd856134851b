"""The parts of a project that a rule names in words, as globs."""

from __future__ import annotations

import re
from typing import NamedTuple

from recall_core.base import wildcards
from recall_core.base.guard import MAX_PATTERNS, Guard
from recall_core.features.guards.plain.names import path_in
from recall_core.features.guards.plain.reading import match_start, strip_start, unquoted
from recall_core.features.guards.plain.words import EXTENSIONS, INSTALLERS

IN = r"(?:in|inside|under|within|from)"

_TESTS = "test tests __tests__ spec specs e2e *Tests test_* *_test.* *.test.* *.spec.* *Test.* conftest.py"
TEST_PATHS = (*_TESTS.split(), "*Tests.*", "androidTest")

#: The globs for each place, by its name in the singular.
PLACES = {
    "test": TEST_PATHS,
    "spec": TEST_PATHS,
    "e2e": ("e2e", "*.e2e.*"),
    "stylesheet": ("*.css", "*.scss"),
    "style": ("*.css", "*.scss"),
    "typescript": ("*.ts", "*.tsx"),
    "javascript": ("*.js", "*.jsx", "*.mjs"),
    "python": ("*.py",),
    "kotlin": ("*.kt",),
    "rust": ("*.rs",),
    "ruby": ("*.rb",),
    "c#": ("*.cs",),
    "main": ("main.*", "cmd"),
    "header": ("*.h", "*.hpp"),
    "notebook": ("notebooks", "*.ipynb"),
    "template": ("templates", "*.html", "*.blade.php", "*.erb", "*.twig", "*.heex", "*.j2", "*.vue"),
    "dockerfile": ("Dockerfile*", "*.Dockerfile"),
}
# Kinds of code whose folders and files are named after them.
_ROLE = re.compile(r"(?:model|controller|component|view|migration|handler|script|widget)s?")
_BEFORE_PLACE = (
    rf"(?:any|all)(?: of)?|the|an?|our|new|unit|(?:\w+ )?(?:files?|code|scripts|anything) {IN}|{IN}"
)
# These may follow a place's name, as in "test files".
_KIND = r"folder|directory|dir|files?|code|class(?:es)?|tasks|tests|sources|modules?"

# Each language's files, and what shows that a rule is about it.
_LANGUAGES = {
    "*.py *.ipynb": r"Python|Django|\blogging\.\w|structlog|loguru|pathlib|__\w+__|import \*(?! as)",
    "*.js *.jsx *.mjs *.ts *.tsx": r"Script\b|React|console\.\w|process\.env|\bconst\b|[` ]===?[` ]",
    "*.swift": r"Swift|os\.Logger|os_log|OSLog|NSLog|\bUI[A-Z][a-z]",
    "*.dart": r"Dart|Flutter|debugPrint|developer\.log",
    "*.rb *.rake": r"Ruby|Rails|\bputs\b",
    "*.kt *.kts *.java": r"Kotlin|Java\b|Timber|(?i:slf4j)|System\.out|\bval\b|[` ]!![` ]",
    "*.go": r"\bslog\b|\bfmt\.\w|zerolog",
    "*.rs": r"Rust|tracing::|\b(?:dbg|e?println|panic)!",
    "*.php": r"PHP|Laravel|Log::|var_dump",
    "*.cs": r"C#|ILogger|Console\.Write",
    "*.c *.h *.cc *.cpp *.hpp": r"C\+\+|\bLOG_[A-Z]|ESP_LOG",
}


class Places(NamedTuple):
    """The globs for the places that a text starts with, and the text after them."""

    globs: tuple[str, ...]
    rest: str


def places_at(text: str, *, may_guess: bool = False) -> Places | None:
    """Read the list of places that the text starts with, if it starts with one.

    `may_guess` lets a word such as "serializers" name a folder. It is not for an exception to a rule, where a
    wrong guess would stop what the rule allows.
    """
    text = strip_start(_BEFORE_PLACE, text)
    word, _, rest = re.sub(r"^[A-Z]\w+ (?=templates?\b)", "", text).partition(" ")
    if not (globs := _globs(word, rest, may_guess)):
        return None
    rest = strip_start(_KIND + ("|chart|package|crate|app|service" if globs[0].endswith("*") else ""), rest)
    if (more := match_start("or|and", rest)) and (others := places_at(more.rest, may_guess=may_guess)):
        return Places((*globs, *others.globs), others.rest)
    return Places(globs, rest)


def _globs(word: str, rest: str, may_guess: bool) -> tuple[str, ...]:
    """Return the globs for the place that one word names, or none."""
    name = unquoted(word)
    if path := path_in(word, rest):
        return (path,)
    if re.fullmatch(r"[a-z]+(?:[-_][a-z]+)+", name) and match_start("chart|package|crate|module", rest):
        return (f"*{name}*",)
    if word != name or match_start("folder|directory|dir", rest):
        return (name,) if re.fullmatch(r"[\w-]+", name) else ()
    singular = name.lower().removesuffix("s")
    if known := PLACES.get(name.lower()) or PLACES.get(singular):
        return known
    if name.lower() in EXTENSIONS and (not rest or match_start(_KIND, rest)):
        return (f"*.{name.lower()}", *(["*.yml"] if singular == "yaml" else []))
    is_guessed = may_guess and re.match(r"\w{3,}[eo]rs |(?:form|service|job)s |\w+s files?", f"{name} {rest}")
    if is_guessed or _ROLE.fullmatch(name.lower()):
        return (
            f"{singular}s",
            f"{singular.title()}s",
            f"{singular}s*.*|*_{singular}.*|*.{singular}.*|*{singular.title()}.*",
        )
    return ()


def inside(guard: Guard, globs: tuple[str, ...]) -> list[Guard]:
    """Return the guard as it holds in these places alone, or no guard if its own paths are elsewhere."""
    if set(guard.paths) <= set(globs) and guard.paths:
        return [guard]
    if guard.paths:
        own = "|".join(guard.paths).split("|")
        shared = (filter(None, (_overlap(glob, each) for each in own)) for glob in "|".join(globs).split("|"))
        globs = tuple(dict.fromkeys(each for paths in shared for each in paths))
        if len(globs) > MAX_PATTERNS:
            globs = tuple("|".join(globs[at : at + 4]) for at in range(0, len(globs), 4))
    return [guard.replace(paths=globs)] if globs else []


def _overlap(one: str, other: str) -> str:
    """Return a glob for the files that both globs cover, or an empty string if there is none."""
    for outer, inner in ((one, other), (other, one)):
        if wildcards.covers(outer, inner):
            return inner
    for outer, inner in ((one, other), (other, one)):
        if not names_a_file(outer):
            return f"{outer.removesuffix('/**').rstrip('/')}/**/{inner.removeprefix('**/')}"
        if inner.startswith("*.") and "*" not in inner[1:] and outer.endswith(".*"):
            return outer[:-2] + inner[1:]
    return ""


def names_a_file(glob: str) -> bool:
    """True if the glob ends in a file's name or type, and not in a folder."""
    return "." in glob.rpartition("/")[2][1:]


def excepting(guard: Guard, globs: tuple[str, ...]) -> list[Guard]:
    """Return the guard with these places exempt, or no guard if their paths would not exempt them."""
    # A library is installed for a whole project, and a command that tests run does not run in their folder.
    is_about_tests = "tests" in globs and "spec" in globs
    if guard.programs == (INSTALLERS,) or (is_about_tests and guard.kind == "command"):
        return []
    return [guard.replace(except_paths=(*guard.except_paths, *globs))]


def in_its_language(guard: Guard, rule: str) -> Guard:
    """Exempt the languages that the rule is not about from a content guard that has no paths.

    Many languages have a `print`, and a rule about Python's says nothing of the others.
    """
    if guard.kind != "content" or guard.paths or len(guard.except_paths) >= MAX_PATTERNS:
        return guard
    others = [files for files, signs in _LANGUAGES.items() if not re.search(signs, f" {rule} ")]
    if len(others) == len(_LANGUAGES):
        return guard
    return guard.replace(except_paths=(*guard.except_paths, "|".join(" ".join(others).split())))
