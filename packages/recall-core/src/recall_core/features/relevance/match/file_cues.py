"""The cues in a changed file's path, and in what is written to it."""

import re
from collections.abc import Iterator

from recall_core.base.text import vocabulary
from recall_core.features.relevance.match.keys import (
    MAX_TEXT,
    MAX_TOKEN,
    Cue,
    key_of,
    pairs,
    path_keys,
    word_keys,
)
from recall_core.features.relevance.match.topics import seen
from recall_core.language.words import words_of
from recall_core.shell.action import Touch

_DOCUMENTS = (".md", ".mdx", ".rst", ".txt", ".adoc")
_IMPORTS = vocabulary("import from use using require #include alias")
_COMMENTS = ("// ", "/// ", "# ", "* ", "/*", "-- ", "<!--")
_NAME = r"[.@<]?\w+(?:(?:\.|::|-|/)\w+)*[(!]?"


def of_path(touch: Touch) -> Iterator[Cue]:
    path = (touch.relative or "")[-4 * MAX_TOKEN :]
    keys = path_keys(path)
    if touch.access == "create" and touch.is_whole:
        yield from ((f"new {key}", "path") for key in keys if key.startswith("*"))
    yield from seen(keys, "path", "file")
    if touch.access != "delete" and not _is_document(path):
        folder, _, name = path.rpartition("/")
        words = words_of(name)
        yield from seen(word_keys(words[:-1] or words) + pairs(words), "file name", "file")
        yield from seen(word_keys(words_of(folder)), "folder", "file")


def _is_document(path: str) -> bool:
    return path.endswith(_DOCUMENTS) and not path.rpartition("/")[2].startswith(("requirements", "CMake"))


def of_content(touch: Touch) -> Iterator[Cue]:
    if _is_document(touch.path):
        return
    old = touch.removed[:MAX_TEXT]
    old_lines, old_names = set(old.splitlines()), dict.fromkeys(re.findall(_NAME, old))
    used: dict[str, None] = {}
    written: dict[str, None] = {}
    for line in _new_lines(touch.added, old_lines):
        is_import = line.partition(" ")[0] in _IMPORTS
        for name in re.findall(_NAME, line):
            if name not in old_names:
                (used if is_import or name[0] in ".@<" or name[-1] in "(!" else written)[name] = None
    # What is called or imported comes first: a long file has more names than there is room for.
    for names, place in ((used, "called"), (written, "written")):
        for name in names:
            yield from seen(_whole_keys(name[:MAX_TOKEN]), place, "code")
    for name in (*used, *written):
        yield from seen(word_keys(words_of(name[:MAX_TOKEN])), "fragment", "code")
    for name in old_names:
        yield from ((key, "context") for key in _whole_keys(name[:MAX_TOKEN]))


def _new_lines(added: str, old_lines: set[str]) -> Iterator[str]:
    for line in added[:MAX_TEXT].splitlines():
        text = line.strip()
        # A comment is prose, unless it speaks to a tool as `// @ts-ignore` does.
        if line not in old_lines and (not text.startswith(_COMMENTS) or "@" in text or ":" in text):
            yield text


def _whole_keys(name: str) -> list[str]:
    """Return the keys of a name in code. `os.getEnv` gives `os`, `getenv`, `os get` and `get env`."""
    pieces = name.lower().replace("::", ".").strip(".@<(!").split(".")
    return [key_of(piece) for piece in pieces if piece.isalnum()] + pairs(words_of(name))
