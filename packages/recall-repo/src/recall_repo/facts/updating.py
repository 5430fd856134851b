"""Carrying out a plan, for the command and for the worker."""

import os
from datetime import UTC, datetime
from typing import Any

from recall_core import Change, Draft, Memory, Project, Transaction
from recall_repo.facts import BASIS
from recall_repo.facts.checking import basis_from, basis_of
from recall_repo.facts.findings import LISTS
from recall_repo.facts.planning import Plan
from recall_repo.facts.survey import Answer, Survey


def carry_out(plan: Plan, transaction: Transaction, project: Project, survey: Survey) -> list[Memory]:
    """All but the proposals, which go through `remember`. Returns the facts that are back in force."""
    for fact in plan.reconsidered:
        transaction.reconsider(fact, f"{fact.source} no longer says so")
    for fact in plan.withdrawn:  # it was never in force, so its interval is empty
        transaction.update(fact, "withdrawn", "repo", state="superseded", valid_until=fact.valid_from)
    for fact, answer in plan.confirmed:
        # No step in its history, or agents would be sent it again as news.
        if (current := fact.replace(**_provenance(answer, project, survey, fact))) != fact:
            transaction.overwrite(current, [])
    return [
        _restore(transaction, fact.replace(**_provenance(answer, project, survey, fact)), approved_at)
        for fact, answer, approved_at in plan.restored
    ]


def draft_of(answer: Answer, project: Project, survey: Survey) -> Draft:
    subject, predicate, value = answer.claim
    is_routine = predicate.endswith("_command") or predicate == "package_manager"
    return Draft(
        text=answer.text,
        origin="repo",
        type="preference" if predicate == "convention" else "devops" if is_routine else "project-knowledge",
        subject=subject,
        predicate=predicate,
        object=value,
        multivalued=predicate in LISTS,
        **_provenance(answer, project, survey),
    )


def _provenance(
    answer: Answer, project: Project, survey: Survey, fact: Memory | None = None
) -> dict[str, Any]:
    earlier = basis_of(fact) if fact else {}
    basis = basis_from(answer.source, survey.tree, earlier) if answer.source else {}
    # Git does not know of another clone, so the fact remembers the one that it was read in.
    basis["checkout"] = earlier.get("checkout", project.root)
    others = (fact and fact.metadata) or {}
    return {
        "source": answer.path,
        "source_hash": survey.hash_of(answer.path),
        "metadata": {**others, BASIS: basis},
    }


def _restore(transaction: Transaction, fact: Memory, approved_at: str) -> Memory:
    """As a new row, since each holds one interval."""
    now = datetime.now(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
    times = {"created_at": now, "updated_at": now, "valid_from": now, "valid_until": None}
    again = fact.replace(
        id=os.urandom(16).hex(),
        state="active",
        approved_at=approved_at,
        doubt=None,
        superseded_by=None,
        **times,
    )
    if fact.state == "proposed":
        transaction.update(fact, "superseded", "repo", state="superseded", superseded_by=again.id, doubt=None)
    transaction.insert(
        [again], [Change(memory_id=again.id, at=now, action="restored", actor="repo", before={})]
    )
    return again
