"""The worker's part: bringing the store into step with a changed file, and telling the user in one line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from recall_core.base.events import Event, SessionEnd
from recall_core.base.text import counted
from recall_core.features.guards.adopting.adoption import Adoption
from recall_core.features.guards.adopting.unstored import count_waiting
from recall_core.features.guards.followed import lines, tables
from recall_core.journal.jobs import DERIVE, Job

if TYPE_CHECKING:
    from recall_core.contexts.worker import WorkerContext

MAX_NAMED = 3


def keep_up(event: Event, context: WorkerContext) -> None:
    """Follow any change of the files, and leave a job for the rules that wait for a model."""
    transaction, project = context.transaction, context.project
    has_new = lines.have_changed(transaction, project) and _follow_changes(context)
    if has_new or (isinstance(event, SessionEnd) and count_waiting(transaction, project)):
        context.defer(Job(task=DERIVE), Event.from_dict(event.as_dict()))


def _follow_changes(context: WorkerContext) -> bool:
    """Returns whether a changed rule now waits for a model."""
    transaction, project = context.transaction, context.project
    paths = tables.files(transaction, transaction.project_id(project))
    adoption = Adoption(
        context.recall, transaction, project, paths, follows_changes=context.settings.review != "all"
    )
    adoption.apply(transaction)
    if news := list(_news(adoption)):
        was = adoption.before.checksums
        now = tables.reading(transaction, project) or adoption.before
        changed = sorted(path for path in {*was, *now.checksums} if was.get(path) != now.checksums.get(path))
        context.notify(f"Recall: {_some(changed) or 'a rule file'} changed: {'; '.join(news)}.")
    return bool(adoption.for_model)


def _news(adoption: Adoption) -> Iterator[str]:
    def cited(keys: Sequence[str]) -> str:
        return _some([f"{adoption.lines[key][0].path}:{adoption.lines[key][0].rule.line}" for key in keys])

    yield from (f"{file.path} is not read, as {file.fault}" for file in adoption.files if file.fault)
    was_on = [
        key for key, rule in adoption.changed.items() if rule.state == "active" and rule.guard_mode != "off"
    ]
    new = {each.rule.source_hash: each for each in adoption.new}
    if followed := [key for key in was_on if key in new and not new[key].findings.held]:
        yield f"{counted(len(followed), 'guard follows', 'guards follow')} the new words ({cited(followed)})"
    if held := [key for key in was_on if key in new and key not in followed]:
        yield f"{counted(len(held), 'guard only warns', 'guards only warn')} now (see `recall review`)"
    if unguarded := [key for key in was_on if key not in new]:
        count = counted(len(unguarded), "changed rule has", "changed rules have")
        yield f"{count} no guard until a model writes one ({cited(unguarded)})"
    replaced = {rule.id for rule in adoption.changed.values()}
    if ended := [rule for rule in adoption.gone if rule.id not in replaced and rule.guard_mode != "off"]:
        yield f"{counted(len(ended), 'guard')} ended"
    if back := [rule for rule in adoption.returning if rule.guard_mode != "off"]:
        yield f"{counted(len(back), 'guard is', 'guards are')} back"
    if offered := adoption.offered:
        count = counted(len(offered), "new rule is", "new rules are")
        yield f"{count} not enforced until you run `recall adopt` ({cited(offered)})"


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:MAX_NAMED]) + (
        f" and {len(names) - MAX_NAMED:,} more" if names[MAX_NAMED:] else ""
    )
