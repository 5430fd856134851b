"""Measure search on LoCoMo. Run from tests/: python -m benchmarks.locomo PATH/locomo10.json

Each turn of a conversation is one memory. The figure is the share of a question's evidence turns that
are among its top 48 results, averaged over the questions. The data set is at github.com/snap-research/locomo.
"""

import json
import re
import statistics
import sys
import tempfile
from pathlib import Path

from recall_core import Selection
from support.sandbox import Sandbox

TOP = 48


def recalls(sandbox, sample):
    sessions = [turns for name, turns in sample["conversation"].items() if re.fullmatch(r"session_\d+", name)]
    texts = {
        turn["dia_id"]: f"{turn['speaker']}: {turn['text']}".strip() for turns in sessions for turn in turns
    }
    sandbox.load([{"text": text} for text in texts.values()])
    with sandbox.open().read() as store:
        for question in sample["qa"]:
            names = re.findall(r"D\d+:\d+", " ".join(question.get("evidence", [])))
            if evidence := {texts[name] for name in names if name in texts}:
                found = {memory.text for memory in store.search(question["question"], Selection(), TOP)}
                yield len(evidence & found) / len(evidence)


def conversations_in(path):
    """Read `locomo10.json`, given the file or its folder."""
    path = Path(path)
    return json.loads((path / "locomo10.json" if path.is_dir() else path).read_bytes())


def main(path):
    scores = []
    for sample in conversations_in(path):
        with tempfile.TemporaryDirectory() as folder:
            scores += recalls(Sandbox(Path(folder)), sample)
    print(f"Evidence in the top {TOP}: {statistics.mean(scores):.3f} over {len(scores)} questions")


if __name__ == "__main__":
    main(*sys.argv[1:])
