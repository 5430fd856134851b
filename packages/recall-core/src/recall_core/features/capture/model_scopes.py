"""The folder, branch and last day that a model gives a rule, kept as far as the user's words bear them out.

A wrong scope silences a rule. So the user must have typed it, and as the setting of the rule: "never edit
dist/" and "put tests in tests/" name a folder, but hold everywhere.
"""

from __future__ import annotations

import glob
import re
from datetime import date

from recall_core.base.errors import RecallError
from recall_core.base.memory import SCOPE_FIELDS, Rule
from recall_core.base.project import Project, checked_out_branch
from recall_core.features.capture.classifier import is_foreign
from recall_core.language.dates import last_day
from recall_core.language.negation import is_negative
from recall_core.language.scope import GIT_ACTS, HABIT, LATER, TRUNKS, reaches_beyond, read_scope
from recall_core.memories import scopes

#: How far below the root a folder is looked for, if it was named by a bare word.
MAX_DEPTH = 3

_CLAUSE_END = re.compile(r"[,;:.!?]\s|[()—–\n]")
_PLACED = re.compile(r"\b(?:in|inside|under|within|for|on)\b(?: \S+){0,3} \W*$")
_EXCEPTED = re.compile(r"\b(?:except|unless|than|apart from|besides|only|but|not (?:in|on|for|under))\b")
# The place is only where it matters most, or where it went wrong.
_INSTANCE = re.compile(
    r"\b(?:especially|particularly|notably|including|above all|for (?:example|instance)|e\.g|such as"
    r"|(?:like|as) (?:in|on|you)|you(?: just| have|'ve)? (?:did|\w{2,}(?<!e)ed)|again)\b"
)
_PUT_THERE = re.compile(r"\b(?:put|place|keep|store|save|move|create|add|go(?:es)?|lives?|belongs?)\b")
_WHILE = re.compile(r"\b(?:when(?:ever)?|while|if)\b")
_ENDING = r"\b(?:until|till?|through|thru|up to|before|ends?|expires?|is over)(?: on)?(?: the)? "


def with_grounded_scope(rule: Rule, words: str, project: Project, day: date) -> Rule:
    """Return the rule with the limits that `words`, said on `day`, bear out. The others are empty."""
    plainly = read_scope(words, day, branch=checked_out_branch(project.worktree))
    worded = read_scope(rule.text, day)
    limits = {}
    for name in SCOPE_FIELDS:
        given = _stored_form(name, getattr(rule, name) or getattr(worded, name) or "", day)
        is_sound = bool(given) and _bears_out(words, name, given, day)
        if is_sound and name == "folder":
            is_sound = all(f"{each}/" in words or _has_folder(project, each) for each in given.split("|"))
        limits[name] = getattr(plainly, name) or (given if is_sound else "")
    if limits["folder"] == project.name and not _has_folder(project, project.name):
        limits["folder"] = ""
    return rule.replace(**limits)


def adds_limit(wording: str, words: str, day: date) -> bool:
    """True if a model's wording limits the rule to a folder, a branch or a day, and the user's do not."""
    worded, plainly = read_scope(wording, day), read_scope(words, day)
    for name in SCOPE_FIELDS:
        value = getattr(worded, name)
        if value and value != getattr(plainly, name) and not _bears_out(words, name, value, day):
            return True
    return False


def _stored_form(name: str, value: str, day: date) -> str:
    if name == "until":
        value = re.sub(rf"(?i)^{_ENDING}(?=\D)", "", value.strip())
    try:
        return scopes.checked(name, value.strip("`"), day) or ""
    except RecallError:
        return ""


def _bears_out(words: str, name: str, value: str, day: date) -> bool:
    words = words.casefold()
    if name == "until":
        return _ends_on(words, date.fromisoformat(value), day)
    if reaches_beyond(words):
        return False
    places = value.casefold().split("|")
    return all(_is_setting(words, name, each, is_alone=len(places) == 1) for each in places)


def _is_setting(words: str, name: str, place: str, *, is_alone: bool) -> bool:
    """True if the words name the place as where the rule holds: not as its object, target or exception."""
    typed = re.escape(place.removeprefix("./").rstrip("/-*"))
    found = re.search(rf"(?a)(?<![\w/-])(?:\./)?{typed}(?![\w-]|[/.]\w)", words)
    if not (typed and found):
        return False
    if is_foreign(words):  # its grammar is left to the model
        return True
    before = _CLAUSE_END.split(words[: found.start()])[-1]
    is_label = not before.strip("` ") and re.match(r"[/`*]*(?: \w+)?:", words[found.end() :])
    if not (is_label or _PLACED.search(before)) or _EXCEPTED.search(before):
        return False
    sentence = re.split(r"[.!?](?<!e\.g\.)\s|\n", words[: found.start()])[-1]
    is_listed = re.match(r"[/`*]* (?:or|and) ", words[found.end() :])
    if _INSTANCE.search(sentence) or (is_alone and is_listed):
        return False
    is_target = _PUT_THERE.search(before) if name == "folder" else re.search(GIT_ACTS, before)
    # "On staging" may be a server.
    is_named = name == "folder" or "branch" in words or place in TRUNKS or "/" in found[0]
    return is_named and not (is_target and not _WHILE.search(before))


def _ends_on(words: str, end: date, day: date) -> bool:
    """True if the words give that day as the end of something that does not recur."""
    if re.search(LATER, words):
        return False
    for ending in re.finditer(_ENDING, words):
        following = re.findall(r"[\w/-]+", words[ending.end() :])[:5]
        said = (" ".join(following[:count]) for count in range(1, len(following) + 1))
        if any(end in (last_day(each, day), last_day(f"the {each}", day)) for each in said):
            # The day itself may be a weekday, which anywhere else is the sign of a habit.
            rest = words[: ending.start()] + words[ending.end() :].replace(following[0], "", 1)
            is_deadline = ending[0].startswith("before") and not is_negative(words)
            return not (is_deadline or re.search(HABIT, rest))
    return False


def _has_folder(project: Project, folder: str) -> bool:
    patterns = (f"{'*/' * depth}{glob.escape(folder)}/" for depth in range(MAX_DEPTH))
    return any(any(glob.iglob(pattern, root_dir=project.worktree)) for pattern in patterns)
