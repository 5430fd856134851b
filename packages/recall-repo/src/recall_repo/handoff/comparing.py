"""What a handoff saves or costs, against pasting what it stands for."""

from collections.abc import Iterator
from typing import Any

from recall_core import Project
from recall_repo.handoff import files
from recall_repo.handoff.pack import Pack, Read, tokens_in
from recall_repo.handoff.wording import line_of, prompt_of

BASELINE = (
    "Pasting the same objective, step, checkpoint, rules and facts, and the whole of each file that the "
    "handoff names. What the handoff leaves out is in neither total. A token is four bytes."
)


def compare(project: Project, pack: Pack) -> dict[str, Any]:
    required = {read.path for read in pack.required_reads}
    changed = [file.path for file in pack.changed_files]
    named = [files.examine(project.worktree, path) for path in {*changed, *pack.affected_files, *pack.tests}]
    other_bytes = sum(file.bytes for file in named if isinstance(file, Read) and file.path not in required)
    notes = [pack.objective, pack.step, *pack.checkpoint.values(), *map(line_of, [*pack.rules, *pack.facts])]
    reads = tokens_in(sum(read.bytes for read in pack.required_reads))
    handoff = {"prompt": _tokens_of(prompt_of(pack)), "required_reads": reads}
    baseline = {
        "notes": _tokens_of("\n".join(notes)),
        "required_reads": reads,
        "other_files": tokens_in(other_bytes),
    }
    saved = sum(baseline.values()) - sum(handoff.values())
    return {
        "result": "saving" if saved > 0 else "loss" if saved else "even",
        "saved_tokens": saved,
        "handoff": handoff | {"total": sum(handoff.values())},
        "baseline": baseline | {"total": sum(baseline.values()), "description": BASELINE},
    }


def summary_of(report: dict[str, Any]) -> Iterator[str]:
    handoff, baseline, saved = report["handoff"], report["baseline"], report["saved_tokens"]
    yield f"A {'saving' if saved > 0 else 'loss'} of {abs(saved):,} tokens." if saved else "No difference."
    yield "Handoff: {total:,} = prompt {prompt:,} + required reads {required_reads:,}".format(**handoff)
    yield (
        "Baseline: {total:,} = notes {notes:,} + required reads {required_reads:,} "
        "+ other files that it names {other_files:,}"
    ).format(**baseline)
    yield f"The baseline: {baseline['description']}"
    if saved > 0:
        overhead = baseline["other_files"] - saved
        yield f"If the next agent opens those other files too, it is a loss of {overhead:,} tokens."


def _tokens_of(text: str) -> int:
    return tokens_in(len(text.encode()) + 1)
