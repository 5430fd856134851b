"""The rules and facts of a handoff."""

from collections.abc import Container

from recall_core import Memory, Project, Recall, Selection, Store, TeamRules, Withholding
from recall_repo.handoff.pack import Note, Pack
from recall_repo.handoff.wording import cleaned

MAX_BY_PRIORITY = 400
MAX_BY_RELEVANCE = 100


def add_notes(pack: Pack, recall: Recall, store: Store, project: Project, topic: str) -> None:
    """Add rules and facts. What the user confirmed comes first, and within that what bears on the topic."""
    active = Selection(project=project, team=False)
    relevant = [memory.id for memory in store.search(topic, active, MAX_BY_RELEVANCE)]
    leading = [memory_id for memory_id, _ in store.by_priority(project, MAX_BY_PRIORITY)]
    considered = store.with_ids(list(dict.fromkeys([*relevant, *leading])))
    withholding = Withholding(store, project, recall.plugins)
    sent = withholding.removed_from(considered)
    sent += _team_rules(recall, store, project, beside=sent)
    overruled = _overruled_ids(store, project)
    for memory in sorted(sent, key=lambda memory: not memory.trusted):
        (pack.facts if memory.subject else pack.rules).append(note_of(memory, overruled))
    if withholding.count:
        pack.caveats.append(f"Withheld, as a fact is once its source has changed: {withholding.count}.")
    # An adopted rule is no less important: it stands in a file of the repository.
    if unseen := store.count(active.replace(adopted=False)) - sum(not each.is_adopted for each in considered):
        pack.caveats.append(f"Less important memories, for `recall search`: {unseen}.")


def _team_rules(recall: Recall, store: Store, project: Project, beside: list[Memory]) -> list[Memory]:
    """Return the team's rules that hold in this checkout, except those that repeat one of the user's."""
    own = {note_of(memory).text for memory in beside if memory.trusted}
    stored = store.memories(Selection(project=project, team=True), MAX_BY_PRIORITY)
    holding = Withholding(store, project, recall.plugins).removed_from(stored)
    return [rule for rule in holding if note_of(rule).text not in own]


def current_notes(recall: Recall, project: Project, sent: list[Note]) -> set[Note]:
    """Return the notes of the `sent` memories as they read now, without any that no longer hold."""
    with recall.read() as store:
        if store.is_paused(project):
            return set()
        scopes = (None, store.project_id(project))
        found = store.with_ids([note.id for note in sent])
        active = [memory for memory in found if memory.state == "active" and memory.project_id in scopes]
        overruled = _overruled_ids(store, project)
        holding = Withholding(store, project, recall.plugins).removed_from(active)
        return {note_of(memory, overruled) for memory in holding}


def _overruled_ids(store: Store, project: Project) -> set[str]:
    return {rule.id for rule, _ in TeamRules(store, project).overruled()}


def note_of(memory: Memory, overruled: Container[str] = ()) -> Note:
    text = f"{memory.text} Fix: {memory.fix}" if memory.fix else memory.text
    text = f"(only {memory.scope}) {text}" if memory.scope else text
    text = f"(gives way to a team rule) {text}" if memory.id in overruled else text
    return Note(memory.id, memory.type, cleaned(text), memory.origin, memory.trusted, not memory.project_id)
