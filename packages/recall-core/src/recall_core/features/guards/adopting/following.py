"""The worker's part: bringing the store into step with a changed file, and telling the user in one line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from recall_core.base.events import Event, SessionStart
from recall_core.base.project import Project
from recall_core.base.text import counted
from recall_core.features.guards.adopting.adoption import Adoption
from recall_core.features.guards.followed import lines, tables
from recall_core.journal.jobs import DERIVE, Job
from recall_core.rule_files import finding
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.contexts.worker import WorkerContext

MAX_NAMED = 3


def keep_up(event: Event, context: WorkerContext) -> None:
    """Follow any change of the files. Call it with no transaction open, since it reads them and runs git."""
    recall, project = context.recall, context.project
    with recall.read() as store:
        followed = tables.files(store, store.project_id(project))
        has_changed = lines.have_changed(store, project)
        if not (followed and (has_changed or isinstance(event, SessionStart))):
            return
        paths = [*followed, *_new_files(store, project, followed)]
        if paths == followed and not has_changed:
            return
        adoption = Adoption(recall, store, project, paths, follows_changes=context.settings.review != "all")
    with context.write() as writing:
        transaction = writing.transaction
        if tables.files(transaction, transaction.project_id(project)) != followed:
            return  # the user has adopted or stopped files meanwhile
        adoption.apply(transaction)
        if news := list(_news(adoption)):
            was, now = adoption.before.checksums, lines.checksums_of(adoption.files)
            changed = sorted(path for path in now if was.get(path) != now[path])
            writing.notify(f"Recall: {_some(changed) or 'a rule file'} changed: {'; '.join(news)}.")
        if adoption.for_model:
            writing.defer(Job(task=DERIVE), Event.from_dict(event.as_dict()))


def _new_files(store: Store, project: Project, followed: Sequence[str]) -> list[str]:
    """Return the rule files that are not followed, and that the user has not left out."""
    found = [path for path in finding.find_quickly(project.worktree) if path not in followed]
    known = tables.entries(store, store.project_id(project)) if found else {}
    return [path for path in found if tables.left_out(path).fingerprint not in known]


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
