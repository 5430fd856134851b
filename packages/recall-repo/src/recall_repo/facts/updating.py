"""Carrying out a plan, for the command and for the worker."""

from typing import Any

from recall_core import Draft, Memory, Project, SourcedFacts, Transaction
from recall_repo.facts import BASIS
from recall_repo.facts.checking import basis_from, basis_of
from recall_repo.facts.findings import LISTS
from recall_repo.facts.planning import Plan
from recall_repo.facts.survey import Answer, Survey


def carry_out(plan: Plan, transaction: Transaction, project: Project, survey: Survey) -> list[Memory]:
    """All but the proposals, which go through `remember`. Returns the facts that are back in force."""
    sourced = SourcedFacts(transaction)
    for fact in plan.reconsidered:
        transaction.reconsider(fact, f"{fact.source} no longer says so")
    for fact in plan.withdrawn:
        sourced.withdraw(fact)
    restored = []
    for fact, answer in plan.restored:
        if (fact := sourced.reinstate(fact)).state == "active":
            restored.append(sourced.cite(fact, **_provenance(answer, project, survey, fact)))
        elif fact.state != "proposed":
            plan.proposed.append(answer)
    for fact, answer in plan.confirmed:
        sourced.cite(fact, **_provenance(answer, project, survey, fact))
    return restored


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
