"""The only way into the store: redact, screen, apply trust, reconcile, and write with history."""

from __future__ import annotations

import os
from collections.abc import Sequence

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import STATES, TYPES, Change, Draft, Memory, Origin, Remembered
from recall_core.base.project import Project
from recall_core.base.settings import Settings
from recall_core.memories import reconcile, repeats, timeline, trust
from recall_core.memories.echoes import echoed_rule
from recall_core.memories.reconcile import Verdict
from recall_core.memories.screen import lost_a_credential, screened, screened_guards
from recall_core.store import projects
from recall_core.store.writer import Transaction, wording_of


def new_id() -> str:
    return os.urandom(16).hex()


def remember(transaction: Transaction, draft: Draft, project: Project, settings: Settings) -> Remembered:
    try:
        safe = _dated(screened(draft))
    except RecallError as error:
        return Remembered(action="refused", reason=str(error))
    if safe.is_fact:
        result = _remember_fact(transaction, safe, project, settings)
        return result.replace(redacted=lost_a_credential(draft.text, safe.text))
    if (
        safe.origin == "agent"
        and not safe.universal
        and (rule := echoed_rule(transaction, safe.text, project))
    ):
        return Remembered(action="reinforced", memory=rule)
    project_id = None if safe.universal else projects.register(transaction, project).id
    known = _known(transaction, safe.text, project_id)
    if known and safe.said_at and _last_step(transaction, known).at > safe.said_at:
        return Remembered(action="refused", reason=f"{known.short_id} has changed since this was said.")
    verdicts = [] if safe.doubt else reconcile.verdicts_on(transaction, safe.text, project)
    doubt = _doubt(transaction, safe, project, project_id, settings) or _overtaken(safe, verdicts)
    result = (
        _repeat(transaction, known, safe, doubt) if known else _create(transaction, safe, project_id, doubt)
    )
    # An agent that repeats the user's rule does not thereby act with the user's rights.
    if result.memory and not doubt and (safe.origin == "user" or not result.memory.trusted):
        result = _reconciled(transaction, result, result.memory, safe, verdicts)
    return result.replace(redacted=lost_a_credential(draft.text, safe.text))


def admitted(memory: Memory, settings: Settings) -> Memory:
    """A whole memory from another store, screened and held to the same trust. Raises `RecallError`."""
    safe = screened(memory)
    if memory.guards:
        safe = safe.replace(guards=screened_guards(memory.guards))
    doubt = trust.doubt_about(safe, settings, trusted=safe.trusted, universal=safe.project_id is None)
    return safe.replace(state="proposed", doubt=doubt) if doubt and safe.state == "active" else safe


def supersede_same_key(transaction: Transaction, memory: Memory, actor: Origin) -> tuple[Memory, ...]:
    return tuple(
        reconcile.supersede(transaction, holder, memory, "superseded", actor)
        for holder in _holders(transaction, memory.key, memory.project_id)
        if holder.id != memory.id
    )


def _known(transaction: Transaction, text: str, project_id: str | None) -> Memory | None:
    found = transaction.same_wording(text, project_id) or transaction.refined_from(text, project_id)
    found = [each for each in found if not each.is_fact or each.state == "active"]  # words reopen no fact
    return min(found, key=lambda memory: STATES.index(memory.state), default=None)


def _reconciled(
    transaction: Transaction, result: Remembered, memory: Memory, draft: Draft, verdicts: Sequence[Verdict]
) -> Remembered:
    if memory.state != "active":
        return result
    by_key = supersede_same_key(transaction, memory, draft.origin) if draft.override else ()
    done = {each.id for each in by_key}
    # Repeating a rule does not reopen a conflict that the user has settled.
    is_repeat = result.action == "reinforced"
    rest = [(m, how) for m, how in verdicts if m.id not in done and not (is_repeat and how == "unsure")]
    memory, by_meaning = reconcile.settle(transaction, memory, rest, draft.origin)
    superseded = (*by_key, *by_meaning)
    action = "superseded" if superseded else result.action
    return result.replace(action=action, memory=memory, superseded=superseded)


def _overtaken(draft: Draft, verdicts: Sequence[Verdict]) -> str | None:
    later = (m for m, _ in verdicts if draft.said_at and m.state == "active" and m.updated_at > draft.said_at)
    return next((f"it was said before {memory.short_id}, which it may change" for memory in later), None)


def _holders(transaction: Transaction, key: str | None, project_id: str | None) -> Sequence[Memory]:
    return transaction.where("key = ? AND project_id IS ? AND state = 'active'", [key, project_id])


def _doubt(
    transaction: Transaction, draft: Draft, project: Project, project_id: str | None, settings: Settings
) -> str | None:
    is_users = draft.origin == "user"
    doubt = draft.doubt or trust.doubt_about(draft, settings, trusted=is_users, universal=draft.universal)
    if doubt or is_users:
        return doubt
    holders = _holders(transaction, draft.key, project_id) if draft.override else ()
    if rule := next((holder for holder in holders if holder.trusted), None):
        return f"it would replace your rule {rule.short_id}"
    if draft.is_fact and (doubt := timeline.doubt_about(transaction, draft, project_id)):
        return doubt
    if draft.origin == "agent" and (rule := trust.contradicted_rule(transaction, draft, project)):
        return f"it may contradict your rule {rule.short_id}"
    return None


