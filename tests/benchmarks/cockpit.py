"""Time each page of the cockpit over HTTP. Run from tests/: python -m benchmarks.cockpit"""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx2

from recall_core import checksum
from recall_core.base import clock
from recall_core.store.writer import wording_of
from support.cockpit import Server, field
from support.sandbox import Sandbox

MEMORIES = 100_000
ROUNDS = 7
LIMIT_MS = 200


def fill(sandbox):
    """Copies of one stored row, each with its own words. It skips screening, and derives nothing."""
    rng, first = random.Random(0), sandbox.remember("use pnpm, not npm").memory
    words = ["".join(rng.choices("abcdefghiklmnoprstu", k=rng.randint(4, 9))) for _ in range(8000)]
    rows = [
        (
            n,
            rng.randbytes(16).hex(),
            text := " ".join(["deploy"] * (n % 10 == 0) + rng.choices(words, k=12)),
            "proposed" if n % 20 == 0 else "active",
            clock.ago((MEMORIES - n) * 300),
            checksum(wording_of(text)),
        )
        for n in range(2, MEMORIES + 1)
    ]
    own = {"seq": "?1", "id": "?2", "wording": "?6", "text": "?3", "state": "?4", "created_at": "?5"}
    with sandbox.open().write() as transaction:
        columns = ", ".join(own.get(each.name, each.name) for each in transaction.db["memories"].columns)
        transaction.db.conn.executemany(
            f"INSERT INTO memories SELECT {columns} FROM memories WHERE seq = 1", rows
        )
        transaction.db.execute(
            "INSERT INTO memory_terms (rowid, terms) SELECT seq, text FROM memories WHERE seq > 1"
        )
    return first


def main():
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder), starts_warm=False)
        rule = fill(sandbox)
        with (
            Server(sandbox, "--no-open") as server,
            httpx2.Client(base_url=server.origin, trust_env=False) as http,
        ):
            http.get(server.entrance)
            http.headers["Origin"] = server.origin
            form = {"csrf": field(http.get("/try").text, "csrf")}
            http.post("/health/check", data=form, timeout=120)  # doctor runs once, as the server starts
            pages = {
                "Memories": ("/memory", None),
                "Memories, page 3,000": ("/memory?page=3000", None),
                "A filter that nothing meets": ("/memory?type=failure&state=any", None),
                "Search for a word in 10,000 memories": ("/memory?q=deploy", None),
                "Search for the start of that word": ("/memory?q=depl", None),
                "One memory": (f"/memory/{rule.id}", None),
                "Review": ("/review", None),
                "Is it working?, 90 days": ("/health?days=90", None),
                "Try a command": ("/try", form | {"text": "npm install"}),
                "Try a prompt": ("/try", form | {"kind": "prompt", "text": "never use pnpm in CI"}),
            }
            times, cpu = {name: [] for name in pages}, dict.fromkeys(pages, 0)
            for _ in range(ROUNDS):  # interleaved, so that a busy moment hits every page alike
                for name, (path, data) in pages.items():
                    used, start = server.cpu_ms(), time.perf_counter()
                    http.request("POST" if data else "GET", path, data=data).raise_for_status()
                    times[name].append((time.perf_counter() - start) * 1000)
                    cpu[name] += (server.cpu_ms() - used) / ROUNDS
    medians = {name: statistics.median(samples) for name, samples in times.items()}
    print("| Page | Median | Server's CPU, mean |\n|---|---|---|")
    for name, median in medians.items():
        print(f"| {name} | {median:.0f} ms | {cpu[name]:.0f} ms |")
    sys.exit(max(medians.values()) > LIMIT_MS)


if __name__ == "__main__":
    main()
