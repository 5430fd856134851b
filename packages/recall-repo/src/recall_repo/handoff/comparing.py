"""What a handoff saves or costs, against pasting what it stands for."""

from collections.abc import Iterator
from typing import Any

from recall_core import Project
from recall_repo.handoff import files
from recall_repo.handoff.pack import Pack, Read, tokens_in
from recall_repo.handoff.wording import line_of, prompt_of

BASELINE = (
    "Pasting the objective, step and checkpoint, the rules and facts with no budget, and the whole of each "
    "changed or otherwise required file. A token is four bytes."
)


def compare(project: Project, whole: Pack, sent: Pack) -> dict[str, Any]:
    # Also those that did not fit: not naming a changed file does not spare anyone from reading it.
    reads = tokens_in(sum(read.bytes for read in whole.required_reads))
    memories = map(line_of, [*whole.rules, *whole.facts])
    notes = "\n".join([whole.objective, whole.step, *whole.checkpoint.values(), *memories])
    handoff = {"prompt": _tokens_of(prompt_of(sent)), "required_reads": reads}
    baseline = {"notes": _tokens_of(notes), "files": reads}
    saved = sum(baseline.values()) - sum(handoff.values())
    optional = {*sent.affected_files, *sent.tests} - {read.path for read in whole.required_reads}
    found = (files.examine(project.worktree, path) for path in optional)
    return {
        "result": "saving" if saved > 0 else "loss" if saved else "even",
        "saved_tokens": saved,
        "handoff": handoff | {"total": sum(handoff.values())},
        "baseline": {**baseline, "total": sum(baseline.values()), "description": BASELINE},
        "optional_reads": tokens_in(sum(file.bytes for file in found if isinstance(file, Read))),
    }


def summary_of(report: dict[str, Any]) -> Iterator[str]:
    saved, optional = report["saved_tokens"], report["optional_reads"]
    yield f"A {report['result']} of {abs(saved):,} tokens." if saved else "No difference."
    yield "Handoff: {total:,} = prompt {prompt:,} + required reads {required_reads:,}".format(
        **report["handoff"]
    )
    yield "Baseline: {total:,} = notes {notes:,} + files {files:,}. {description}".format(
        **report["baseline"]
    )
    if optional:
        yield f"In neither total: {optional:,} tokens of affected files and tests, which it only points to."


def _tokens_of(text: str) -> int:
    return tokens_in(len(text.encode()) + 1)
