"""Reading a rule's areas from its scope or words. In doubt it has none, since a wrong one would hide it."""

import re
from collections.abc import Iterator, Sequence

from recall_core.base.memory import Memory, takes_scope_from_words
from recall_core.features.relevance.match import areas, lexicon
from recall_core.features.relevance.match.keys import key_of, names_in
from recall_core.language.negation import is_negative
from recall_core.language.words import FILLER

MAX_LENGTH = 600
MAX_AREAS = 8

# What comes after this is a reason, an example or a further demand, and does not limit the first.
_STATEMENT_END = re.compile(
    r"[.;!?]\s|\n| [-—–]+ |, (?:and|but|so|as|it|they) |\b(?:because|since|e\.g|such as|like|especially)\b"
)
_REACHES_BEYOND = re.compile(
    r"\b(?:except|outside|(?:else|any|every|no)where|(?:every|all|any) other|other than|unless|including)\b"
)
_PATH = re.compile(r"(?<![\w/:~@.$*-])(?:\./|\*\*/)?\w[\w.-]*/[\w.*/-]*")
_SERVICE = re.compile(r"(?:^(?:the )?|\b(?:in|for|within|inside|on) the )`?([\w-]+)`? service\b")
# Before a path, these make it something to use or to keep in step, from wherever the agent is.
_POINTS_TO = re.compile(
    r"\b(?:use|using|reuse|import|call|update|regenerate|see|via|through|into|against|run) (?:the )?$"
    r"|\b(?:import\w*|copy|use\w*|reuse|comes?|take|get|move\w*|export\w*)\b[^,]* (?:from|to) $|\bonly\b"
)
_IS_KEPT_IN = re.compile(
    r"\b(?:go|goes|lives?|belongs?|put|keep|add|(?:defin|declar|stor)\w+|(?:re)?use (?:the|our)"
    r"|through|via)\b[^,]* (?:in|under|to) $"
)
_SETS_PLACE = re.compile(r"(?:^|\b(?:in|inside|under|within|for|editing|changing|touching) )(?:the )?$")


def areas_of(memory: Memory) -> dict[str, str]:
    """Map each of the rule's areas to the way in which it is named."""
    if memory.folder:
        names = [_area_in(names_in(each), any_will_do=True) for each in memory.folder.split("|")]
        found = dict.fromkeys(names, areas.BY_SCOPE)
    elif "/" in memory.text or "service" in memory.text.lower():
        found = dict(_in_words(memory.text)) if takes_scope_from_words(memory.as_dict()) else {}
    else:
        return {}
    return found if "" not in found and len(found) <= MAX_AREAS else {}


def _in_words(text: str) -> Iterator[tuple[str, str]]:
    text = text[:MAX_LENGTH].lower()
    if _REACHES_BEYOND.search(text):
        return
    statement = _STATEMENT_END.split(text)[0]
    for found in _SERVICE.finditer(statement):
        is_name = found[1] not in FILLER and found[1] not in areas.NOT_NAMES
        if is_name and not _POINTS_TO.search(statement[: found.start()]):
            yield areas.area_named(found[1]), areas.BY_NAME
    is_listing = False
    for found in _PATH.finditer(statement):
        before, path = statement[: found.start()].rstrip("`'\"("), found[0].rstrip(".")
        names = names_in(path)
        folders = names[:-1] if "." in names[-1] and not path.endswith("/") else names
        if is_listing := (is_listing and before.endswith((", ", " and ", " or "))) or _is_setting(
            before, path, folders
        ):
            yield _area_in(folders), areas.BY_PATH


def _is_setting(before: str, path: str, folders: Sequence[str]) -> bool:
    """True if the path is where the rule holds. `before` is the text that leads up to it."""
    if _POINTS_TO.search(before):
        return False
    part = areas.part_in(folders)
    if part and part[0] in areas.APPLICATIONS:
        return True
    if _IS_KEPT_IN.search(before) and not is_negative(before):
        return False
    # Not `dev/staging`, which may be two words, nor a document that is kept in step with the code.
    is_code = path.endswith(("/", "*")) or f"*.{path.rpartition('.')[2]}" in lexicon.SOURCE_FILES
    return bool(part or (is_code and _SETS_PLACE.search(before)))


def _area_in(folders: Sequence[str], *, any_will_do: bool = False) -> str:
    """Return the area of the most telling of these nested folders, or "" if none tells parts apart."""
    fixed = [name for name in folders if "*" not in name]
    if (part := areas.part_in(folders)) and "*" not in part[1]:
        return areas.area_named(part[1])
    telling = [name for name in fixed if not _is_usual(name)] or (fixed if any_will_do else [])
    return areas.area_named(telling[-1]) if telling else ""


def _is_usual(folder: str) -> bool:
    """True for a name that any part of a repository may have."""
    is_container = folder in areas.APPLICATIONS or folder in areas.LIBRARIES
    return is_container or key_of(folder) in lexicon.USUAL_FOLDERS
