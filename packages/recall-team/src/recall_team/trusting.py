"""Trusting entries, by project and content; taking that back; and turning them off and on."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from recall_core import RecallError, SessionStart, TeamRules
from recall_team import FILE_NAME, readings, stored
from recall_team.entries import Entry

if TYPE_CHECKING:
    from recall_core import Event, Memory, Project, Recall, Store, Transaction, WorkerContext


class Offer(NamedTuple):
    """An entry that is not trusted yet, with the rule that it would be or the reason why it cannot be one."""

    entry: Entry
    rule: Memory | None
    fault: str = ""


def trust(recall: Recall, project: Project, entries: Sequence[Entry]) -> list[str]:
    """Trust these entries of the project's file. Returns a message for each one that had to be refused."""
    with recall.read() as store:
        found = offers(store, project, entries)
    accept(recall, project, found)
    return [each.fault for each in found if each.fault]


def offers(store: Store, project: Project, entries: Iterable[Entry]) -> list[Offer]:
    """Screen and prove those of the entries that are not trusted."""
    rows, team, found = stored.rows(store, project), TeamRules(store, project), []
    for entry in _distinct(entries):
        if (row := rows.get(entry.fingerprint)) is None:
            found.append(_offer(team, entry, project))
        elif not row.is_trusted:
            found += [Offer(entry, rule) for rule in store.with_ids([row.memory_id])]
    return found


def accept(recall: Recall, project: Project, offered: Sequence[Offer]) -> None:
    """Trust exactly what was offered, whatever the file holds by now."""
    recall.require_user("trust a team's rules")
    if rules := [each.rule for each in offered if each.rule]:
        with recall.write() as transaction:
            _store(transaction, project, rules)
            transaction.db.conn.executemany(
                "UPDATE team_entries SET is_trusted = 1 WHERE project_id = ? AND fingerprint = ?",
                [(transaction.project_id(project), rule.source_hash) for rule in rules],
            )
    readings.read(project.worktree, recall.home.cache)  # what stands in if the file breaks before a hook runs


def store_for_variable(event: Event, context: WorkerContext) -> None:
    """Store the entries that a session follows because of the variable. That gives them no trust."""
    transaction, project = context.transaction, context.project
    reading, rows = (
        readings.read(project.worktree, context.recall.home.cache),
        stored.rows(transaction, project),
    )
    if reading.error or rows.keys() >= set(reading.lines or ()):
        return
    try:
        entries = [each for each in readings.entries_in(project.worktree) if each.fingerprint not in rows]
    except RecallError:  # it has just changed
        return
    found = offers(transaction, project, entries)
    _store(transaction, project, [each.rule for each in found if each.rule])
    if isinstance(event, SessionStart) and (lines := [str(each.entry.line) for each in found if each.fault]):
        context.notify(f"Recall cannot enforce {FILE_NAME}:{', '.join(lines)}. `recall trust` says why.")


def turn(recall: Recall, project: Project, names: Collection[str], *, is_on: bool) -> None:
    """Turn every version of these rules on or off for this user."""
    recall.require_user("turn a team's rule on or off")
    with recall.write() as transaction:
        TeamRules(transaction, project).turn(_versions(transaction, project, names), is_on=is_on)


def revoke(recall: Recall, project: Project, names: Collection[str]) -> int:
    """Take trust back from every version of these rules, or with no names of all. Returns how many rules."""
    recall.require_user("take trust back")
    with recall.write() as transaction:
        rules = _versions(transaction, project, names) if names else stored.rules(transaction, project)
        TeamRules(transaction, project).erase(rules)
    return len(set(names or map(stored.name_of, rules)))


def _distinct(entries: Iterable[Entry]) -> Iterable[Entry]:
    first: dict[str, Entry] = {}
    for entry in entries:
        first.setdefault(entry.fingerprint, entry)
    return first.values()


def _offer(team: TeamRules, entry: Entry, project: Project) -> Offer:
    rule = stored.rule_for(entry, project)
    try:
        return Offer(entry, team.admitted(rule))
    except RecallError as error:
        parts = [
            ([], entry.line),
            *zip(([each] for each in entry.guards or ()), entry.guard_lines, strict=False),
        ]
        faulty = (line for guards, line in parts if not _is_admitted(team, rule.replace(guards=guards)))
        return Offer(entry, None, f"{FILE_NAME}:{next(faulty, entry.line)}: {error}")


def _is_admitted(team: TeamRules, rule: Memory) -> bool:
    try:
        team.admitted(rule)
    except RecallError:
        return False
    return True


def _store(transaction: Transaction, project: Project, rules: Sequence[Memory]) -> None:
    """Store those of the rules that are new, as not trusted."""
    rows = stored.rows(transaction, project)
    if not (new := [rule for rule in rules if rule.source_hash not in rows]):
        return
    latest = stored.latest_by_name(stored.rules(transaction, project))
    new = [_as_user_left_it(rule, latest.get(stored.name_of(rule))) for rule in new]
    added = TeamRules(transaction, project).add(new)
    transaction.db.conn.executemany(
        "INSERT INTO team_entries VALUES (?, ?, ?, 0)",
        [(rule.id, rule.project_id, rule.source_hash) for rule in added],
    )


def _as_user_left_it(rule: Memory, earlier: Memory | None) -> Memory:
    """Turn off a new version of a rule that the user had turned off."""
    is_off = earlier and earlier.state != "active"
    return rule.replace(state="deleted", valid_until=rule.created_at) if is_off else rule


def _versions(store: Store, project: Project, names: Collection[str]) -> list[Memory]:
    try:  # the file may have renamed an entry since it was stored
        renamed = {each.name: each.fingerprint for each in readings.entries_in(project.worktree)}
    except RecallError:
        renamed = {}
    rules = stored.rules(store, project)
    found: dict[str, Memory] = {}
    for name in names:
        own = [
            rule for rule in rules if name == stored.name_of(rule) or rule.source_hash == renamed.get(name)
        ]
        if not own:
            raise RecallError(f"You have trusted no rule named {name!r}. See `recall trust --status`.")
        found |= {rule.id: rule for rule in own}
    return list(found.values())
