"""Time approving 1,000 proposals. Run from tests/: python -m benchmarks.review [RULE_FILE ...]

The proposals are the lines of the rule files given, or else the model-written rules in tests/data, many of
which have guards or reverse one another. Exits 1 if approving them takes 5 s of processor time.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from recall_core import rules_in
from recall_core.base.memory import MAX_TEXT_LENGTH
from support.sandbox import Sandbox

DATA = Path(__file__).parent.parent / "data"
COUNT = 1000
TARGET_SECONDS = 5


def own_rules():
    for name in ("written-rules", "incidents", "revisions", "revisions_more"):
        for row in map(json.loads, (DATA / f"{name}.jsonl").read_text().splitlines()):
            yield from (row[field] for field in ("rule", "first", "second") if field in row)


def main():
    given = (rule for path in sys.argv[1:] for rule in rules_in(Path(path).read_text()))
    rules = dict.fromkeys(given if sys.argv[1:] else own_rules())
    texts = [text for text in rules if len(text) <= MAX_TEXT_LENGTH][:COUNT]
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder), starts_warm=False)
        sandbox.env["RECALL_LLM"] = "off"
        sandbox.load([{"text": text, "origin": "repo", "state": "proposed"} for text in texts])
        sandbox.recall("flush")
        before = os.times()
        sandbox.recall("review", "approve", "--all")
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        memories = sandbox.everything()
    figures = {
        "Proposals": f"{len(memories):,}",
        "Guarded": sum(each["enforced"] for each in memories),
        "Superseded": sum(each["state"] == "superseded" for each in memories),
        "In conflict": sum(bool(each["conflicts_with"]) for each in memories),
        "Processor time": f"{seconds:.1f} s",
    }
    for row in (figures, ["---"] * len(figures), figures.values()):
        print("|", " | ".join(map(str, row)), "|")
    sys.exit(seconds >= TARGET_SECONDS)


if __name__ == "__main__":
    main()
