"""Index and search 1 GB of transcripts. Run from tests/: python -m benchmarks.history [MEGABYTES]

The transcripts are Claude Code's, made up by `support/made_up_work.py`, in twelve projects of unequal size.
The usual mix has about four tool calls a turn. A second, smaller run is mostly conversation.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil

from recall_core.language.words import STOP_WORDS
from recall_history import database, switch
from recall_history.records import Entry
from recall_history.search import Filters, entries_around, recent, search
from support.made_up_work import Work
from support.sandbox import BIN, Sandbox

MAX_SECONDS_PER_GB, MAX_MEMORY_MB, MAX_SHARE, MAX_SEARCH_MS = 120, 300, 0.15, 50
PROJECTS = 12
QUERIES = 40
MB = 1_000_000


def write_transcripts(sandbox, work, size, calls_per_turn):
    folders = [sandbox.repository(f"project{number}") for number in range(PROJECTS)]
    written = sessions = 0
    while written < size:
        [folder] = work.rng.choices(folders, [1 / rank for rank in range(1, PROJECTS + 1)])
        transcript = work.session(folder, calls_per_turn)
        transcript.save(sandbox.user)
        written, sessions = written + transcript.size, sessions + 1
    print(
        f"{written / MB:,.0f} MB in {sessions:,} sessions: "
        f"{work.said / written:.1%} conversation and {work.commands / written:.1%} commands",
        flush=True,
    )
    return written


def start_index(sandbox):
    argv = [BIN / "recall", "history", "index", "--json"]
    return subprocess.Popen(argv, cwd=sandbox.project, env=sandbox.env, stdout=subprocess.PIPE)


def memory_of(pid):
    """The megabytes of a process and all its children."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / MB
    return 0


def index(sandbox, label):
    """Run the command to its end. Return its seconds, its peak memory in MB and its answer."""
    start, before, memory = time.monotonic(), os.times(), 0
    with start_index(sandbox) as process:
        while process.poll() is None:
            memory = max(memory, memory_of(process.pid))
            time.sleep(0.1)
        answer = json.loads(process.stdout.read())
    seconds, after = time.monotonic() - start, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{label}: {seconds:.1f} s, {cpu:.1f} s of CPU, {memory:.0f} MB of memory", flush=True)
    return seconds, memory, answer


def contents(path):
    with database.opened(path) as db:
        return {session.id: session.entries for session in recent(db, Filters())}


def indexing(sandbox, path, written):
    """Index it all, and return whether that was within the targets."""
    seconds, memory, _ = index(sandbox, "Indexing")
    size = sum(file.stat().st_size for file in path.parent.glob(f"{path.name}*"))
    print(f"The history: {size / MB:.0f} MB, {size / written:.1%} of the transcripts")
    index(sandbox, "Indexing with nothing new")
    is_quick = seconds < MAX_SECONDS_PER_GB * written / (1000 * MB)
    return is_quick and memory < MAX_MEMORY_MB and size <= MAX_SHARE * written


def resuming(sandbox, path):
    """Index it all again, with a kill half way. Return whether the result is the same."""
    whole, half_size = contents(path), path.stat().st_size / 2
    for file in path.parent.glob(f"{path.name}*"):
        file.unlink()
    with start_index(sandbox) as process:
        while process.poll() is None and not (path.exists() and path.stat().st_size > half_size):
            time.sleep(0.05)
        process.kill()
    kept, total = sum(contents(path).values()), sum(whole.values())
    _, _, answer = index(sandbox, f"Resuming after a kill at {kept / total:.0%}")
    is_same = contents(path) == whole and kept + answer["entries"] == total
    print(f"It then has {'the same' if is_same else 'OTHER THAN THE SAME'} {total:,} entries")
    return is_same


def quoted_error(db, sessions, rng):
    while True:
        session = rng.choice(sessions)
        if errors := [each.error for each in entries_around(db, session, 1, 0, 200) if each.error]:
            return '"{}"'.format(rng.choice(errors).replace('"', " "))


