"""What a heading, or a label before a colon, says of the rules under it.

It may only file them under a topic, limit them ("Frontend"), name their files ("Python") or ban its items.
"""

from __future__ import annotations

import re

from recall_core.base.text import vocabulary
from recall_core.language.stems import stem
from recall_core.language.words import STOP_WORDS, words_of

_TOPICS = frozenset(
    map(
        stem,
        vocabulary("""
            rule convention guideline guide standard policy practice instruction requirement constraint note
            restriction boundary guardrail principle preference tip pitfall gotcha etiquette hygiene quality
            general critical important key core hard strict strictly best common mandatory essential project
            repo repository agent ai assistant claude development dev workflow flow process style code coding
            naming name format formatting structure layout organization safety security communication tone
            writing git github version control commit message branch branching pr pull request tool tooling
            mcp command file dependency package management manager never always dont do not forbidden
            operation action thing pattern anti-pattern mistake api function library import shell dangerous
            destructive absolute absolutely lint linting linter check checklist build step verification
            validation required must pre change changelog ci type typing work done definition
            first final static how verify
        """),
    )
)
_JAVASCRIPT = "*.js *.jsx *.mjs *.ts *.tsx *.vue *.svelte"
#: The files of each language, by a pattern for its names.
_LANGUAGES = {
    "python": "*.py *.ipynb",
    "typescript": "*.ts *.tsx",
    "javascript|react": _JAVASCRIPT,
    "rust": "*.rs",
    "golang|(?-i:Go)(?! (?:to|through|live|ahead|back)\\b)": "*.go",
    "java": "*.java",
    "kotlin": "*.kt *.kts",
    "swift": "*.swift",
    "dart": "*.dart",
    "ruby": "*.rb *.rake",
    "php": "*.php",
    "elixir": "*.ex *.exs *.heex",
    "c#": "*.cs",
    r"c\+\+": "*.c *.h *.cc *.cpp *.hpp",
    "s?css": "*.css *.scss",
    "markdown": "*.md *.mdx",
    "sql": "*.sql",
    "(?:bash|shell) script(?:s|ing)?": "*.sh",
}
_LANGUAGE = re.compile(
    r"(?<![\w-])(?:{})(?![\w+#])".format("|".join(f"({each})" for each in _LANGUAGES)), re.I
)
_TESTS = re.compile(r"\b(?:(?:unit|integration|e2e) )?(?:test(?:s|ing)?|e2e|specs|mock(?:s|ing))\b", re.I)
_LIMITING = re.compile(
    r"\b(?:when\w*|(?:before|after|in|inside)(?=[ -])|if|unless|only|while|during"
    r"|for (?!(?:\w+ )?(?:claude|agents?|ai)\b)\w+"
    r"|front.?end|back.?end|windows|macos|linux|ios|android|production|staging|legacy)\b|`|\w/(?:\s|$)",
    re.I,
)
_BANNING = re.compile(
    r"\b(?:forbidden|banned|prohibited|disallowed|off[- ]limits|not (?:allowed|permitted)|don'?ts|avoid"
    r"|(?:never|don't|do not|not)(?: ever)?(?: to)? (?:do|use|run))\b",
    re.I,
)


def is_topic(heading: str) -> bool:
    """True if the heading says nothing of where or when its rules hold."""
    words = [word for word in words_of(heading) if word not in STOP_WORDS and not word.isdigit()]
    return "`" not in heading and "/" not in heading and _TOPICS.issuperset(map(stem, words))


def is_limiting(heading: str) -> bool:
    """True if the heading surely names a place, a platform or an occasion."""
    return bool(_LIMITING.search(heading))


def is_about_tests(heading: str) -> bool:
    return bool(_TESTS.search(heading))


def language_files(heading: str) -> tuple[str, ...]:
    """Return the globs for the files of each language that the heading names."""
    files = list(_LANGUAGES.values())
    named = (files[(found.lastindex or 0) - 1] for found in _LANGUAGE.finditer(heading))
    return tuple(dict.fromkeys(" ".join(named).split()))


def names_files(heading: str) -> bool:
    """True if the heading is about tests or a language."""
    return is_about_tests(heading) or bool(language_files(heading))


def without_files(heading: str) -> str:
    """Return the heading without its words for tests and languages."""
    return _TESTS.sub("", _LANGUAGE.sub("", heading))


def has_banning_words(heading: str) -> bool:
    """True for words such as "forbidden" or "never use", which say more than a mere negation does."""
    return bool(_BANNING.search(heading))


def bans_its_items(heading: str) -> bool:
    """True for a heading such as "Forbidden Git Operations", which says nothing else."""
    rest, count = _BANNING.subn("", heading)
    return bool(count) and is_topic(rest) and not re.search(r"(?i)\b(?:do'?s?|always|required|must)\b", rest)
