"""Deciding how a command went. This runs in the hook, so it tests plain strings and compiles few patterns."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Literal

from recall_core.base.text import checksum, shorten, vocabulary
from recall_core.features.outcomes.analysis import causes
from recall_core.features.outcomes.analysis.goals import (
    goal_words,
    is_check,
    is_test_run,
    runs_tests,
    working_commands,
)
from recall_core.features.outcomes.analysis.runs import Run
from recall_core.redaction import PLACEHOLDER
from recall_core.shell.command import Command

__all__ = ["Status", "goal_words", "is_test_run", "judge"]

Status = Literal["ok", "failed", "interrupted", "unknown"]

MAX_ERROR_LENGTH = 300

_INTERRUPT_CODES = (130, 141, 143, -2, -15)
_INTERRUPT_SIGNS = (
    *("keyboardinterrupt", "interrupted by user", "user doesn't want", "user rejected", "user denied"),
    *("rejected by user", "denied by user", "cancelled by user", "canceled by user", "permission to use"),
    *("blocked by hook", "pretooluse"),
)
# What these print is a record of something else, which may well have failed.
_REPORTERS = vocabulary("git gh glab curl wget journalctl dmesg logs log view show describe history")
_ANSWER_BY_EXIT_CODE = vocabulary("grep egrep rg diff cmp test [ pkill")
_FAILURE_COUNTS = vocabulary("failed failing failure failures fail error errors")
_FAILED_TEST_STARTS = ("FAIL", "--- FAIL", "not ok ")
_FAILED_TEST_SIGNS = ("tests failed", "test result: failed", "failed tests", "build failed", "build failure")
_ERROR_STARTS = ("error:", "error[", "error ", "[error]", "fatal", "panic:", "traceback (", "npm err", "e: ")
_ERROR_SIGNS = (": error", "error: ", ": *** ", "command not found", ": fail", "failed to compile", "err_")
_ERROR_WORDS = ("error", "fatal", "fail", "panic", "exception", "cannot", "could not", "unable", "not found")
# Lines that say only that something went wrong.
_GENERIC = (
    *("] error ", "*** error", "exit code", "exit status", "exited with", "traceback (", "build failed"),
    *("complete log", "elifecycle", "build stopped", "aborting due", "could not compile", "npm error code"),
    *("for more information", "warning", "failed to push some", "build failure", "error command failed"),
)
_PUNCTUATION_TO_SPACE = str.maketrans(dict.fromkeys("()[]<>'\"`,;:=|!", " "))
_TEMPORARY = ("/tmp/", "/var/folders/", "/temp/")


def judge(command: str, output: str, status: Status, exit_code: int | None) -> Run:
    """Decide whether a command worked, and if it did not, find its cause and its most useful line.

    `status` and `exit_code` are what the host reported. A pipeline can hide a failure from both.
    """
    neutral = Run(command=command, verdict="neutral", exit_code=exit_code)
    if status == "interrupted" or exit_code in _INTERRUPT_CODES:
        return neutral
    lines, working = _lines(output), working_commands(command)
    if status == "failed" or exit_code:
        if not working or _was_interrupted(lines) or _is_expected_exit(command, working, lines, exit_code):
            return neutral
    elif not _shows_failure(command, working, lines):
        return neutral.replace(verdict="ok") if status == "ok" or exit_code == 0 else neutral
    cause = _cause_in(lines) or causes.cause_of_exit(exit_code) or _cause_from_command(working, lines)
    error = shorten(max(lines, key=lambda line: _usefulness(line, cause), default=""), MAX_ERROR_LENGTH)
    signature = checksum(_stable_part(error) or " ".join(command.split()))
    return neutral.replace(verdict="failed", error=error, cause=cause, signature=signature)


def lines_up_to_error(run: Run, output: str) -> list[str]:
    """Return the output's lines, as far as the one that best explains a failure.

    A run that `judge` passed over, such as a `cat` that failed, has such a line only if it shows a cause.
    """
    lines = _lines(output)
    if run.verdict == "failed":
        found = (n for n, line in enumerate(lines) if shorten(line, MAX_ERROR_LENGTH) == run.error)
    else:
        cause = "" if _was_interrupted(lines) else _cause_in(lines)
        found = (n for n, line in enumerate(lines) if causes.shows(cause, line.lower()))
    return lines[: next(found, -1) + 1]


def _cause_in(lines: list[str]) -> str:
    return causes.cause_in("\n".join(line for line in lines if not _is_warning(line)))


def _lines(output: str) -> list[str]:
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)
    return [line for line in map(str.strip, output.splitlines()) if line and line[:10] != "Exit code "]


def _was_interrupted(lines: list[str]) -> bool:
    text = "\n".join(lines).lower()
    return any(sign in text for sign in _INTERRUPT_SIGNS)


def _is_expected_exit(line: str, working: list[Command], lines: list[str], exit_code: int | None) -> bool:
    """True if the exit code is a search's or a comparison's "no", or comes from asking for help."""
    if all(command.asks_for_help for command in working):
        return True
    last_step = line.replace("&&", "|").replace(";", "|").rpartition("|")[2].split()
    is_question = bool(last_step) and last_step[0] in _ANSWER_BY_EXIT_CODE
    return is_question and exit_code in (1, None) and not any(map(_is_error, lines))


def _shows_failure(line: str, working: list[Command], lines: list[str]) -> bool:
    """True if the output shows a failure that the exit code does not."""
    acting = [each for each in working if _REPORTERS.isdisjoint((each.program, *each.operands[:2]))]
    may_hide_exit_code = any(mark in line for mark in "|;\n")
    if not acting:
        is_git = any(each.program == "git" for each in working)
        return is_git and may_hide_exit_code and any(each.startswith(("fatal:", "error:")) for each in lines)
    if any(map(runs_tests, acting)):
        # Passing tests often log errors, so a summary, if there is one, decides.
        if any(map(_reports_failures, lines)):
            return True
        if any(" passed" in each or " passing" in each or "0 fail" in each for each in lines):
            return False
    return may_hide_exit_code and any(_is_error(each) or _reports_failures(each) for each in lines)


def _reports_failures(line: str) -> bool:
    """True if the line says that a test or a build failed, or counts more than zero failures."""
    lowered = line.lower()
    if lowered.startswith(("✓", "✔", "ok ", "pass ", "--- pass")) or " PASSED" in line or _is_warning(line):
        return False
    counts = _failure_counts(lowered)
    if counts or "0 tests failed" in lowered.replace("10 ", ""):
        return any(count.strip("0") for count in counts)
    return line.startswith(_FAILED_TEST_STARTS) or any(sign in lowered for sign in _FAILED_TEST_SIGNS)


def _failure_counts(lowered: str) -> list[str]:
    """Return the numbers in "2 failed" and "failures: 2"."""
    counts = []
    # Split at commas first, or "passed: 5, failed: 0" would count five failures.
    for part in lowered.replace("|", ",").replace(";", ",").split(","):
        for first, second in pairwise(part.replace("=", ": ").replace("(", " ").split()):
            if first.isdecimal() and second.rstrip(".)!") in _FAILURE_COUNTS:
                counts.append(first)
            elif first[-1] == ":" and first[:-1] in _FAILURE_COUNTS - {"error"} and second.isdecimal():
                counts.append(second)
    return counts


def _is_warning(line: str) -> bool:
    return line.lower().removeprefix("npm ").lstrip("[").startswith(("warn", "deprecat"))


def _is_error(line: str) -> bool:
    lowered = line.lower()
    is_marked = lowered.startswith(_ERROR_STARTS) or any(sign in lowered for sign in _ERROR_SIGNS)
    return is_marked and "warning" not in lowered and "(ignored)" not in lowered


def _cause_from_command(working: list[Command], lines: list[str]) -> str:
    """Guess the cause from the kind of command, when the output has none of the known signs."""
    if any(map(runs_tests, working)):
        counts_failures = any(_reports_failures(line) and "fail" in line.lower() for line in lines)
        has_mismatch = any("expected" in line.lower() or " failures" in line for line in lines)
        return causes.TEST if (counts_failures or has_mismatch) and "[setup" not in "".join(lines) else ""
    if any(map(is_check, working)):
        return (
            causes.CODE
            if any(_has_source_location(line) or _reports_failures(line) for line in lines)
            else ""
        )
    return causes.CODE if any(_has_source_location(line) and "warning" not in line for line in lines) else ""


def _has_source_location(line: str) -> bool:
    """True if the line starts as compilers' and linters' messages do: `src/a.c:12: ...`."""
    path, _, rest = line.partition(":")
    number, _, message = rest.partition(":")
    return "." in path and " " not in path and number.isdecimal() and " " in message


def _usefulness(line: str, cause: str) -> tuple[bool, ...]:
    """Return a sort key by which the line that best explains a failure comes last."""
    lowered = line.lower()
    shows_cause = causes.shows(cause, f"\n{lowered}\n") and not lowered.startswith(("raise ", "usage:"))
    is_specific = line.count(" ") > 1 and not any(sign in lowered for sign in _GENERIC)
    is_trace_or_heading = line.startswith(("at ", 'File "', "raise ", "throw ")) or line.endswith(":")
    is_summary = _reports_failures(line)
    has_error_word = any(word in lowered for word in _ERROR_WORDS)
    return shows_cause, is_specific, not is_trace_or_heading, _is_error(line), not is_summary, has_error_word


def _stable_part(error: str) -> str:
    """Return the error without times, line numbers, hashes and folders, which differ from run to run."""
    kept: list[str] = []
    # A masked value counts as a number, so that the path or the id that it is part of is still left out.
    for word in error.replace(PLACEHOLDER, "0").replace("\\", "/").translate(_PUNCTUATION_TO_SPACE).split():
        if any(folder in word.lower() for folder in _TEMPORARY):
            continue
        word = word.rpartition("/")[2] if word.startswith(("/", "~")) else word
        is_hash = len(word) >= 7 and not word.lower().strip("0123456789abcdefx-.")
        is_number = word[:1].isdigit() and not word.strip("0123456789.-+/%TZhmsµn")
        names_the_error = bool(kept) and kept[-1].lower() in ("port", "error", "status", "code", "http")
        if not is_hash and (names_the_error or not is_number):
            kept.append(word)
    return " ".join(kept)
