"""Measure the history's ranking on LoCoMo. Run from tests/: python -m benchmarks.history_ranking PATH

PATH is `locomo10.json` from github.com/snap-research/locomo, or its folder. Each conversation is a project,
and each of its sessions a Claude Code transcript, with the first speaker as the user and the second as the
agent. Only the turns' text is written: no speaker's name, and no caption of a picture. A question counts if
its evidence names a session that exists, and is asked as it stands.
"""

import random
import re
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

from benchmarks.locomo import conversations_in
from recall_history import database
from recall_history.search import Filters, search
from support.claude_transcript import ClaudeTranscript
from support.sandbox import Sandbox

FIRST_TARGET, TOP_FIVE_TARGET = 0.72, 0.91


def write_sessions(sandbox, folder, conversation, rng):
    """Write a conversation's transcripts, and return their ids by the number of the session."""
    ids = {}
    for name, turns in conversation.items():
        if found := re.fullmatch(r"session_(\d+)", name):
            started = datetime.strptime(f"{conversation[f'{name}_date_time']} Z", "%I:%M %p on %d %B, %Y %z")
            transcript = ClaudeTranscript(folder, started.astimezone(UTC), rng)
            for turn in turns:
                is_user = turn["speaker"] == conversation["speaker_a"]
                (transcript.user if is_user else transcript.agent)(turn["text"])
            transcript.save(sandbox.user)
            ids[int(found[1])] = transcript.id
    return ids


def answers(samples, *, everywhere=False):
    """Index conversations in one home. For each, list whether each question's top five are evidence."""
    with tempfile.TemporaryDirectory() as root:
        sandbox, rng = Sandbox(Path(root)), random.Random(1)
        folders = [sandbox.repository(f"conversation{number}") for number in range(len(samples))]
        ids = [
            write_sessions(sandbox, folder, sample["conversation"], rng)
            for folder, sample in zip(folders, samples, strict=True)
        ]
        assert sandbox.json("history", "index")["total_sessions"] == sum(map(len, ids))
        recall = sandbox.open()
        with recall.read() as store, database.opened(sandbox.home / database.FILE_NAME) as db:
            return [
                list(ask(db, sample["qa"], own, None if everywhere else [store.project_id(project)]))
                for sample, own, project in zip(samples, ids, map(recall.project, folders), strict=True)
            ]


def ask(db, questions, ids, projects):
    for question in questions:
        numbers = map(int, re.findall(r"D(\d+):\d+", " ".join(question.get("evidence", []))))
        if evidence := {ids[number] for number in numbers if number in ids}:
            hits = search(db, question["question"], Filters(projects=projects), 5)
            yield [hit.session.id in evidence for hit in hits]


def report(label, conversations):
    """Print a row, and return whether it meets both targets."""
    results = [result for each in conversations for result in each]
    first, top_five = mean(any(result[:1]) for result in results), mean(map(any, results))
    empty = mean(not result for result in results)
    print(f"| {label} | {len(results):,} | {first:.3f} | {top_five:.3f} | {empty:.3f} |", flush=True)
    return first >= FIRST_TARGET and top_five >= TOP_FIVE_TARGET


def main(path):
    samples = conversations_in(path)
    half = len(samples) // 2
    print("| | Questions | First | Top five | Nothing found |\n|---|---|---|---|---|")
    apart = [each for sample in samples for each in answers([sample])]
    is_met = report("A home for each conversation", apart)
    report("The first half, on which the constants were chosen", apart[:half])
    report("The second half", apart[half:])
    is_met &= report("All in one home, searching the project", answers(samples))
    report("All in one home, searching every project", answers(samples, everywhere=True))
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
