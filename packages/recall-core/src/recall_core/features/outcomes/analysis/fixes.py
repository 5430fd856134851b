"""Whether a difference between two commands is what put a failure right."""

from __future__ import annotations

import re
from collections.abc import Sequence

from recall_core.base.text import vocabulary
from recall_core.features.outcomes.analysis import causes, options
from recall_core.features.outcomes.analysis.causes import IN_THE_CODE
from recall_core.features.outcomes.analysis.differences import Argument, Difference
from recall_core.features.outcomes.analysis.goals import runs_tests
from recall_core.features.outcomes.analysis.runs import Run
from recall_core.shell.catalogue import INSTALL_SUBCOMMANDS, family, tools_for

INSTALLS = INSTALL_SUBCOMMANDS | {"ci", "sync"}
_SYNONYMS = (INSTALLS, vocabulary("start dev serve"), vocabulary("checkout switch"))
_FILLERS = vocabulary("run exec compose pip tool .")
# A formatter that is also a linter may have been run only to check.
_EDITORS = {"sed", "gsed", "perl", "patch", *tools_for("format")}.difference(tools_for("lint"))
_EDITING_WORDS = vocabulary("--fix --write fmt format stash restore checkout revert apply")
_SHORT_EVASIONS = {
    "git": vocabulary("-f -n -D"),
    "make": vocabulary("-i -k -n"),
    "gradle": vocabulary("-x"),
    "rm": vocabulary("-f"),
}
_STRICTNESS = vocabulary("--check --strict -Werror --fail -f --exit-code --verify-no-changes --deny")
_SCRIPT_ENDINGS = vocabulary("py js mjs ts sh rb php pl")
_INLINE_SCRIPTS = vocabulary("-c -e -r --command --eval --execute")
_NEW_SURROUNDINGS = r"=|&&$|docker|xvfb|env|faketime"
_ANOTHER_ROUTE = r"proxy|registry|index|mirror|host|dns|network|timeout"


def is_fix(failure: Run, found: Difference) -> bool:
    if found.is_empty or is_typo(found) or evades(found) or not _is_same_job(failure, found):
        return False
    if (
        not _has_same_operands(failure, found)
        or _is_elsewhere(failure, found)
        or _selects_other(failure, found)
    ):
        return False
    if failure.cause == causes.BUSY:
        return bool(re.search(_ANOTHER_ROUTE, found.describe().lower())) and "lock" not in failure.error
    if failure.cause in IN_THE_CODE:
        return _could_fix_unchanged_code(failure, found)
    return True


def is_typo(found: Difference) -> bool:
    pairs = [(old.typed, new.typed) for old in found.removed for new in found.added]
    pairs += [(old, new) for old in found.lost for new in found.gained if family(old) != family(new)]
    old_name, new_name = found.before.program, found.after.program
    is_another_edition = family(old_name) == family(new_name) or new_name in (f"g{old_name}", f"{old_name}w")
    pairs += [] if is_another_edition else [(old_name, new_name)]
    return any(_is_slip(old, new) for old, new in pairs)


def _is_slip(old: str, new: str) -> bool:
    """One letter wrong, missing or extra, or letters out of order. Another digit is another value."""
    start = _common_start(old, new)
    end = _common_start(old[start:][::-1], new[start:][::-1])
    wrong, right = old[start : len(old) - end], new[start : len(new) - end]
    if old == new or len(new) < 3 or any(letter.isdigit() for letter in wrong + right):
        return False
    return max(len(wrong), len(right)) == 1 or (len(wrong) <= 3 and sorted(wrong) == sorted(right))


def _common_start(old: str, new: str) -> int:
    return next((at for at, letter in enumerate(old) if letter != new[at : at + 1]), len(old))


def evades(found: Difference) -> bool:
    short = _SHORT_EVASIONS.get(family(found.after.program), frozenset())
    if short & (set(found.after.words) - set(found.before.words)):
        return True
    if found.after.program == "curl" and any(re.fullmatch(r"-\w*k\w*", each.option) for each in found.added):
        return True
    if found.after.program == "rm":  # whatever made it work, it should not be suggested
        return True
    if "push" in found.after.words and any(each.value.startswith("+") for each in found.added):
        return True
    if not found.added and any(each.typed in _STRICTNESS for each in found.removed):
        return True
    values = [each.value for each in found.added if each.option]
    return any(map(options.evades, (*found.gained, *(each.typed for each in found.added), *values)))


def is_named_by(failure: Run, word: str) -> bool:
    name = re.split(r"(?<=.)[=@<>:]", word.lstrip("-+").lower())[0]
    return len(name) > 2 and name in failure.error.lower()


def _is_same_job(failure: Run, found: Difference) -> bool:
    old, new = family(found.before.program), family(found.after.program)
    if old == new:
        return True
    if failure.cause in IN_THE_CODE:
        return False
    is_unusable = failure.cause in (causes.NO_PROGRAM, causes.USAGE, causes.NO_TASK, causes.VERSION)
    if runs_tests(found.before) and runs_tests(found.after):
        return is_unusable or failure.cause == causes.NO_MODULE
    is_namesake = old in new or new in old
    # Two programs that are given one file may do quite different things with it.
    shares_work = set(found.kept) - _FILLERS and (is_unusable or INSTALLS & set(found.kept))
    return bool(shares_work or (found.kept and is_namesake) or is_named_by(failure, f"{new} "))


