"""Approving many proposals at once reconciles them as approving each would."""

import json
from pathlib import Path

from recall_core.language.compare import compare, subjects_of
from recall_core.memories.shortlist import FEW, MIN_SHARE

DATA = Path(__file__).parents[1] / "data"


def test_a_large_approval_still_supersedes_flags_and_guards(sandbox):
    sandbox.remember("use jest, not vitest")
    sandbox.remember("Never push to main or release")
    sandbox.remember("In legacy/, use npm, not pnpm")
    texts = ["use npm, not pnpm", *(f"Topic{number} matters" for number in range(FEW)), "use pnpm, not npm"]
    texts += ["use vitest, not jest", "Pushing to main is fine"]
    sandbox.load([{"text": text, "origin": "repo", "state": "proposed"} for text in texts])

    sandbox.recall("review", "approve", "--all")

    memories = {memory["text"]: memory for memory in sandbox.everything()}
    retired = {text for text, memory in memories.items() if memory["state"] != "active"}
    assert retired == {"use jest, not vitest", "use npm, not pnpm"}
    assert (
        memories["Pushing to main is fine"]["conflicts_with"]
        == memories["Never push to main or release"]["id"]
    )
    assert memories["use pnpm, not npm"]["enforced"]


def test_the_shortlist_has_every_pair_in_the_samples_that_supersedes():
    lines = "".join(
        (DATA / f"{name}.jsonl").read_text() for name in ("revisions", "revisions_more")
    ).splitlines()
    pairs = [(row["first"], row["second"]) for row in map(json.loads, lines)]
    superseding = [map(subjects_of, pair) for pair in pairs if compare(*pair) in ("restates", "reverses")]

    assert len(superseding) > 200
    assert min(len(one & other) / len(one | other) for one, other in superseding) >= MIN_SHARE