def queries(work, errors):
    """Return, by its kind, a function that makes a query."""
    rng = work.rng
    common = [word for word in work.words[:100] if word.lower() not in STOP_WORDS][:30]
    return {
        "Two uncommon words": lambda: " ".join(rng.sample(work.words[500:8000], 2)),
        "One to four of the 30 commonest words": lambda: " ".join(rng.sample(common, rng.randint(1, 4))),
        "A question of 12 words": lambda: " ".join(work.drawn(12)),
        "A question of 60 words": lambda: " ".join(work.drawn(60)),
        "An error's line in quotes": errors.pop,
        "Three random words in quotes": lambda: '"{}"'.format(" ".join(work.drawn(3))),
    }


def searching(path, work):
    """Time searches, each with the opening of the file. Return whether all were within the target."""
    with database.opened(path) as db:
        sessions = recent(db, Filters())
        errors = [quoted_error(db, sessions, work.rng) for _ in range(QUERIES)]
    largest = statistics.mode(session.project for session in sessions)
    scopes = {
        "The largest project": Filters(projects=[largest]),
        "Every project": Filters(),
        "Every project, last 30 days": Filters(since=datetime.now(UTC) - timedelta(30)),
    }
    print(f"\n| Median / p95 / worst, in ms | {' | '.join(scopes)} |\n|---{'|---' * len(scopes)}|")
    worst = 0
    for kind, make in queries(work, errors).items():
        texts, cells = [make() for _ in range(QUERIES)], []
        for filters in scopes.values():
            times = sorted(search_ms(path, text, filters) for text in texts)
            cells.append(
                f"{times[QUERIES // 2]:.0f} / {times[int(QUERIES * 0.95) - 1]:.0f} / {times[-1]:.0f}"
            )
            worst = max(worst, times[-1])
        print(f"| {kind} | {' | '.join(cells)} |", flush=True)
    return worst < MAX_SEARCH_MS


def search_ms(path, text, filters):
    """The median of three runs, in processor time, so that other programs count for little."""
    times = []
    for _ in range(3):
        start = time.process_time()
        with database.opened(path) as db:
            search(db, text, filters, 10)
        times.append(1000 * (time.process_time() - start))
    return statistics.median(times)


def finding(path, rng):
    """Check that the limits on a search's work leave it able to find a half-remembered prompt."""
    ranks = []
    with database.opened(path) as db:
        for session in rng.choices(recent(db, Filters()), k=300):
            entries = entries_around(db, session, 1, 0, session.entries)
            words = rng.choice([entry for entry in entries if entry.kind == "user"]).text.split()[:24]
            if len(words) >= 12:
                hits = search(db, " ".join(rng.sample(words, 8)), Filters(), 5)
                ranks.append([hit.session.id == session.id for hit in hits])
    first, top_five = statistics.mean(any(each[:1]) for each in ranks), statistics.mean(map(any, ranks))
    print(f"\nEight shuffled words of a prompt: its session is first {first:.2f}, top five {top_five:.2f}")


def changing(path):
    with database.opened(path, write=True) as db:
        longest = max(recent(db, Filters()), key=lambda session: session.entries)
        start = time.monotonic()
        with database.transaction(db):
            database.add(db, longest, [Entry(kind="user", text="One more turn.", at=datetime.now(UTC))])
        added = time.monotonic()
        with database.transaction(db):
            database.remove(db, [longest])
        print(
            f"Adding to a session of {longest.entries:,} entries: {1000 * (added - start):.0f} ms. "
            f"Erasing it: {time.monotonic() - added:.1f} s"
        )


def main(megabytes="1000"):
    size = int(megabytes) * MB
    with tempfile.TemporaryDirectory() as root:
        sandbox, work = Sandbox(Path(root), starts_warm=False), Work(random.Random(1))
        path = sandbox.home / switch.FILE_NAME
        written = write_transcripts(sandbox, work, size, calls_per_turn=4)
        met = [indexing(sandbox, path, written), resuming(sandbox, path), searching(path, work)]
        finding(path, work.rng)
        changing(path)
    print("\nMostly conversation, which has no target:")
    with tempfile.TemporaryDirectory() as root:
        sandbox, work = Sandbox(Path(root), starts_warm=False), Work(random.Random(2))
        path = sandbox.home / switch.FILE_NAME
        indexing(sandbox, path, write_transcripts(sandbox, work, size // 4, calls_per_turn=0.5))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