def _create(transaction: Transaction, draft: Draft, project_id: str | None, doubt: str | None) -> Remembered:
    now = clock.now()
    taught_at = min(draft.said_at or now, now)
    memory = Memory.from_dict(
        draft.as_dict()
        | {
            "id": new_id(),
            "project_id": project_id,
            "state": "proposed" if doubt else "active",
            "doubt": doubt,
        }
        | {"created_at": taught_at, "updated_at": taught_at, "valid_from": draft.valid_from or taught_at}
    )
    result = Remembered(action="proposed" if doubt else "created", memory=memory, reason=doubt)
    transaction.insert(
        [memory], [Change(memory_id=memory.id, at=now, action=result.action, actor=draft.origin, before={})]
    )
    return result


def _repeat(transaction: Transaction, known: Memory, draft: Draft, doubt: str | None) -> Remembered:
    """The same words again. Only the user's own can undo what the user decided about them."""
    is_users = draft.origin == "user" and not draft.doubt
    if refusal := _refusal(transaction, known, draft):
        return refusal
    if known.state == "active" and known.trusted and not is_users:
        return Remembered(action="reinforced", memory=known)
    if known.state != "active" and not is_users:
        doubt = doubt or known.doubt or _set_aside_by_another(transaction, known, draft)
    changes = {"times_taught": known.times_taught + 1, "updated_at": clock.now()}
    # A doubt keeps a memory out of force, but cannot hold back one that already is.
    if draft.key and (is_users or not known.trusted) and not (doubt and known.state == "active"):
        changes |= {"key": draft.key, "override": draft.override}
    if is_users and not doubt:
        changes |= {"origin": "user", "deletion_requested_at": None}
        if wording_of(draft.text) == wording_of(known.text):  # or it is a model's better wording
            changes["text"] = draft.text
        changes["type"] = min(known.type, draft.type, key=TYPES.index) if known.trusted else draft.type
    if known.state == "active":
        return Remembered(
            action="reinforced", memory=transaction.update(known, "reinforced", draft.origin, **changes)
        )
    changes |= {
        "state": "proposed" if doubt else "active",
        "doubt": doubt,
        "valid_until": None,
        "superseded_by": None,
    }
    memory = transaction.update(known, "taught again", draft.origin, **changes)
    return Remembered(action="proposed" if doubt else "created", memory=memory, reason=doubt)


def _refusal(transaction: Transaction, known: Memory, draft: Draft) -> Remembered | None:
    is_ruled_out = known.state == "rejected" or (
        known.state == "deleted" and draft.origin != "user" and _last_step(transaction, known).actor == "user"
    )
    if not is_ruled_out or (draft.origin == "user" and not draft.doubt):
        return None
    return Remembered(action="refused", reason=f"The user has {known.state} this before ({known.short_id}).")


def _dated(draft: Draft) -> Draft:
    if not draft.valid_from:
        return draft
    try:
        valid_from = clock.parse(draft.valid_from)
    except ValueError:
        raise RecallError(
            "Its valid-from is not a time. Write it as 2026-01-31 or 2026-01-31T09:30Z."
        ) from None
    if valid_from > clock.now():
        raise RecallError("Its valid-from is in the future. Store it once it holds.")
    return draft.replace(valid_from=valid_from)


def _remember_fact(
    transaction: Transaction, draft: Draft, project: Project, settings: Settings
) -> Remembered:
    """A fact is known by its value, and not by its words. A value that returns begins a new interval."""
    project_id = None if draft.universal else projects.register(transaction, project).id
    earlier = timeline.same_value(transaction, draft, project_id)
    if held := next((each for each in earlier if repeats.already_says(each, draft)), None):
        return Remembered(action="reinforced", memory=repeats.confirm(transaction, held, draft, settings))
    # The user's last word on the value counts, so a rejection does not outlive their change of mind.
    last = max(earlier, key=lambda each: each.updated_at, default=None)
    if last and (refusal := _refusal(transaction, last, draft)):
        return refusal
    if repeats.was_purged(transaction, draft, project_id):
        return Remembered(action="refused", reason="The user has purged this before.")
    doubt = _doubt(transaction, draft, project, project_id, settings)
    waiting = next((each for each in earlier if repeats.waits_to_say(each, draft)), None)
    if waiting and (doubt or draft.origin != "user"):
        if waiting.origin == draft.origin and not waiting.approved_at:
            waiting = repeats.with_details_of(transaction, waiting, draft, doubt=doubt or waiting.doubt)
        return Remembered(action="proposed", memory=waiting, reason=waiting.doubt)
    if waiting:
        changes = repeats.details(draft) | {"origin": "user", "updated_at": clock.now()}
        changes["valid_from"] = draft.valid_from or clock.now()
        fact, closed = timeline.resume(transaction, waiting, "taught again", "user", **changes)
    else:
        created = _create(transaction, draft, project_id, doubt)
        if doubt or not created.memory:
            return created
        fact, closed = timeline.take_place(transaction, created.memory, draft.origin)
    if draft.override and fact.state == "active":
        closed += supersede_same_key(transaction, fact, draft.origin)
    return Remembered(action="superseded" if closed else "created", memory=fact, superseded=closed)


def _set_aside_by_another(transaction: Transaction, known: Memory, draft: Draft) -> str | None:
    is_own = not known.trusted and _last_step(transaction, known).actor == draft.origin
    return None if is_own and known.state != "proposed" else f"it was {known.state} before"


def _last_step(transaction: Transaction, memory: Memory) -> Change:
    return transaction.history(memory.id)[-1]
