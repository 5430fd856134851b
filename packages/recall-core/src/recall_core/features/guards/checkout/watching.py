"""Keeping the history that guards need, around each tool call. A project without such guards keeps none."""

from __future__ import annotations

from recall_core.base.events import Outcome
from recall_core.contexts.hook import HookContext
from recall_core.features.guards import lookup
from recall_core.features.guards.checkout import builds
from recall_core.features.guards.other_projects import parts_elsewhere
from recall_core.shell.action import Action
from recall_core.shell.touches import files_used

# Every command reads this. The record of the turn's start has the number too, but can hold 50,000 checksums.
_WATCHED_TURN_KEY = "watched turn"


def before_call(context: HookContext) -> None:
    """Note the files that a call will create, and the checkout's state before the turn's first command."""
    action = context.action
    is_first = _may_change_anything(action) and context.session.get(_WATCHED_TURN_KEY) != context.turn
    if _may_change_anything(action) and not is_first:
        builds.note_start(context)
    creates = any(touch.access == "create" for touch in action.skimmed_touches)
    if not (is_first or creates):
        return
    wanted = lookup.keys_in_use(context.store, context.project, lookup.WATCHING_KEYS)
    if not wanted:
        return
    from recall_core.features.guards.checkout.recorded_history import RecordedHistory

    history = RecordedHistory(context, action)
    if lookup.NEEDS_HISTORY in wanted:
        history.expect(action.skimmed_touches)
    if is_first and lookup.AT_TURN_END in wanted and context.project.git_dir:
        from recall_core.features.guards.checkout.hidden_changes import line_marks

        context.session.set(_WATCHED_TURN_KEY, context.turn)
        builds.note_start(context)
        history.start_turn(lines=line_marks(history.uncommitted()) if lookup.ANY_CONTENT in wanted else {})


def after_call(event: Outcome, context: HookContext) -> None:
    """Add a finished call to the history of each project that it acted in."""
    builds.note_end(context)
    words: set[str] = set()
    for action in (context.action, *parts_elsewhere(context.action)):
        if lookup.keys_in_use(context.store, action.project, [lookup.NEEDS_HISTORY]):
            from recall_core.features.guards.checkout.recorded_history import RecordedHistory

            history, words = RecordedHistory(context, action), words or lookup.words_of(action)
            if checks := lookup.checks_made_by(context.store, action, words):
                from recall_core.features.guards.kinds.checks import note_outcome

                note_outcome(checks, event, action, history)
            else:
                history.add_call(event, action)


def _may_change_anything(action: Action) -> bool:
    """True for a line that does more than look. `sed` and `find` look, unless they edit or delete."""
    return any(
        not command.only_inspects or any(use != "read" for _, use in files_used(command))
        for command in action.skimmed_commands
    )