def _has_same_operands(failure: Run, found: Difference) -> bool:
    old, new = _operands(found.removed), _operands(found.added)
    new = [word for word in new if f"--{word}" not in found.before.words]
    for group in _SYNONYMS:
        if group & set(found.before.words) and group & set(found.after.words):
            old, new = ([word for word in side if word not in group] for side in (old, new))
    if old and new:
        return len(old) <= len(new) + 1 and _is_substitute(failure, found, old[0], new)
    if old:
        return failure.cause == causes.USAGE or found.swaps_program
    if not new or (found.swaps_program and found.kept):
        return True
    # More operands narrow the work or name other work, unless the command was incomplete without them.
    if runs_tests(found.after):
        return failure.cause != causes.TEST and bool(found.gained)
    if found.kept and INSTALLS & set(found.kept[:2]):
        return len(set(found.kept) - _FILLERS) > 1
    is_asked_for = failure.cause == causes.USAGE or any(is_named_by(failure, word) for word in new)
    has_new_option = any(each.option for each in found.added)
    return is_asked_for or (bool(found.kept) and (has_new_option or "clean" in new))


def _operands(arguments: tuple[Argument, ...]) -> list[str]:
    return [each.value for each in arguments if not each.option and each.value not in _FILLERS]


def _is_substitute(failure: Run, found: Difference, old: str, new: list[str]) -> bool:
    """Whether a new operand stands for the same thing as the old one."""
    if failure.cause in IN_THE_CODE:
        return False
    shared = _name_parts(old) & _name_parts(" ".join(new))
    if INSTALLS & set(found.before.words) or {"pull", "clone"} & set(found.kept):
        is_alike = bool(_fragments(old) & _fragments(new[0])) or old[:3].lower() == new[0][:3].lower()
        is_renamed = failure.cause == causes.NO_PACKAGE and old[0].lower() == new[0][0].lower()
        return bool(shared) or is_alike or is_renamed or is_named_by(failure, new[0])
    if (
        any(word.endswith(f"/{old}") or old.endswith(f"/{word}") for word in new)
        and found.gained + found.lost
    ):
        return True
    if failure.cause in (causes.NO_TASK, causes.USAGE):
        return bool(shared) or is_named_by(failure, new[0]) or (bool(found.kept) and found.swaps_program)
    if failure.cause in (causes.NO_MODULE, causes.VERSION, causes.PORT_TAKEN, causes.NO_SERVICE):
        return not runs_tests(found.after) and (bool(shared) or old.isdecimal())
    return False


def _name_parts(word: str) -> set[str]:
    last_names = " ".join(name.rstrip("/").rpartition("/")[2] for name in word.lower().split())
    return set(re.findall(r"[a-z]{3,}", last_names)) - {"latest", "dev", "txt", "git", "json", "yaml", "yml"}


def _fragments(word: str) -> set[str]:
    """Runs of five letters, which `mysqlclient` and `pymysql` share."""
    return {part[at : at + 5] for part in _name_parts(word) for at in range(len(part) - 4)}


def _is_elsewhere(failure: Run, found: Difference) -> bool:
    """Whether the later command guesses at another folder or path, or leaves a step out."""
    is_moved = found.swaps_program and found.before.program == found.after.program and not found.gained
    was_a_path = "/" in found.before.words[0] and failure.cause == causes.NO_FILE
    if is_moved and (was_a_path or found.before.program.rpartition(".")[2] in _SCRIPT_ENDINGS):
        return True
    if all(any(each.startswith("cd ") for each in side) for side in (found.gained, found.lost)):
        return True
    return not found.gained and any(each.endswith("&&") for each in found.lost)


def _selects_other(failure: Run, found: Difference) -> bool:
    """Whether its options make the later command work on something else, or on less."""
    was_misdirected = failure.cause in (causes.USAGE, causes.NO_TASK, causes.NO_PROGRAM, causes.NO_SETTING)
    if not was_misdirected and INSTALLS.isdisjoint(found.kept):
        unasked = (each.option for each in found.added if not is_named_by(failure, each.option))
        if any(options.narrows(option, found.after.program) for option in unasked):
            return True
    old_values = {each.option: each.value for each in found.removed if each.option}
    for new in found.added:
        old = old_values.get(new.option)
        if new.value.replace(":", "").isdecimal():
            continue
        if old and options.redirects(new.option, old, new.value):
            return True
        if old and " " in old and new.option in _INLINE_SCRIPTS:
            return True
        if old and failure.cause == causes.NO_FILE and is_named_by(failure, old) and "." in old:
            return True
        if options.selects(new.option):
            if old and (not is_named_by(failure, old) or failure.cause in ("", *IN_THE_CODE)):
                return True
            if runs_tests(found.after) and failure.cause not in (causes.USAGE, causes.NO_FILE):
                return new.option not in ("-e", "--env", "-f", "-p") or failure.cause == causes.TEST
    return False


def _could_fix_unchanged_code(failure: Run, found: Difference) -> bool:
    if any(edits_files(each.split()) or each.startswith("cd ") for each in found.gained):
        return False
    if failure.cause == causes.CODE and found.swaps_program and family(found.after.program) == "cc":
        return True
    # The code ran before too, so a launcher counts only if it gives it other surroundings.
    if any(re.search(_NEW_SURROUNDINGS, each) for each in found.gained):
        return True
    return any(
        options.alters_surroundings(each.option) or each.typed == "-p 1" or is_named_by(failure, each.option)
        for each in found.added
        if not options.selects(each.option) or each.value.isdecimal()
    )


def edits_files(words: Sequence[str]) -> bool:
    return not _EDITORS.isdisjoint(words[:1]) or not _EDITING_WORDS.isdisjoint(words)
