"""`requires` and `finish` guards: a check has to be made before some call, or before the turn ends."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from recall_core.base.events import Outcome
from recall_core.base.guard import Guard
from recall_core.base.text import shorten
from recall_core.features.guards.kinds import command, path, runs, source, tool
from recall_core.features.guards.kinds.descriptions import calls_in_words
from recall_core.features.guards.kinds.history import FAILURES, Check, History, Result, Run, changes_among
from recall_core.features.guards.kinds.places import any_covers, is_in_checkout
from recall_core.shell.action import Action, Touch

if TYPE_CHECKING:
    from recall_core.shell.exit_codes import Step

#: What a `finish` guard stops, in place of a part of a call.
TURN_END = "the end of the turn"
# With an option that starts so, a test runner runs no test.
_ONLY_LISTING = ("--collect-only", "--list", "-list", "--no-run")


def breach(guard: Guard, action: Action, history: History) -> tuple[str, str] | None:
    """Return the part of a call that comes too early for a `requires` guard, and what has to come first."""
    for trigger in guard.before:
        for part, earlier in _triggered(guard, trigger, action):
            if owed := _owed_before(guard, earlier, action, history):
                return part, owed
    return None


def owed_at_end(guard: Guard, reply: str, action: Action, history: History) -> str | None:
    """Say what a `finish` guard still wants of the turn. `action` gives only the project and its folder."""
    changes = relevant(guard, history.changes_in_turn(), action) if guard.needs or guard.paths else None
    if changes == []:
        return None
    is_open = guard.needs and not _has_used_its_files(guard, history, action)
    if changes and is_open and (owed := _owed(guard, _recorded(guard, "", action, history), action)):
        return f"You changed {_listed(changes)}. {owed}"
    if not (guard.patterns or guard.regexes or guard.required) or not reply.strip():
        return None
    from recall_core.features.guards.kinds.text import fault_in  # most of these guards ask for a check

    fault = fault_in(guard, reply)
    return fault and f"Your reply {fault}. Write it again."


def note_outcome(checks: Iterable[Check], outcome: Outcome, action: Action, history: History) -> None:
    """Add a finished call to the history: the files that it used, and each of these checks that it made."""
    call, checks = outcome.call, set(checks)
    if call.kind == "shell" and checks:
        # A check before `git stash pop` was of other code than is there now.
        start = max((at for at, step in enumerate(action.steps) if _unstashes(step)), default=0)
        for at, step in enumerate(action.steps):
            history.add_touches(_touches_by([step], action))
            for check in checks:
                if at >= start and _makes(check, step, action) and (result := _result_of(step, outcome)):
                    runs.note(check, result, step.command, action, history)
    else:
        history.add_call(outcome, action)
    for check in checks:
        if outcome.status != "interrupted" and any(
            tool.breach(each, action) for each in _of_kind("tool", check)
        ):
            history.add_run(check, "failed" if outcome.status == "failed" else "passed")


def _triggered(guard: Guard, trigger: Guard, action: Action) -> Iterator[tuple[str, _Earlier]]:
    """Yield each part of the call that the trigger describes, with what the same line does before it."""
    if trigger.kind == "command":
        commands = [step.command for step in action.steps]
        for position, step in enumerate(action.steps):
            is_described = command.stops(trigger, step.command, action, commands[:position])
            if is_described and _is_in_project(step, action):
                folder = runs.folder_of(guard.needs, step.command, action)
                yield " ".join(step.command.words), _Earlier(action.steps[:position], step.follows, folder)
    elif part := (path if trigger.kind == "path" else tool).breach(trigger, action):
        yield part, _Earlier((), frozenset())


class _Earlier(NamedTuple):
    """What a shell line does before the command that a guard holds back."""

    steps: Sequence[Step]
    #: The positions of those that must succeed for the line to go on this far.
    succeeded: frozenset[int]
    #: Where the check has to be made, if that matters.
    folder: str = ""


def _owed_before(guard: Guard, earlier: _Earlier, action: Action, history: History) -> str | None:
    """Say what a `requires` guard still wants, after the history and the line's earlier steps."""
    in_line = _touches_by(earlier.steps, action)
    if _wants_files(guard) and _has_touched(
        guard, [*in_line, *history.touches(), *history.uncommitted()], action
    ):
        return None
    made = [
        at
        for at, step in enumerate(earlier.steps)
        if _makes(guard.needs, step, action)
        if not earlier.folder or runs.folder_of(guard.needs, step.command, action) in ("", earlier.folder)
    ]
    owed = _owed(guard, _last_run(guard, earlier, made, action, history), action)
    if owed and earlier.folder:
        owed += f" It counts only in the same folder, {earlier.folder}."
    if owed and made:
        owed += " In this line it counts only if `&&` joins it to the call, with no pipe or change between."
    if owed and guard.paths:  # it is about changes to those files, and there may be none
        return (
            owed if relevant(guard, [*in_line, *history.touches(), *history.uncommitted()], action) else None
        )
    return owed


