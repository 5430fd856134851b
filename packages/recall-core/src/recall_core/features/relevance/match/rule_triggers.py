"""A rule's triggers, worked out when it is stored."""

import re
from collections.abc import Iterable, Sequence

from recall_core.features.relevance.match import lexicon
from recall_core.features.relevance.match.forms import ANCHOR, COMMAND_FORM, FILE_FORM
from recall_core.features.relevance.match.keys import key_of, names_in, pairs, word_keys
from recall_core.features.relevance.match.roles import (
    Trigger,
    command_words,
    keys_of_glob,
    of_command,
    of_sentence,
)
from recall_core.language.negation import is_negative
from recall_core.language.words import words_of

#: From a key to the role that it has in the rule.
Triggers = dict[str, str]

MAX_LENGTH = 2000
MAX_NAMED = 12
MAX_INDEX_KEYS = 60
#: Plain words fill the index up to here. More would make an import slower, and find little more.
USUAL_INDEX_KEYS = 15

_CONCRETE = ("named", "private", "command", "tool", "path", "file", "literal", "flag")
_STRONG = (*_CONCRETE, "deed", "topic", "name", "choice", "scope", "format", "layer")
_PLAIN = ("word", "remark", "part", "aside", "common")
# A key that has several roles keeps the first.
_ROLES = (COMMAND_FORM, FILE_FORM, *_STRONG, ANCHOR, "host", *_PLAIN, "language", "phrase", "trait")
_RANKS = {role: rank for rank, role in enumerate(_ROLES)}

_SENTENCE_END = re.compile(r"(?<=[^\s.][.?!;])\s+|\n")
_QUOTED_COMMAND = re.compile(r"`(?:\w+=[^\s`]* )*((?:\./)?[a-z][\w/-]* [^`]*)`")
# The group is what may negate the verb.
_READING = re.compile(r"(?<![\w'])((?:[\w']+ ){1,3})(?:read|open|cat|look at)[ ,]")
_KEEPING_OUT = re.compile("(?:keep|stay) out of")
_FILE_TYPE = re.compile(r"\*(?:\.[\w+-]+){1,2}")
_NEW_FILES = re.compile(r"\b(?:new|create|add)\b[^,;]{0,20}\b(?:files?|class(?:es)?|modules?)\b")


def derive(text: str) -> Triggers:
    text = text[:MAX_LENGTH].replace("’", "'")
    lower = text.lower()
    words = set(words_of(lower))
    keys = set(map(key_of, words))
    sentences = _SENTENCE_END.split(text)
    found: list[Trigger] = []
    for sentence in sentences:
        is_story = len(sentences) > 1 and not lexicon.STORY.isdisjoint(sentence.lower().split())
        found += of_sentence(sentence, is_aside=is_story)
    for line in _QUOTED_COMMAND.findall(text):
        found += of_command(line.split())
    if _NEW_FILES.search(lower):
        found += [(f"new {key}", "path") for key, _ in found if key.startswith("*.")]
    if not lexicon.PROTECTING.isdisjoint(words):
        found += [(key, "path") for key, role in found if role == "scope" and key not in lexicon.WIDE_PLACES]
    if _KEEPING_OUT.search(lower) or any(map(is_negative, _READING.findall(lower))):
        found += [(key, "private") for key, role in found if role in ("path", "file", "scope")]
    triggers = _strongest(found)
    if not lexicon.TALK.isdisjoint(keys) and {*_CONCRETE, "deed", "topic"}.isdisjoint(triggers.values()):
        return {
            key: "remark" for key, role in triggers.items() if role in ("name", "choice", "word", "aside")
        }
    return triggers | {
        trait: "trait" for trait, signs in lexicon.TRAITS.items() if not signs.isdisjoint(keys)
    }


def with_named(
    triggers: Triggers,
    *,
    commands: Sequence[str],
    paths: Sequence[str],
    file_types: Sequence[str],
    terms: Sequence[str],
) -> Triggers:
    """Add what a model names. A command or a path is enough to show the rule; a term counts as code does."""
    found = list(triggers.items())
    for command in commands[:MAX_NAMED]:
        found += _of_named_command(command[:MAX_LENGTH].split())
    for glob in (*paths[:MAX_NAMED], *(f"*.{ending.lstrip('*.')}" for ending in file_types[:MAX_NAMED])):
        for each in _alternatives(glob[:MAX_LENGTH]):
            found += [(key, role) for key, role in _of_named_glob(each) if triggers.get(key) != "private"]
    for term in terms[:MAX_NAMED]:
        words = words_of(term[:MAX_LENGTH])
        found += [(key, "literal") for key in pairs(words)[-2:] or word_keys(words)]
    return _strongest(found)


def _of_named_command(tokens: Sequence[str]) -> list[Trigger]:
    """Return the triggers of a command that a model named.

    `go test -race` bears on any `go test`, which may lack the flag. `go -race` needs the flag.
    """
    words = command_words(tokens)
    keys = pairs(words)[-1:] or list(map(key_of, words))
    if not (flags := [token for token in tokens[1:] if token.startswith("-") and token.strip("-")]):
        return [(key, "named") for key in keys]
    given = [token for token in tokens[1:] if token in flags or token.isalnum()]
    form = " ".join([tokens[0].rpartition("/")[2], *given])
    return [(form, COMMAND_FORM), *((key, "named" if len(words) > 1 else ANCHOR) for key in keys)]


def _alternatives(glob: str) -> list[str]:
    """Spell out the first `{a,b}` in a glob."""
    if not (found := re.search(r"\{([^{}]*)\}", glob)):
        return [glob]
    return [glob.replace(found[0], choice.strip(), 1) for choice in found[1].split(",")[:MAX_NAMED]]


def _of_named_glob(glob: str) -> list[Trigger]:
    """A folder, a file or a file type is a key. Any other pattern, such as `*_test.go`, is a form."""
    names = [name for name in names_in(glob) if name.strip("*")]
    keys = keys_of_glob(glob)
    if not (names and "*" in names[-1]) or (len(names) == 1 and _FILE_TYPE.fullmatch(names[0])):
        return [(key, "scope" if key in lexicon.WIDE_PLACES else "named") for key in keys]
    anchors = [key for key in keys if "*" not in key[1:]] + word_keys(words_of(names[-1]))
    form = "/".join(names_in(glob)).removeprefix("**/").replace("**/", "*")
    return [(form, FILE_FORM), *((key, ANCHOR) for key in anchors)]


def index_keys(triggers: Triggers) -> list[str]:
    """The keys to look the rule up by. Its other triggers only add to a match, or take from it."""
    ranked = sorted(triggers, key=lambda key: _RANKS[triggers[key]])
    strong = [key for key in ranked if triggers[key] in (*_STRONG, ANCHOR)]
    plain = [key for key in ranked if triggers[key] in _PLAIN]
    # A script with no spaces has a key for each character, and any of them may be the one that is asked for.
    room = max(USUAL_INDEX_KEYS - len(strong), 5) + sum(not key.isascii() for key in plain)
    return (strong + plain[:room])[:MAX_INDEX_KEYS]


def grade_of(role: str) -> int:
    """Return how much a key in this role says of a rule, from 0 to 3."""
    if role in (*_CONCRETE, "deed", ANCHOR):
        return 3
    return 2 if role in _STRONG else 1 if role in ("word", "remark") else 0


def _strongest(found: Iterable[Trigger]) -> Triggers:
    triggers: Triggers = {}
    for key, role in found:
        if key not in triggers or _RANKS[role] < _RANKS[triggers[key]]:
            triggers[key] = role
    return triggers
