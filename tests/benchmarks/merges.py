"""How often two branches that each add a rule to recall.toml conflict, by real `git merge`."""

import json
import random
import tempfile
from pathlib import Path

from recall_team import layout, rule_file
from recall_team.entries import Entry, parse
from support.sandbox import Sandbox

SIZES = (0, 1, 3, 10, 30, 100)
PAIRS = 200
GUARD = {"kind": "command", "programs": ["npm"], "examples": {"must_stop": ["npm install"]}}


def wordings():
    """Rules from the test sets, since a rule's words decide its name and so its place."""

    def rows(name):
        return map(json.loads, (Path(__file__).parents[1] / "data" / name).read_text().splitlines())

    typed = {row["prompt"] for row in rows("capture.jsonl") if row["label"] != "none"}
    return sorted(typed | {row["rule"] for row in rows("written-rules.jsonl")})


def with_rules(data, texts):
    taken, new = {each.name for each in parse(data)}, []
    for text in texts:
        taken.add(name := layout.name_for(text, taken))
        new.append(Entry(name, text, guards=[GUARD] * (len(text) % 2) or None))
    return rule_file.changed(data, new)


def conflicts(box, base, ours, theirs):
    """Merge two branches. If that works, the file has to hold the rules of both."""
    file = box.project / "recall.toml"

    def commit(data):
        file.write_bytes(data)
        box.git("add", ".")
        box.git("commit", "-q", "--allow-empty", "-m", "rules")

    commit(base)
    commit(theirs)
    box.git("branch", "-f", "theirs")
    box.git("reset", "-q", "--hard", "HEAD~")
    commit(ours)
    if box.run(["git", "-c", "user.name=T", "-c", "user.email=t@example.test", "merge", "theirs"]).returncode:
        box.git("merge", "--abort")
        return True
    merged, *sides = ({each.fingerprint for each in parse(it)} for it in (file.read_bytes(), ours, theirs))
    assert merged == sides[0] | sides[1]
    return False


def rate(box, size, pairs, start=b""):
    chance, texts, found = random.Random(size), wordings(), 0
    for _ in range(pairs):
        ours, theirs, *others = chance.sample(texts, size + 2)
        base = with_rules(start, others)
        found += conflicts(box, base, with_rules(base, [ours]), with_rules(base, [theirs]))
    return found / pairs


def main():
    print("| Rules in the file | Conflicts | Without the letters |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as root:
        box = Sandbox(Path(root), starts_warm=False)
        for size in SIZES:
            ours, bare = rate(box, size, PAIRS), rate(box, size, PAIRS, b"version = 1\n")
            print(f"| {size} | {ours:.1%} | {bare:.1%} |", flush=True)


if __name__ == "__main__":
    main()
