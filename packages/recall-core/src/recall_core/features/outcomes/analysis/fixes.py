"""Deciding whether the difference between two commands is what fixed a failure."""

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
# Subcommands that do the same job under different programs.
_SYNONYMS = (INSTALLS, vocabulary("start dev serve"), vocabulary("checkout switch"))
# These say nothing about what a command works on.
_EMPTY_OPERANDS = vocabulary("run exec compose pip tool .")
# A formatter that is also a linter may have been run only to check.
_EDITORS = {"sed", "gsed", "perl", "patch", *tools_for("format")}.difference(tools_for("lint"))
_EDITING_WORDS = vocabulary("--fix --write fmt format stash restore checkout revert apply")
# Short options that force a command through or skip its work, by program.
_SHORT_EVASIONS = {
    "git": vocabulary("-f -n -D"),
    "make": vocabulary("-i -k -n"),
    "gradle": vocabulary("-x"),
    "rm": vocabulary("-f"),
}
# Dropping one of these makes a check pass without fixing anything.
_STRICTNESS = vocabulary("--check --strict -Werror --fail -f --exit-code --verify-no-changes --deny")
_SCRIPT_ENDINGS = vocabulary("py js mjs ts sh rb php pl")
_INLINE_SCRIPTS = vocabulary("-c -e -r --command --eval --execute")
_SETS_ENVIRONMENT = r"=|&&$|docker|xvfb|env|faketime"
_NETWORK_SETTING = r"proxy|registry|index|mirror|host|dns|network|timeout"


def is_fix(failure: Run, diff: Difference) -> bool:
    """True if the change is worth suggesting to whoever meets the same failure."""
    if diff.is_empty or is_typo(diff) or is_evasion(diff):
        return False
    if not _is_same_job(failure, diff) or not _has_same_operands(failure, diff):
        return False
    if _only_moves_or_skips(failure, diff) or _selects_other_work(failure, diff):
        return False
    if failure.cause == causes.BUSY:
        # Such a failure usually passes by itself, so only a change of network settings can have fixed it.
        return bool(re.search(_NETWORK_SETTING, diff.describe().lower())) and "lock" not in failure.error
    if failure.cause in IN_THE_CODE:
        return _could_fix_unchanged_code(failure, diff)
    return True


def is_typo(diff: Difference) -> bool:
    """True if the later command corrects a misspelled word."""
    pairs = [(old.typed, new.typed) for old in diff.removed for new in diff.added]
    pairs += [(old, new) for old in diff.lost for new in diff.gained if family(old) != family(new)]
    old_name, new_name = diff.before.program, diff.after.program
    is_another_edition = family(old_name) == family(new_name) or new_name in (f"g{old_name}", f"{old_name}w")
    if not is_another_edition:
        pairs.append((old_name, new_name))
    return any(_is_misspelling(old, new) for old, new in pairs)


def _is_misspelling(old: str, new: str) -> bool:
    """True if one letter is wrong, missing or extra, or a few are out of order. A digit is never a typo."""
    start = _common_start(old, new)
    end = _common_start(old[start:][::-1], new[start:][::-1])
    wrong, right = old[start : len(old) - end], new[start : len(new) - end]
    if old == new or len(new) < 3 or any(letter.isdigit() for letter in wrong + right):
        return False
    return max(len(wrong), len(right)) == 1 or (len(wrong) <= 3 and sorted(wrong) == sorted(right))


def _common_start(old: str, new: str) -> int:
    return next((at for at, letter in enumerate(old) if letter != new[at : at + 1]), len(old))


def is_evasion(diff: Difference) -> bool:
    """True if the later command passed by forcing, skipping or hiding something."""
    short = _SHORT_EVASIONS.get(family(diff.after.program), frozenset())
    if short & (set(diff.after.words) - set(diff.before.words)):
        return True
    if diff.after.program == "curl" and any(re.fullmatch(r"-\w*k\w*", each.option) for each in diff.added):
        return True
    if diff.after.program == "rm":  # whatever made it work, it should not be suggested
        return True
    if "push" in diff.after.words and any(each.value.startswith("+") for each in diff.added):
        return True
    if not diff.added and any(each.typed in _STRICTNESS for each in diff.removed):
        return True
    values = [each.value for each in diff.added if each.option]
    return any(map(options.is_evasion, (*diff.gained, *(each.typed for each in diff.added), *values)))


