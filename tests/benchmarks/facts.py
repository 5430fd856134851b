"""Whether the current fact wins, and what deltas save. Run from tests/: python -m benchmarks.facts"""

import json
import random
import tempfile
from collections import Counter
from pathlib import Path

from recall_core import Selection
from recall_core.features.facts.queries import Moment
from recall_core.memories.briefing import BYTES_PER_TOKEN, brief
from support.facts import applied, ask, ask_for_text, fact, handle
from support.sandbox import Sandbox

SLOTS, CHANGES, TURNS = 20, 200, 50
VALUES = ("mysql", "postgres", "sqlite", "oracle", "mongo")


def current_wins(recall):
    """After each change, ask in the stale value's own words. A win has the current value and no other."""
    rng, project, wins, current = random.Random(0), recall.project(), Counter(), {}
    for _ in range(CHANGES):
        subject = f"service{rng.randrange(SLOTS)}"
        stale = current.get(subject, "")
        current[subject] = rng.choice([value for value in VALUES if value != stale])
        text, query = recall.remember(fact(current[subject], subject)).memory.text, f"{subject} {stale}"
        with recall.read() as store:
            answers = {
                "search": store.search(query, Selection(project=project), 8),
                "briefing": brief(store, project, recall.plugins, 8000).shown,
                "fact get": Moment(store, project, recall.plugins, None).values(subject, "database"),
            }
        texts = {way: [each.text for each in found] for way, found in answers.items()}
        texts["memory.recall"] = [item["text"] for item in ask(recall, query=query)["facts"]]
        for way, found in texts.items():
            wins[way] += [each for each in found if f" {subject} " in each] == [text]
    for way, count in wins.items():
        print(f"{way}: {count} of {CHANGES}")


def tokens_saved(recall, every, tool, **question):
    rng, held, cursor, full, sent = random.Random(1), {}, None, 0, 0
    for turn in range(TURNS):
        if turn % every == 0:
            recall.remember(fact(rng.choice(VALUES), f"service{rng.randrange(SLOTS)}"))
        whole, delta = (ask_for_text(recall, tool, **question, since=since) for since in (None, cursor))
        held, cursor = applied(held, json.loads(delta)), json.loads(delta)["cursor"]
        assert held == applied({}, json.loads(whole))
        full, sent = full + len(whole.encode()), sent + len(delta.encode())
    tokens = f"{full // BYTES_PER_TOKEN:,} -> {sent // BYTES_PER_TOKEN:,} tokens"
    print(f"{tool} {question}, a change every {every}: {tokens}, {1 - sent / full:.0%} saved")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        opened = handle(Sandbox(Path(folder), starts_warm=False))
        current_wins(opened)
        for turns in (5, 1):
            tokens_saved(opened, turns, "memory.recall", query="database")
            tokens_saved(opened, turns, "memory.recall", query="database", currentTruthOnly=True)
            tokens_saved(opened, turns, "context.profile", objective="move the database")
