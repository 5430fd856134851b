"""Approving many proposals at once reconciles them as approving each would."""

import json
from pathlib import Path

import pytest

from recall_core.language.compare import compare, mentions_of, subjects_of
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


@pytest.mark.parametrize(
    ("own", "proposals"),
    [
        # They have little in common.
        ("mysql runs on port 3306", ["we finished the postgres migration, mysql is gone"]),
        ("NEVER call `script/tag-release` or push any tags", ["always ask before pushing"]),
        # Other proposals are more like the last one.
        (
            "Never push to main or release",
            [
                *(f"Pushing to main is {each}" for each in ("logged", "audited", "slow")),
                "Pushing to main is fine",
            ],
        ),
    ],
)
def test_a_large_approval_misses_no_clash_with_a_rule_of_the_users(sandbox, own, proposals):
    sandbox.remember(own)
    texts = [*(f"Topic{number} matters" for number in range(FEW)), *proposals]
    sandbox.load([{"text": text, "origin": "repo", "state": "proposed"} for text in texts])

    sandbox.recall("review", "approve", "--all")

    memories = {memory["text"]: memory for memory in sandbox.everything()}
    older, newer = memories[own], memories[proposals[-1]]
    assert older["superseded_by"] == newer["id"] or newer["conflicts_with"] == older["id"]


def test_the_shortlist_has_every_pair_in_the_samples_that_supersedes():
    lines = "".join(
        (DATA / f"{name}.jsonl").read_text() for name in ("revisions", "revisions_more")
    ).splitlines()
    pairs = [(row["first"], row["second"]) for row in map(json.loads, lines)]
    superseding = [map(subjects_of, pair) for pair in pairs if compare(*pair) in ("restates", "reverses")]

    assert len(superseding) > 200
    assert min(len(one & other) / len(one | other) for one, other in superseding) >= MIN_SHARE
    related = [pair for pair in pairs if compare(*pair) != "independent"]
    assert [pair for pair in related if mentions_of(pair[0]).isdisjoint(mentions_of(pair[1]))] == []