def error_mentions(failure: Run, word: str) -> bool:
    """True if the failure's error line names this option, variable or operand."""
    name = re.split(r"(?<=.)[=@<>:]", word.lstrip("-+").lower())[0]
    return len(name) > 2 and name in failure.error.lower()


def _is_same_job(failure: Run, diff: Difference) -> bool:
    """True if the two programs are of one family, or the later one evidently stands in for the earlier."""
    old, new = family(diff.before.program), family(diff.after.program)
    if old == new:
        return True
    if failure.cause in IN_THE_CODE:
        return False
    is_unusable = failure.cause in (causes.NO_PROGRAM, causes.USAGE, causes.NO_TASK, causes.VERSION)
    if runs_tests(diff.before) and runs_tests(diff.after):
        return is_unusable or failure.cause == causes.NO_MODULE
    has_similar_name = old in new or new in old
    # Two programs that are given one file may do quite different things with it.
    shares_work = set(diff.kept) - _EMPTY_OPERANDS and (is_unusable or INSTALLS & set(diff.kept))
    return bool(shares_work or (diff.kept and has_similar_name) or error_mentions(failure, f"{new} "))


def _has_same_operands(failure: Run, diff: Difference) -> bool:
    """True if both commands work on the same things, even if they name them differently."""
    old, new = _operands(diff.removed), _operands(diff.added)
    new = [word for word in new if f"--{word}" not in diff.before.words]
    for group in _SYNONYMS:
        if group & set(diff.before.words) and group & set(diff.after.words):
            old, new = ([word for word in side if word not in group] for side in (old, new))
    if old and new:
        return len(old) <= len(new) + 1 and _is_substitute(failure, diff, old[0], new)
    if old:
        return failure.cause == causes.USAGE or diff.swaps_program
    if not new or (diff.swaps_program and diff.kept):
        return True
    return _completes_command(failure, diff, new)


def _completes_command(failure: Run, diff: Difference, new: list[str]) -> bool:
    """True if the command was incomplete without the new operands. Otherwise they choose other work."""
    if runs_tests(diff.after):
        return failure.cause != causes.TEST and bool(diff.gained)
    if diff.kept and INSTALLS & set(diff.kept[:2]):
        return len(set(diff.kept) - _EMPTY_OPERANDS) > 1
    is_asked_for = failure.cause == causes.USAGE or any(error_mentions(failure, word) for word in new)
    has_new_option = any(each.option for each in diff.added)
    return is_asked_for or (bool(diff.kept) and (has_new_option or "clean" in new))


def _operands(arguments: tuple[Argument, ...]) -> list[str]:
    return [each.value for each in arguments if not each.option and each.value not in _EMPTY_OPERANDS]


def _is_substitute(failure: Run, diff: Difference, old: str, new: list[str]) -> bool:
    """True if a new operand stands for the same thing as the old one."""
    if failure.cause in IN_THE_CODE:
        return False
    shared = _name_parts(old) & _name_parts(" ".join(new))
    if INSTALLS & set(diff.before.words) or {"pull", "clone"} & set(diff.kept):
        is_alike = bool(_fragments(old) & _fragments(new[0])) or old[:3].lower() == new[0][:3].lower()
        is_renamed = failure.cause == causes.NO_PACKAGE and old[0].lower() == new[0][0].lower()
        return bool(shared) or is_alike or is_renamed or error_mentions(failure, new[0])
    is_same_file = any(word.endswith(f"/{old}") or old.endswith(f"/{word}") for word in new)
    if is_same_file and (diff.gained or diff.lost):
        return True
    if failure.cause in (causes.NO_TASK, causes.USAGE):
        return bool(shared) or error_mentions(failure, new[0]) or (bool(diff.kept) and diff.swaps_program)
    if failure.cause in (causes.NO_MODULE, causes.VERSION, causes.PORT_TAKEN, causes.NO_SERVICE):
        return not runs_tests(diff.after) and (bool(shared) or old.isdecimal())
    return False


