"""Answer a newcomer's questions from ingested facts. Run from tests/: python -m benchmarks.newcomer

Each repository is a pinned source package, kept in .cache/. Every proposal is approved, and each question is
then searched for, as an agent would. The expected answers are model-labelled, from the packages' own files.
"""

import hashlib
import re
import subprocess
import tarfile
import tempfile
import urllib.parse
import urllib.request
from pathlib import Path

from recall_core import Selection
from support.sandbox import Sandbox

CACHE = Path(__file__).parents[2] / ".cache" / "newcomer"
QUESTIONS = {
    "test": "How do I run the tests?",
    "lint": "How do I lint the code?",
    "build": "How do I build it?",
    "manager": "Which package manager does this project use?",
    "runtime": "Which runtime version is required?",
    "install": "How do I install the dependencies?",
    "format": "How do I format the code?",
    "types": "How do I run the type checker?",
}
#: A right answer matches the pattern. A question that the package's files do not settle is not asked.
EXPECTED = {
    ("mcp-1.9.0.tar.gz", "905d8d208baf7e3e71d70c82803b89112e321581bcd2530f9de0fe4103d28749"): {
        "test": r"`uv run (--frozen )?pytest`",
        "lint": r"`uv run (--frozen )?ruff check \.`",
        "build": r"`uv build`",
        "manager": r"uses? uv\b",
        "runtime": r"Python >=3\.10",
        "install": r"`uv sync",
        "format": r"`uv run (--frozen )?ruff format \.`",
        "types": r"`uv run (--frozen )?pyright`",
    },
    ("pydantic-2.10.6.tar.gz", "ca5daa827cce33de7a42be142548b0096bf05a7e7b365aebfa5f8eeec7128236"): {
        "test": r"`make test`",
        "lint": r"`make lint`",
        "build": r"`(uv|python -m) build`",
        "manager": r"uses uv\b",
        "runtime": r"Python >=3\.8",
        "install": r"`make install`",
        "format": r"`make format`",
        "types": r"`make typecheck`",
    },
    ("pino-9.6.0.tgz", "e96686376ea499e846d9b703e0e508789a01821fc1d12ea85ea2847bef58ea57"): {
        "test": r"`npm (run )?test`",
        "lint": r"`npm run lint`",
        "manager": r"uses npm\b",
        "install": r"`npm (i|install)\b",
        "types": r"`npm run test-types`",
    },
}


def fetched(name, digest):
    file, (package, _, version) = CACHE / name, name.removesuffix(".tgz").rpartition("-")
    CACHE.mkdir(parents=True, exist_ok=True)
    if not file.exists() and name.endswith(".tgz"):
        subprocess.run(["npm", "pack", "--silent", f"{package}@{version}"], cwd=CACHE, check=True)
    elif not file.exists():  # `pip download` would run the package's build backend
        index = f"https://pypi.org/simple/{package}/"
        link = re.search(
            rf'href="([^"]*/{re.escape(name)})[#"]', urllib.request.urlopen(index).read().decode()
        )
        file.write_bytes(urllib.request.urlopen(urllib.parse.urljoin(index, link[1])).read())
    assert hashlib.sha256(file.read_bytes()).hexdigest() == digest, f"{file} is not the pinned package"
    return file


def places(sandbox, archive, expected):
    """Where the right answer to each question comes among its results; 0 if it is not in the first three."""
    with tarfile.open(archive) as packed:
        packed.extractall(sandbox.root / "source", filter="data")
    [root] = (sandbox.root / "source").iterdir()
    for fact in sandbox.json("memory", "ingest", cwd=root)["proposed"]:
        sandbox.recall("review", "approve", fact["id"], cwd=root)
    recall = sandbox.open()
    with recall.read() as store:
        for topic, pattern in expected.items():
            found = store.search(QUESTIONS[topic], Selection(project=recall.project(root)), 3)
            place = next((n for n, fact in enumerate(found, 1) if re.search(pattern, fact.text)), 0)
            if place != 1:
                print(f"{archive.name}, {topic}: place {place}; first was {found[0].text if found else None}")
            yield place


def main():
    results = []
    for (name, digest), expected in EXPECTED.items():
        with tempfile.TemporaryDirectory() as folder:
            results += places(Sandbox(Path(folder)), fetched(name, digest), expected)
    first, top = results.count(1), sum(map(bool, results))
    print(
        f"Of {len(results)} questions, {first} are answered by the first result and {top} by the first three"
    )


if __name__ == "__main__":
    main()
