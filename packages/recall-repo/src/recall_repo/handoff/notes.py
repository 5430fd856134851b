"""The rules and facts of a handoff."""

from recall_core import Memory, Project, Recall, Selection, Store, Withholding
from recall_repo.handoff.pack import Note, Pack
from recall_repo.handoff.wording import cleaned

MAX_BY_PRIORITY = 400
MAX_BY_RELEVANCE = 100


def add_notes(pack: Pack, recall: Recall, store: Store, project: Project, topic: str) -> None:
    """What the user confirmed comes first, and within that what bears on the topic."""
    active = Selection(project=project)
    relevant = [memory.id for memory in store.search(topic, active, MAX_BY_RELEVANCE)]
    leading = [memory_id for memory_id, _ in store.by_priority(project, MAX_BY_PRIORITY)]
    considered = store.with_ids(list(dict.fromkeys([*relevant, *leading])))
    withholding = Withholding(store, project, recall.plugins)
    for memory in sorted(withholding.removed_from(considered), key=lambda memory: not memory.trusted):
        (pack.facts if memory.subject else pack.rules).append(note_of(memory))
    if withholding.count:
        pack.caveats.append(f"Withheld, as a fact is once its source has changed: {withholding.count}.")
    if unseen := store.count(active) - len(considered):
        pack.caveats.append(f"Less important memories, for `recall search`: {unseen}.")


def current_notes(recall: Recall, project: Project, sent: list[Note]) -> set[Note]:
    """Those memories as they would be sent now, if they still would be."""
    with recall.read() as store:
        if store.is_paused(project):
            return set()
        scopes = (None, store.project_id(project))
        found = store.with_ids([note.id for note in sent])
        active = [memory for memory in found if memory.state == "active" and memory.project_id in scopes]
        return set(map(note_of, Withholding(store, project, recall.plugins).removed_from(active)))


def note_of(memory: Memory) -> Note:
    text = f"{memory.text} Fix: {memory.fix}" if memory.fix else memory.text
    text = f"(only {memory.scope}) {text}" if memory.scope else text
    return Note(memory.id, memory.type, cleaned(text), memory.origin, memory.trusted, not memory.project_id)
