"""Storing a draft: redact and screen it, apply trust, create or reinforce a memory, and reconcile it."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import STATES, TYPES, Change, Draft, Memory, Remembered, new_id
from recall_core.base.project import Project
from recall_core.base.settings import Settings
from recall_core.memories import history, reconcile, repeats, scopes, timeline, trust
from recall_core.memories.echoes import echoed_rule
from recall_core.memories.reconcile import Verdict
from recall_core.memories.screen import lost_a_credential, screened
from recall_core.store import links, projects, slots
from recall_core.store.writer import Transaction, wording_of


def remember(transaction: Transaction, draft: Draft, project: Project, settings: Settings) -> Remembered:
    """Store a draft, and say what came of it. A draft that may not be stored is refused, not raised."""
    try:
        safe = _with_valid_date(scopes.resolve_scope(screened(draft), project, draft.said_at))
    except RecallError as error:
        return Remembered(action="refused", reason=str(error))
    store = _remember_fact if safe.is_fact else _remember_rule
    return store(transaction, safe, project, settings).replace(
        redacted=lost_a_credential(draft.text, safe.text)
    )


def _remember_rule(
    transaction: Transaction, draft: Draft, project: Project, settings: Settings
) -> Remembered:
    may_be_echo = draft.origin == "agent" and not draft.universal
    if may_be_echo and (rule := echoed_rule(transaction, draft.text, project)):
        return Remembered(action="reinforced", memory=rule)
    project_id = None if draft.universal else projects.register(transaction, project).id
    known = _with_same_words(transaction, draft, project_id)
    if known and draft.said_at and _last_step(transaction, known).at > draft.said_at:
        return Remembered(action="refused", reason=f"{known.short_id} has changed since this was said.")
    verdicts = [] if draft.doubt else reconcile.verdicts_on(transaction, scopes.gist(draft), project)
    doubt = _doubt(transaction, draft, project, project_id, settings) or _doubt_if_late(draft, verdicts)
    if known:
        result = _reinforce(transaction, known, draft, doubt)
    else:
        result = _create(transaction, draft, project_id, doubt)
    memory = result.memory
    is_newly_proposed = result.action == "proposed" and not (known and known.state == "proposed")
    if memory and is_newly_proposed and reconcile.is_rule(memory) and not draft.override:
        return result.replace(memory=reconcile.name_rival(transaction, memory, project))
    if doubt or memory is None or memory.state != "active":
        return result
    if memory.trusted and draft.origin != "user":
        return result  # an agent that repeats the user's rule does not gain the user's rights
    return _reconciled(transaction, result, memory, draft, verdicts)


def _remember_fact(
    transaction: Transaction, draft: Draft, project: Project, settings: Settings
) -> Remembered:
    """Store a fact, which is known by its value. A value that returns begins a new interval."""
    project_id = None if draft.universal else projects.register(transaction, project).id
    earlier = slots.same_value(transaction, draft, project_id)
    if held := next((each for each in earlier if repeats.already_says(each, draft)), None):
        return Remembered(action="reinforced", memory=repeats.reinforce(transaction, held, draft, settings))
    # Only the user's last decision counts, so a rejection does not outlive their change of mind.
    last = max(earlier, key=lambda each: each.updated_at, default=None)
    if last and (refusal := _refusal(transaction, last, draft)):
        return refusal
    if repeats.was_purged(transaction, draft, project_id):
        return Remembered(action="refused", reason="The user has purged this before.")
    doubt = _doubt(transaction, draft, project, project_id, settings)
    waiting = next((each for each in earlier if repeats.waits_to_say(each, draft)), None)
    if waiting and (doubt or draft.origin != "user"):
        if waiting.origin == draft.origin and not waiting.approved_at:
            waiting = repeats.take_details(transaction, waiting, draft, doubt=doubt or waiting.doubt)
        return Remembered(action="proposed", memory=waiting, reason=waiting.doubt)
    if waiting:
        fields = repeats.details(draft) | {"origin": "user", "updated_at": clock.now()}
        fields["valid_from"] = draft.valid_from or clock.now()
        fact, closed = timeline.resume(transaction, waiting, "taught again", "user", **fields)
    else:
        created = _create(transaction, draft, project_id, doubt)
        if doubt or not created.memory:
            return created
        fact, closed = timeline.take_place(transaction, created.memory, draft.origin)
    if draft.override and fact.state == "active":
        closed += reconcile.supersede_same_key(transaction, fact, draft.origin)
    return Remembered(action="superseded" if closed else "created", memory=fact, superseded=closed)


def _create(transaction: Transaction, draft: Draft, project_id: str | None, doubt: str | None) -> Remembered:
    """Add a new memory: a proposal if there is a doubt, and otherwise active."""
    now = clock.now()
    taught_at = min(draft.said_at or now, now)
    identity = {"id": new_id(), "project_id": project_id}
    standing = {"state": "proposed" if doubt else "active", "doubt": doubt}
    times = {"created_at": taught_at, "updated_at": taught_at, "valid_from": draft.valid_from or taught_at}
    memory = Memory.from_dict(draft.as_dict() | identity | standing | times)
    step = history.first_step(memory, "proposed" if doubt else "created", draft.origin)
    history.create(transaction, [memory], [step])
    return Remembered(action="proposed" if doubt else "created", memory=memory, reason=doubt)


def _reinforce(transaction: Transaction, known: Memory, draft: Draft, doubt: str | None) -> Remembered:
    """Count a repeat of a memory's words, and revive it if it is out of force.

    Only the user's own words can undo what the user decided about it.
    """
    is_users = draft.origin == "user" and not draft.doubt
    if refusal := _refusal(transaction, known, draft):
        return refusal
    if known.state == "active" and known.trusted and not is_users:
        return Remembered(action="reinforced", memory=known)
    if known.state != "active" and not is_users:
        doubt = doubt or known.doubt or _doubt_if_set_aside(transaction, known, draft)
    fields = {"times_taught": known.times_taught + 1, "updated_at": clock.now()}
    # A new key can supersede others, so a doubtful draft must not give one to a memory in force.
    if draft.key and (is_users or not known.trusted) and not (doubt and known.state == "active"):
        fields |= {"key": draft.key, "override": draft.override}
    if is_users and not doubt:
        fields |= {"origin": "user", "deletion_requested_at": None}
        if wording_of(draft.text) == wording_of(known.text):  # otherwise it has a model's better wording
            fields["text"] = draft.text
        fields["type"] = min(known.type, draft.type, key=TYPES.index) if known.trusted else draft.type
    if known.state == "active":
        memory = history.change(transaction, known, "reinforced", draft.origin, **fields)
        return Remembered(action="reinforced", memory=memory)
    fields |= {"state": "proposed" if doubt else "active", "doubt": doubt}
    fields |= {"valid_until": None, "superseded_by": None}
    if known.state == "proposed" and not doubt:
        fields["conflicts_with"] = None  # it is about to be reconciled afresh
    memory = history.change(transaction, known, "taught again", draft.origin, **fields)
    return Remembered(action="proposed" if doubt else "created", memory=memory, reason=doubt)


def _reconciled(
    transaction: Transaction, result: Remembered, memory: Memory, draft: Draft, verdicts: Sequence[Verdict]
) -> Remembered:
    """Supersede or flag what the memory affects, by its key and then by its meaning."""
    by_key = reconcile.supersede_same_key(transaction, memory, draft.origin) if draft.override else ()
    done = {each.id for each in by_key}
    rest = [(other, relation) for other, relation in verdicts if other.id not in done]
    if result.action == "reinforced":  # a repeat does not reopen a conflict that the user has settled
        rest = [(other, relation) for other, relation in rest if relation != "unsure"]
    memory, by_meaning = reconcile.settle(transaction, memory, rest, draft.origin)
    superseded = (*by_key, *by_meaning)
    action = "superseded" if superseded else result.action
    return result.replace(action=action, memory=memory, superseded=superseded)


def _with_same_words(transaction: Transaction, draft: Draft, project_id: str | None) -> Memory | None:
    """Return the memory of this scope that has these words, or had them until a model reworded it."""
    text = draft.text
    found = transaction.same_wording(text, project_id) or transaction.refined_from(text, project_id)
    # Matching text must not reactivate a closed fact.
    found = [each for each in found if not each.is_fact or each.state == "active"]
    found = [each for each in found if each.limits == draft.limits and not each.follows_file]
    return min(found, key=lambda memory: STATES.index(memory.state), default=None)


def _doubt(
    transaction: Transaction, draft: Draft, project: Project, project_id: str | None, settings: Settings
) -> str | None:
    """Return why the draft must wait in review, or None."""
    is_users = draft.origin == "user"
    doubt = draft.doubt or trust.doubt_about(draft, settings, trusted=is_users, universal=draft.universal)
    if doubt or is_users:
        return doubt
    holders = links.holders_of_key(transaction, draft.key, project_id) if draft.override else ()
    if rule := next((holder for holder in holders if holder.trusted), None):
        return f"it would replace your rule {rule.short_id}"
    if draft.is_fact and (doubt := timeline.doubt_about(transaction, draft, project_id)):
        return doubt
    if draft.origin == "agent" and (rule := trust.contradicted_rule(transaction, draft, project)):
        return f"it may contradict your rule {rule.short_id}"
    return None


def _doubt_if_late(draft: Draft, verdicts: Sequence[Verdict]) -> str | None:
    """Return a doubt if the draft is an old message that would change a rule taught since."""
    for memory, _ in verdicts:
        is_rival = memory.state == "active" and memory.limits == draft.limits
        if draft.said_at and is_rival and memory.updated_at > draft.said_at:
            return f"it was said before {memory.short_id}, which it may change"
    return None


def _doubt_if_set_aside(transaction: Transaction, known: Memory, draft: Draft) -> str | None:
    """Return a doubt unless the draft's own origin was what took this note out of force."""
    is_own = not known.trusted and _last_step(transaction, known).actor == draft.origin
    return None if is_own and known.state != "proposed" else f"it was {known.state} before"


def _refusal(transaction: Transaction, known: Memory, draft: Draft) -> Remembered | None:
    """Refuse a draft that the user has rejected or deleted before, unless the user now says it plainly."""
    is_ruled_out = known.state == "rejected" or (
        known.state == "deleted" and draft.origin != "user" and _last_step(transaction, known).actor == "user"
    )
    if not is_ruled_out or (draft.origin == "user" and not draft.doubt):
        return None
    return Remembered(action="refused", reason=f"The user has {known.state} this before ({known.short_id}).")


def _with_valid_date(draft: Draft) -> Draft:
    """Return the draft with its `valid_from` in the stored form. Raises `RecallError` if it is unusable."""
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


def _last_step(transaction: Transaction, memory: Memory) -> Change:
    return transaction.history(memory.id)[-1]
