"""The commands that add facts, decide about them and audit them."""

import os
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Annotated

import typer

from recall_core.base.errors import RecallError
from recall_core.base.memory import Memory, Remembered
from recall_core.base.text import one_line, shorten
from recall_core.features.facts.audit import audit
from recall_core.features.facts.output import row_for, to_the_second
from recall_core.memories import remember as remembering
from recall_core.memories import review as reviewing
from recall_core.scope import Scope, scoped
from recall_core.store import review_queue

Ids = Annotated[list[str] | None, typer.Argument(show_default=False)]
SourceOption = Annotated[
    str | None, typer.Option(metavar="PATH", help="All that waits from this file or folder.")
]
AllFlag = Annotated[bool, typer.Option("--all", help="Everything that waits.")]

commands = typer.Typer()


@commands.command()
@scoped
def remember(
    scope: Scope,
    subject: Annotated[str | None, typer.Option(help="What the fact is about, such as `api`.")] = None,
    predicate: Annotated[str | None, typer.Option(help="Which aspect of it, such as `database`.")] = None,
    object: Annotated[str | None, typer.Option(help="The value, such as `postgres`.")] = None,
    text: Annotated[str | None, typer.Option(help="The sentence that an agent is told.")] = None,
    source: Annotated[str | None, typer.Option(help="Where it is written.")] = None,
    confidence: Annotated[float | None, typer.Option(help="From 0 to 1.")] = None,
    valid_from: Annotated[str | None, typer.Option(metavar="TIME", help="Since when, if not now.")] = None,
    multivalued: Annotated[bool, typer.Option("--multivalued", help="Close no other value.")] = False,
    batch: Annotated[str | None, typer.Option(metavar="FILE", help="A JSON array; - is stdin.")] = None,
) -> None:
    """Store a fact, or a batch of them. A new value closes the old one."""
    from recall_core.features.facts import batches

    options = {"subject": subject, "predicate": predicate, "object": object, "text": text, "source": source}
    one = options | {"confidence": confidence, "valid_from": valid_from, "multivalued": multivalued or None}
    given = {name: value for name, value in one.items() if value is not None}
    if (batch is None and None in (subject, predicate, object)) or (batch is not None and given):
        raise RecallError("Give either --subject, --predicate and --object, or --batch FILE.")
    results = _remember_all(scope, [given] if batch is None else batches.read(batch))
    if any(result.redacted for result in results):
        scope.warn("A credential was left out.")
    rows = [
        row_for(result.memory)
        | {"action": result.action, "reason": result.reason, "superseded": [m.id for m in result.superseded]}
        for result in results
        if result.memory
    ]
    is_separate = scope.recall.home.database.parent != scope.recall.home.path
    review = "recall memory review" if is_separate else "recall review"  # only the first takes --sqlite
    lines = [line for result in results for line in _result_lines(result, review)]
    scope.report({"facts": rows}, lines or ["The batch holds no fact."])


@commands.command()
@scoped
def review(scope: Scope, source: SourceOption = None) -> None:
    """List what waits for your approval. It is the queue of `recall review`."""
    waiting = _waiting(scope, source)
    with scope.recall.read() as store:
        asked = [(memory, reviewing.question_about(store, memory)) for memory in waiting]
    rows = [row_for(memory) | {"reason": q.reason, "approving": q.approving} for memory, q in asked]
    lines = [one_line(f"{m.short_id}  [{q.approving}]  {reviewing.describe(m, q)}") for m, q in asked]
    advice = "Decide with `recall memory approve` or `reject`, giving ids, --source PATH or --all."
    scope.report({"waiting": rows}, [*lines, advice] if lines else ["Nothing waits for review."])


@commands.command()
@scoped
def approve(scope: Scope, ids: Ids = None, source: SourceOption = None, everything: AllFlag = False) -> None:
    """Approve what waits. A fact closes the value before it."""
    _decide(scope, ids, source, everything, is_approved=True)


@commands.command()
@scoped
def reject(scope: Scope, ids: Ids = None, source: SourceOption = None, everything: AllFlag = False) -> None:
    """Turn down what waits. It is not proposed again."""
    _decide(scope, ids, source, everything, is_approved=False)


@commands.command()
@scoped
def refine(
    scope: Scope,
    target_active_facts: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Rank enough to review to get down to N.")
    ] = None,
) -> None:
    """Find duplicate, conflicting, stale and doubtful facts. It changes nothing."""

    with scope.recall.read() as store, store.unchanging():
        report = audit(store, scope.project, scope.recall.plugins, target_active_facts)
    scope.report(report.as_data(), report.lines())


def _remember_all(scope: Scope, facts: Sequence[object]) -> list[Remembered]:
    from recall_core.features.facts.batches import draft_from

    recall, results = scope.recall, []
    agent = recall.agent
    session = recall.environ.get(agent.session_variable or "") if agent else None
    with recall.write() as transaction:
        for number, values in enumerate(facts, 1):
            try:
                draft = draft_from(values, "agent" if agent else "user")
                draft = draft.replace(runtime=agent.name if agent else None, session=session)
                result = remembering.remember(transaction, draft, scope.project, recall.settings)
                if result.memory is None:
                    raise RecallError(result.reason)
            except RecallError as error:
                cause = f", because of fact #{number}" if len(facts) > 1 else ""
                raise RecallError(f"Nothing was stored{cause}. {error}") from None
            results.append(result)
        # A later fact of the batch may have closed an earlier one.
        return [each.replace(memory=each.memory and transaction.get(each.memory.id)) for each in results]


def _result_lines(result: Remembered, review_command: str) -> Iterator[str]:
    if not (fact := result.memory):
        return
    if result.action == "proposed":
        yield f"Proposed {fact.short_id}, because {result.reason}. It waits in `{review_command}`."
        return
    verb = "Already known as" if result.action == "reinforced" else "Stored"
    ended = (
        f" (history: a later value holds from {to_the_second(fact.valid_until)})" if fact.valid_until else ""
    )
    yield f"{verb} {fact.short_id}: {shorten(fact.triple or fact.text, 200)}{ended}"
    for older in result.superseded:
        value = shorten(older.object or older.text, 100)
        yield f"It replaces: {value} (undo: recall restore {older.short_id})"


def _waiting(scope: Scope, source: str | None) -> list[Memory]:
    with scope.recall.read() as store:
        waiting = review_queue.memories(store, scope.project, with_quiet=True)
    if source is None:
        return waiting
    if not source.strip():
        raise RecallError("--source is empty. Name a file or a folder.")
    # Try it as `review` shows it, and then as a path from here, which is what a shell completes.
    from_here = os.path.relpath(os.path.realpath(source), scope.project.worktree)
    for wanted in (source, from_here):
        found = [each for each in waiting if each.source and PurePath(each.source).is_relative_to(wanted)]
        if found:
            return found
    return []


def _decide(
    scope: Scope, ids: list[str] | None, source: str | None, everything: bool, *, is_approved: bool
) -> None:
    scope.recall.require_user("approve or reject memories")
    if [bool(ids), source is not None, everything].count(True) != 1:
        raise RecallError("Give ids, --source PATH or --all. `recall memory review` shows what waits.")
    with scope.recall.read() as store:
        chosen = reviewing.named(store, ids) if ids else _waiting(scope, source)
    if source is not None and not chosen:
        raise RecallError(
            f"Nothing from {shorten(source, 200)} waits. `recall memory review` shows what does."
        )
    done = reviewing.decide(scope.recall, chosen, is_approved=is_approved)
    data = {"decided": list(map(row_for, done.decided)), "superseded": list(map(row_for, done.replaced))}
    scope.report(data, done.lines())