def _last_run(
    guard: Guard, earlier: _Earlier, made: Sequence[int], action: Action, history: History
) -> Run | None:
    """Return how the check will stand when the line is this far. The steps at `made` run it."""
    later = earlier.steps[made[-1] + 1 :] if made else earlier.steps
    if made and made[-1] in earlier.succeeded:
        result: Result = "passed"
        if all(runs.is_partial(earlier.steps[at].command) for at in made if at in earlier.succeeded):
            last = history.last_run(guard.needs, earlier.folder)
            result = runs.result_after(last, result, earlier.steps[made[-1]].command)
        return Run(result, _changes_by(later, action, history))
    if made and guard.must == ("run",):
        return Run("hidden", _changes_by(later, action, history))
    # A check whose failure would not stop the line adds nothing to what is known.
    run = _recorded(guard, earlier.folder, action, history)
    return run and Run(run.result, [*run.changes, *_changes_by(earlier.steps, action, history)])


def _recorded(guard: Guard, folder: str, action: Action, history: History) -> Run | None:
    return runs.standing(guard.needs, folder, history, lambda run: bool(relevant(guard, run.changes, action)))


def _changes_by(steps: Sequence[Step], action: Action, history: History) -> Sequence[Touch]:
    return history.without_ignored(changes_among(_touches_by(steps, action)))


def _touches_by(steps: Sequence[Step], action: Action) -> list[Touch]:
    return action.touches_by([step.command for step in steps]) if steps else []


def _owed(guard: Guard, run: Run | None, action: Action) -> str | None:
    """Say what is wanting, given the last run of the guard's check."""
    wanted = calls_in_words(guard.needs)
    wanted = wanted[0].upper() + wanted[1:]
    changes = relevant(guard, run.changes, action) if run else []
    if run and run.result in FAILURES and guard.must != ("run",):
        extent = " that it ran in full" if run.result == "failed" else ""
        return f"{wanted}, and get it to pass: it failed the last time{extent}."
    if guard.must == ("not_fail",):
        return None
    if not run:
        return f"{wanted}."
    if changes:
        return f"{wanted} again: {_listed(changes)} changed after it ran."
    if run.result == "hidden" and "pass" in guard.must:
        return f"{wanted} again, in the foreground and with no `|` or `;` after it, so its exit code shows."
    return None


def relevant(guard: Guard, touches: Iterable[Touch], action: Action) -> list[Touch]:
    """Return the changes that call for the guard's check. Without `paths`, that is all but documents."""
    return [
        touch
        for touch in changes_among(touches)
        if action.concerns(touch)
        if touch.access in guard.access and not any_covers(guard.except_paths, touch.path, action)
        if (
            any_covers(guard.paths, touch.path, action) if guard.paths else not source.is_document(touch.path)
        )
    ]


def _wants_files(guard: Guard) -> bool:
    return any(_of_kind("path", guard.needs))


def _has_touched(guard: Guard, touches: Sequence[Touch], action: Action) -> bool:
    """True if the guard needs a file to be read or changed, and it has been."""
    return any(path.stops(need, touch, action) for need in _of_kind("path", guard.needs) for touch in touches)


def _has_used_its_files(guard: Guard, history: History, action: Action) -> bool:
    """True if a file that the turn needs has been read, or has a change that is new or uncommitted."""
    if not _wants_files(guard):
        return False
    reads = [touch for touch in history.touches() if touch.access == "read"]
    return _has_touched(guard, [*reads, *history.changes_in_turn(), *history.uncommitted()], action)


def _makes(check: Check, step: Step, action: Action) -> bool:
    """True if the step runs one of the check's commands."""
    needs = _of_kind("command", check)
    if any(word.startswith(_ONLY_LISTING) for word in step.command.arguments):
        needs = (each for each in needs if each.flags)  # unless that is what the rule asks for
    return any(command.stops(need, step.command, action) for need in needs) and _is_in_project(step, action)


def _unstashes(step: Step) -> bool:
    return step.command.program == "git" and step.command.operands[:2] in (
        ("stash", "pop"),
        ("stash", "apply"),
    )


def _is_in_project(step: Step, action: Action) -> bool:
    """True if the command runs in this checkout, or in a folder that a variable hides.

    Another checkout has a history of its own.
    """
    folder = action.absolute(".", step.command.folder)
    return folder.startswith("/$") or is_in_checkout(folder, action)


def _result_of(step: Step, outcome: Outcome) -> Result | None:
    """Return how a command of a finished line ended, or None if it may not have run to its end."""
    if outcome.status == "interrupted":
        return None
    reports_changes = "-detailed-exitcode" in step.command.arguments  # a plan that has any exits 2
    if outcome.call.in_background or reports_changes or not step.decides:
        return "hidden"
    if outcome.status != "failed":  # where a host does not tell, it has the benefit of the doubt
        return "passed"
    return "failed" if step.is_last_to_decide else None


def _of_kind(kind: str, check: Check) -> Iterator[Guard]:
    return (each for each in check if each.kind == kind)


def _listed(touches: Sequence[Touch]) -> str:
    first, *others = dict.fromkeys(touch.relative or touch.path for touch in touches)
    return shorten(first, 100) + (f" and {len(others):,} more" if others else "")
