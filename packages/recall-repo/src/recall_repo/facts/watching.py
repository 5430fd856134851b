"""In the worker: sending back to review the facts that their sources have left behind."""

from recall_core import Memory, WorkerContext
from recall_repo.facts.checking import Checker
from recall_repo.facts.planning import OtherCheckouts, Plan, is_under_review_again
from recall_repo.facts.survey import Survey
from recall_repo.facts.updating import carry_out, draft_of


def follow_sources(context: WorkerContext, facts: list[Memory]) -> None:
    project, transaction = context.project, context.transaction
    checker, others = Checker(project.worktree), OtherCheckouts(project)
    # An empty listing is a worktree that was removed or unmounted, which says nothing about its files.
    if not any(_needs_attention(fact, checker, others) for fact in facts) or not checker.tree.names(""):
        return
    survey = Survey(checker.tree, with_history=False)
    plan = Plan(transaction, project, survey, limit=None)
    carry_out(plan, transaction, project, survey)
    for answer in plan.proposed:
        context.remember(draft_of(answer, project, survey))
    if plan.reconsidered:
        sources = ", ".join(sorted({fact.source or "" for fact in plan.reconsidered}))
        context.notify(f"Recall: facts from {sources} no longer hold, and are not sent. See `recall review`.")


def _needs_attention(fact: Memory, checker: Checker, others: OtherCheckouts) -> bool:
    if is_under_review_again(fact):
        return bool(checker.holds(fact))
    if fact.state not in ("active", "proposed") or checker.is_unchanged(fact):
        return False
    # One that still holds gets a new mark, so that hooks need not parse its source again.
    holds = checker.holds(fact)
    return holds or (holds is False and not others.bear_out(fact))
