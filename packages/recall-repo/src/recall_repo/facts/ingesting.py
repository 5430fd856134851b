"""One run of `recall memory ingest`, and its report."""

from collections.abc import Iterator
from typing import Any

from recall_core import Draft, Memory, Project, Recall, as_text
from recall_repo.facts.planning import Plan
from recall_repo.facts.survey import Survey
from recall_repo.facts.tree import Tree
from recall_repo.facts.updating import carry_out, draft_of

_FIELDS = ("text", "subject", "predicate", "object", "source", "source_hash")
_HEADINGS = {
    "proposed": ("Proposed", "Would propose"),
    "reconsidered": ("Back in review, as the source has changed", "Would send back to review"),
    "withdrawn": ("Withdrawn from review", "Would withdraw from review"),
    "restored": ("In force again, as you approved before", "Would put in force again"),
}


def ingest(recall: Recall, project: Project, limit: int) -> dict[str, Any]:
    survey = Survey(Tree(project.worktree), with_history=bool(project.git_dir))
    if recall.read_only:
        with recall.read() as store:
            plan = Plan(store, project, survey, limit)
        restored = [fact for fact, _ in plan.restored]
    else:
        with recall.write() as transaction:
            plan = Plan(transaction, project, survey, limit)
            restored = carry_out(plan, transaction, project, survey)
    drafts = [draft_of(answer, project, survey) for answer in plan.proposed]
    proposed = drafts if recall.read_only else [recall.remember(draft, project).memory for draft in drafts]
    return {
        "read_only": recall.read_only,
        "proposed": [_row(fact) for fact in proposed if fact],
        "reconsidered": list(map(_row, plan.reconsidered)),
        "withdrawn": list(map(_row, plan.withdrawn)),
        "restored": list(map(_row, restored)),
        "held_back": [entry._asdict() for entry in survey.held_back],
        "unchanged": plan.unchanged,
        "declined": plan.declined + sum(fact is None for fact in proposed),
        "left_out": plan.left_out,
    }


def summary(report: dict[str, Any], review_command: str) -> Iterator[str]:
    for name, headings in _HEADINGS.items():
        if rows := report[name]:
            yield f"{headings[report['read_only']]} ({len(rows)}):"
            for row in rows:
                yield "  " + f"{(row['id'] or '')[:8]}  {as_text(row['text'])}  [{row['source']}]".lstrip()
    if held_back := report["held_back"]:
        yield f"Held back ({len(held_back)}):"
        yield from (f"  {entry['source']}: {entry['detail']}" for entry in held_back)
    if not report["proposed"]:
        is_empty = not any(report[name] for name in ("unchanged", "declined", "reconsidered", "restored"))
        yield (
            "Found no facts in manifests, task runners, CI files or instructions."
            if is_empty
            else "Nothing new."
        )
    if report["unchanged"] or report["declined"]:
        yield f"Already known: {report['unchanged']}. Turned down before: {report['declined']}."
    if report["left_out"]:
        yield f"Left out as less needed: {report['left_out']}. Raise --limit to have them."
    if report["proposed"] and not report["read_only"]:
        yield f"No agent is sent a proposal until you approve it: see `{review_command}`."


def _row(fact: Memory | Draft) -> dict[str, Any]:
    return {"id": getattr(fact, "id", None)} | {name: getattr(fact, name) for name in _FIELDS}
