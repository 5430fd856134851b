"""The role that each word has in a rule's sentence."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile

from recall_core.features.relevance.match import lexicon
from recall_core.features.relevance.match.keys import key_of, names_in, pairs, word_keys
from recall_core.features.relevance.match.topics import DEEDS, topics_of
from recall_core.language.words import FILLER, words_of

#: A key and its role.
Trigger = tuple[str, str]

_CODE_MARK = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\w[._:=/]+\w|\w\(|^[.@#$%<]\w|\w[!=]$")
_FILE_NAME = re.compile(r"[\w.*-]*\.[a-z]\w*")


def of_sentence(sentence: str, *, is_aside: bool) -> list[Trigger]:
    tokens = sentence.split()
    found: list[Trigger] = []
    stated: list[str] = []
    earlier = before = ""
    for at, token in enumerate(tokens):
        lower = token.lower()
        is_aside |= lower in lexicon.REASONS or (before[-1:] == "," and lower in lexicon.SUBJECTS)
        # After an option, a path is only that option's value.
        is_place = before.startswith(("-", "`-")) or (
            before in lexicon.PLACING and earlier not in lexicon.CONTENTS
        )
        role = "choice" if before in lexicon.CHOOSING else "word"
        if is_aside:
            role = "aside"
        is_name = token[0].isupper() and (at > 0 or (token.isupper() and lower not in FILLER))
        words, triggers = _of_token(token, "name" if is_name else role, is_place)
        found += triggers
        if not is_aside:
            stated += words
        program = token.strip(".,:;()").removeprefix("./")
        if program in lexicon.ANY_PROGRAM and before not in lexicon.PROGRAMS:
            found += _of_program(program, tokens[at : at + 5])
        elif lower in ("cli", "command", "commands") and before.isalpha():
            found += [(key, "tool") for key in word_keys([before]) if key not in lexicon.COMMON]
        earlier, before = before, lower
    neighbours = pairs(stated)
    topics = topics_of((*map(key_of, stated), *neighbours), "said")
    phrases = zip(neighbours, pairwise(stated), strict=True)
    found += [(topic, "deed" if topic in DEEDS else "topic") for topic in topics]
    return found + [
        (key, "phrase")
        for key, words in phrases
        if FILLER.isdisjoint(words) and not all(map(_is_common, words))
    ]


def of_command(tokens: Sequence[str]) -> list[Trigger]:
    """Return a command's triggers.

    A program that is named with a subcommand is only its host: `git stash` is not about all of git.
    """
    words = command_words(tokens)
    if len(words) < 2:
        return [(key_of(word), "host" if word == "git" else "tool") for word in words]
    *leading, last = pairs(words)
    return [(key_of(words[0]), "host"), *((key, "phrase") for key in leading), (last, "command")]


def command_words(tokens: Sequence[str]) -> list[str]:
    """The program and its subcommands, as far as the first option or path."""
    subcommands = takewhile(lambda token: token[0].isalpha() and "/" not in token, tokens[1:4])
    return words_of(" ".join((*(token.rpartition("/")[2] for token in tokens[:1]), *subcommands)))


def keys_of_glob(glob: str) -> list[str]:
    """Return the most specific of the keys that a file at this path, or under it, would have."""
    names = names_in(glob)
    if fixed := [name for name in names if "*" not in name][-2:]:
        # `.env` is a name, and `.tf` is a file type.
        return ["/" + "/".join(fixed), *([f"*{glob}"] if fixed == [glob] and glob[0] == "." else [])]
    endings = names[-1].partition(".")[2].strip("{}").split(",") if names else []
    return [f"*.{ending}" for ending in endings if ending.strip("*")]


@lru_cache(maxsize=16_384)
def _of_token(token: str, role: str, is_place: bool) -> tuple[Sequence[str], Sequence[Trigger]]:
    """Return the token's words and its triggers. `role` is the one that it has if it is a plain word."""
    bare = token.lstrip("(\"'").rstrip(".,:;?\"'").removesuffix("'s").strip("`")
    bare = bare if "(" in bare else bare.rstrip(")`")
    words = words_of(bare)
    found = [(key, "language") for key in lexicon.LANGUAGES.get(bare.lower(), ())]
    found += [(key, "format") for key in lexicon.FORMATS.get(bare.lower(), ())]
    if bare.startswith("-") and words:
        found += [(flag, "flag" if len(flag) > 2 else "part") for flag in bare.partition("=")[0].split("/")]
        role = "part" if bare.startswith("--") or len(words) > 1 else "literal"
    elif bare.startswith(("./", "bin/")) and bare.count("/") == 1 and len(words) in (1, 2):
        return words, [(key_of(words[-1]), "tool"), *((key, "path") for key in keys_of_glob(bare))]
    elif "/" in bare or bare.startswith("*."):
        is_folder = "." not in bare.rpartition("/")[2] or "*" in bare or not bare.islower()
        found += [(key, "scope" if is_place and is_folder else "path") for key in keys_of_glob(bare)]
        # `log/slog` and `next/image` are imported, and have only the look of a path.
        found += [(key, "phrase") for key in pairs(words)[-1:]]
        return words, [*found, *_plain(words[-1:], "aside")]
    elif bare in ("e.g", "i.e", "manage.py"):
        return (), ()
    elif _CODE_MARK.search(bare) or (token.startswith("`") and token.count("`") == 2):
        found += _of_code(bare, words)
        role = "part"
    return words, [*found, *_plain(words, role)]


def _plain(words: list[str], role: str) -> Iterator[Trigger]:
    for word in words:
        for key in word_keys([word]):
            if _is_common(word):
                yield key, "common"
            else:
                yield key, "layer" if role == "word" and key in lexicon.LAYERS else role


@lru_cache(maxsize=16_384)
def _is_common(word: str) -> bool:
    """True if the word is too common to show what a rule is about.

    In other scripts that is a very short word, or a pair with hiragana or a particle in it.
    """
    if word.isascii():
        return key_of(word) in lexicon.COMMON
    if word[0] < "\u0e00":
        return len(word) < 4
    return any("\u3041" <= character <= "\u309f" or character in lexicon.PARTICLES for character in word)


def _of_code(code: str, words: list[str]) -> Iterator[Trigger]:
    if _FILE_NAME.fullmatch(code):
        if f"*{code}" in lexicon.WIDE_PLACES:
            yield f"*{code}", "language"
            return
        yield from ((key, "file") for key in keys_of_glob(code))
    yield from ((key, "literal") for key in pairs(words)[-3:] or map(key_of, words))
    if code.isalnum() and len(words) > 1:
        # `MockK` is imported as `mockk`.
        yield key_of("".join(words)), "literal"


def _of_program(program: str, tokens: list[str]) -> list[Trigger]:
    """Return the triggers of a command named in prose, which lasts as long as its words are known."""
    words = [program]
    for before, token in pairwise(tokens):
        word = token.rstrip(".,:;)")
        if not before[-1].isalnum() or word.partition(":")[0] not in lexicon.COMMAND_WORDS:
            break
        words.append(word)
    return of_command(words) if len(words) > 1 or program in lexicon.PROGRAMS else []
