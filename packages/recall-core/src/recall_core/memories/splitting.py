"""Splitting a project, so that each checkout has the memories that were taught in it.

A memory that was taught in several, or in no known one, is copied to each: no checkout may lose a rule that
could be its own.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache

from recall_core.base.memory import Memory, new_id
from recall_core.base.project import Project, repository_of
from recall_core.base.records import Record
from recall_core.base.text import counted
from recall_core.memories import history, reconcile
from recall_core.store import checkouts, projects, separation, taught_in
from recall_core.store.projects import StoredProject
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction


class Share(Record):
    """What one of the projects that come of a split will hold."""

    folders: Sequence[Project]
    #: False for a folder that is none of its checkouts, as under a repository at the home folder.
    is_checkout: bool
    taught: Sequence[Memory]
    #: Those that may have been taught here.
    unplaced: Sequence[Memory]
    #: The ids of those that only other shares' memories have superseded.
    reinstated: frozenset[str]


def separate_parted(transaction: Transaction, stored: StoredProject) -> None:
    """Split a project between the checkouts that no remote ties together any more, and tell the user."""
    groups = projects.groups_of(transaction, stored)
    if len(groups) < 2:
        return
    folders = taught_in.folders_of_sessions(transaction, stored.id, is_home=False)
    locate = cache(repository_of)
    sessions = {key: locate(folder) for key, folder in folders.items()}
    shares = plan(transaction, stored, groups, sessions)
    carry_out(transaction, stored, shares)
    if any(share.taught or share.unplaced for share in shares):
        roots = " and ".join(share.folders[0].root for share in shares)
        unplaced = _count_in_force(shares[0], shares[0].unplaced)
        copied = f", and {unplaced:,} whose checkout is not known" if unplaced else ""
        transaction.warnings.append(
            f"Recall: {roots} no longer share a remote, so they are separate projects now. Each has the "
            f"memories taught in it{copied}. If they are one project, give them the same remote and run "
            "`recall project merge PATH`."
        )


def plan(
    store: Store,
    stored: StoredProject,
    groups: Sequence[Sequence[Project]],
    sessions: Mapping[str, Project],
    others: Sequence[Project] = (),
    chosen: Mapping[str, Project] | None = None,
) -> list[Share]:
    """Share out a project's memories. The first share is the one that keeps the project's id.

    `groups` are its checkouts, and `others` are folders that get only what is known to be theirs. `sessions`
    says where each session ran, and `chosen` where the user says that a memory belongs.
    """
    # The aliases of clones that are gone stay with the id, so it goes to those that have the same remote.
    staying = checkouts.aliases_apart_from(store, stored.id, [each for group in groups for each in group])
    sides = sorted(groups, key=lambda group: not any(each.remotes & staying for each in group))
    sides += ([each] for each in others)
    side_of = {name: n for n, side in enumerate(sides) for each in side for name in taught_in.names_of(each)}
    recorded = taught_in.places(store, stored.id)
    taught: list[list[Memory]] = [[] for _ in sides]
    unplaced: list[list[Memory]] = [[] for _ in sides]
    originals = {memory.id: memory for memory in separation.own_memories(store, stored.id)}
    for memory in originals.values():
        if chosen and memory.id in chosen:
            places = {taught_in.names_of(chosen[memory.id])[0]}
        else:
            places = _places_of(store, memory, recorded.get(memory.id), sessions)
        for number in range(len(sides)):
            if number in map(side_of.get, places):
                taught[number].append(memory)
            elif number < len(groups) and not places <= side_of.keys():
                unplaced[number].append(memory)
    return [
        Share(
            folders=side,
            is_checkout=n < len(groups),
            taught=taught[n],
            unplaced=unplaced[n],
            reinstated=_reinstated([*taught[n], *unplaced[n]], originals),
        )
        for n, side in enumerate(sides)
    ]


def carry_out(transaction: Transaction, stored: StoredProject, shares: Sequence[Share]) -> None:
    """Make a project of each share, and undo what one share's rules did to another's."""
    kept, *leaving = shares
    targets = [stored.id]
    for share in leaving:
        if share.is_checkout:
            targets.append(separation.detach(transaction, stored, share.folders).id)
    projects.set_root(transaction, stored.id, kept.folders[0].root)
    targets += (
        projects.register(transaction, each.folders[0]).id for each in leaving if not each.is_checkout
    )
    originals = {memory.id: memory for share in shares for memory in (*share.taught, *share.unplaced)}
    # Each memory itself goes to a share that it was taught in, if there is one. The rest get copies.
    owners = {memory.id: 0 for memory in kept.unplaced}
    owners |= {memory.id: n for n, share in reversed(list(enumerate(shares))) for memory in share.taught}
    ids = [
        {
            memory.id: memory.id if owners[memory.id] == n else new_id()
            for memory in (*each.taught, *each.unplaced)
        }
        for n, each in enumerate(shares)
    ]
    for target, own_ids in zip(targets, ids, strict=True):  # before any original is changed
        _copy(transaction, originals, {old: new for old, new in own_ids.items() if old != new}, target)
    for share, target, own_ids in zip(shares, targets, ids, strict=True):
        if target != stored.id:
            _move(
                transaction, [originals[old] for old, new in own_ids.items() if old == new], stored.id, target
            )
        for old, new in own_ids.items():
            _relink(transaction, originals[old], new, originals, own_ids)
        for memory in share.taught:
            if len(share.folders) == 1:
                taught_in.settle(transaction, own_ids[memory.id], share.folders[0])
        if not share.is_checkout:  # it may have rules of its own already
            transaction.merged_ids += list(own_ids.values())[-projects.MAX_COMPARED_IN_MERGE :]


def described(share: Share) -> str:
    """Return a line for the user that counts the memories which a share will have in force."""
    taught, unplaced = (_count_in_force(share, part) for part in (share.taught, share.unplaced))
    line = f"{share.folders[0].root}: {counted(taught, 'memory', 'memories')} taught there"
    return f"{line}, and {unplaced:,} whose place is not known" if unplaced else line


def _count_in_force(share: Share, memories: Sequence[Memory]) -> int:
    return sum(each.state == "active" or each.id in share.reinstated for each in memories)


def _places_of(
    store: Store, memory: Memory, recorded: set[str] | None, sessions: Mapping[str, Project]
) -> set[str]:
    """Return where a memory was taught. If that was not recorded, its session shows the first place."""
    first = sessions.get(taught_in.session_of(memory))
    if not first:
        return recorded or {taught_in.UNKNOWN}
    if recorded and taught_in.UNKNOWN not in recorded:
        return recorded
    known = (recorded or set()) - {taught_in.UNKNOWN}
    repeats = sum(step.action in taught_in.REPEATS for step in store.history(memory.id))
    return {taught_in.names_of(first)[0], *known, *([taught_in.UNKNOWN] if repeats > len(known) else [])}


def _copy(
    transaction: Transaction, originals: Mapping[str, Memory], copies: Mapping[str, str], project_id: str
) -> None:
    memories = [originals[old].replace(id=new, project_id=project_id) for old, new in copies.items()]
    steps = [step.replace(memory_id=new) for old, new in copies.items() for step in transaction.history(old)]
    history.create(
        transaction, memories, [*steps, *(history.first_step(each, "copied", "user") for each in memories)]
    )
    separation.copy_answers(transaction, copies)


def _move(transaction: Transaction, memories: Sequence[Memory], old_id: str, new_id: str) -> None:
    for memory in memories:
        history.change(transaction, memory, "moved", "user", project_id=new_id)
    separation.follow_memories(transaction, [memory.id for memory in memories], old_id, new_id)


def _relink(
    transaction: Transaction,
    was: Memory,
    own_id: str,
    originals: Mapping[str, Memory],
    ids: Mapping[str, str],
) -> None:
    """Point a memory at its own project's memories. If only another's had superseded it, it comes back."""
    links: dict[str, str | None] = {}
    if was.conflicts_with and was.conflicts_with in originals:
        links["conflicts_with"] = ids.get(was.conflicts_with)
    if was.superseded_by in originals:
        links["superseded_by"] = _successor(was, originals, ids)
    if all(getattr(was, name) == value for name, value in links.items()):
        return
    memory = transaction.get(own_id)
    if was.state == "superseded" and links.get("superseded_by", "") is None:
        memory = reconcile.reinstate(transaction, memory, "user")
        transaction.merged_ids.append(own_id)  # later rules were never compared with it
    if memory.replace(**links) != memory:
        history.change(transaction, memory, "relinked", "user", **links)


def _reinstated(memories: Sequence[Memory], originals: Mapping[str, Memory]) -> frozenset[str]:
    ids = {memory.id: memory.id for memory in memories}
    replaced = (each for each in memories if each.state == "superseded" and each.superseded_by in originals)
    return frozenset(each.id for each in replaced if not _successor(each, originals, ids))


def _successor(memory: Memory, originals: Mapping[str, Memory], ids: Mapping[str, str]) -> str | None:
    """Return the id of the first memory in `ids` among those that replaced this one in turn."""
    seen = {memory.id}  # an import can hold a cycle
    while (later := originals.get(memory.superseded_by or "")) and later.id not in seen:
        if later.id in ids:
            return ids[later.id]
        seen.add(later.id)
        memory = later
    return None