def _name_parts(word: str) -> set[str]:
    """Return the distinctive words in the last part of each path or package name."""
    last_names = " ".join(name.rstrip("/").rpartition("/")[2] for name in word.lower().split())
    return set(re.findall(r"[a-z]{3,}", last_names)) - {"latest", "dev", "txt", "git", "json", "yaml", "yml"}


def _fragments(word: str) -> set[str]:
    """Return each run of five letters in the name. `mysqlclient` and `pymysql` share one."""
    return {part[at : at + 5] for part in _name_parts(word) for at in range(len(part) - 4)}


def _only_moves_or_skips(failure: Run, diff: Difference) -> bool:
    """True if the later command guesses at another folder or path, or leaves a step out."""
    is_moved = diff.swaps_program and diff.before.program == diff.after.program and not diff.gained
    was_a_path = "/" in diff.before.words[0] and failure.cause == causes.NO_FILE
    if is_moved and (was_a_path or diff.before.program.rpartition(".")[2] in _SCRIPT_ENDINGS):
        return True
    if all(any(each.startswith("cd ") for each in side) for side in (diff.gained, diff.lost)):
        return True
    return not diff.gained and any(each.endswith("&&") for each in diff.lost)


def _selects_other_work(failure: Run, diff: Difference) -> bool:
    """True if its options make the later command work on something else, or on less."""
    was_called_wrongly = failure.cause in (causes.USAGE, causes.NO_TASK, causes.NO_PROGRAM, causes.NO_SETTING)
    if not was_called_wrongly and INSTALLS.isdisjoint(diff.kept):
        unasked = (each.option for each in diff.added if not error_mentions(failure, each.option))
        if any(options.narrows(option, diff.after.program) for option in unasked):
            return True
    old_values = {each.option: each.value for each in diff.removed if each.option}
    for new in diff.added:
        old = old_values.get(new.option)
        if new.value.replace(":", "").isdecimal():
            continue
        if old and _changes_target(failure, new, old):
            return True
        if options.selects(new.option):
            if old and (not error_mentions(failure, old) or failure.cause in ("", *IN_THE_CODE)):
                return True
            if runs_tests(diff.after) and failure.cause not in (causes.USAGE, causes.NO_FILE):
                return new.option not in ("-e", "--env", "-f", "-p") or failure.cause == causes.TEST
    return False


def _changes_target(failure: Run, new: Argument, old_value: str) -> bool:
    """True if an option's new value names another destination, inline script or file."""
    if options.redirects(new.option, old_value, new.value):
        return True
    if new.option in _INLINE_SCRIPTS and " " in old_value:
        return True
    return failure.cause == causes.NO_FILE and "." in old_value and error_mentions(failure, old_value)


def _could_fix_unchanged_code(failure: Run, diff: Difference) -> bool:
    """True if the change could make failing code pass without any edit to that code."""
    if any(edits_files(each.split()) or each.startswith("cd ") for each in diff.gained):
        return False
    if failure.cause == causes.CODE and diff.swaps_program and family(diff.after.program) == "cc":
        return True
    # The code ran before too, so a launcher counts only if it gives the code another environment.
    if any(re.search(_SETS_ENVIRONMENT, each) for each in diff.gained):
        return True
    return any(
        options.changes_environment(each.option)
        or each.typed == "-p 1"
        or error_mentions(failure, each.option)
        for each in diff.added
        if not options.selects(each.option) or each.value.isdecimal()
    )


def edits_files(words: Sequence[str]) -> bool:
    return not _EDITORS.isdisjoint(words[:1]) or not _EDITING_WORDS.isdisjoint(words)
