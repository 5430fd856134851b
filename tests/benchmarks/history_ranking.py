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
from recall_history.asking.finding import find
from recall_history.asking.reach import asking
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


def in_project(asker, project, question):
    hits = search(asker.db, question, Filters(projects=asker.projects(project)), 5)
    return [hit.session.id for hit in hits]


def in_every_project(asker, _, question):
    return in_project(asker, None, question)


def as_the_command(asker, project, question):
    """The command and the tool also read a date in the question as a period to look in."""
    return [session["id"] for session in find(asker, project, question, {}, 5).sessions]


def answers(samples, *ways):
    """Index conversations in one home. Return the results of each way of searching, by conversation."""
    with tempfile.TemporaryDirectory() as root:
        sandbox, rng = Sandbox(Path(root)), random.Random(1)
        recall, conversations = sandbox.open(), []
        for number, sample in enumerate(samples):
            folder = sandbox.repository(f"conversation{number}")
            ids = write_sessions(sandbox, folder, sample["conversation"], rng)
            conversations.append((recall.project(folder), sample["qa"], ids))
        assert sandbox.json("history", "index")["total_sessions"] == sum(
            len(ids) for *_, ids in conversations
        )
        with asking(recall) as asker:
            return [[list(ask(asker, way, *each)) for each in conversations] for way in ways]


def ask(asker, way, project, questions, ids):
    """Yield for each question whether each of its top five is evidence."""
    for question in questions:
        numbers = map(int, re.findall(r"D(\d+):\d+", " ".join(question.get("evidence", []))))
        if evidence := {ids[number] for number in numbers if number in ids}:
            yield [found in evidence for found in way(asker, project, question["question"])]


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
    apart = [each for sample in samples for each in answers([sample], in_project)[0]]
    is_met = report("A home for each conversation", apart)
    report("The first half, on which the constants were chosen", apart[:half])
    report("The second half", apart[half:])
    own, every, by_command = answers(samples, in_project, in_every_project, as_the_command)
    is_met &= report("All in one home, searching the project", own)
    is_met &= report("The same, with dates in a question read as the command reads them", by_command)
    report("All in one home, searching every project", every)
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
